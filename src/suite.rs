//! The expressions that a command works on: built-in suites and users' files.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytes;
use wildmatch::WildMatch;

use crate::expression::{self, BUILT_IN_SUITES, Expression, SyntaxError, suggestion};

/// The largest FPCore file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// Why expressions cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    /// It is neither a built-in suite nor a file.
    #[error("`{0}` is neither a built-in suite nor a file{1}")]
    Unknown(String, String),
    /// The file cannot be read.
    #[error("cannot read {0}")]
    Io(String, #[source] io::Error),
    /// The file is too large.
    #[error("{0} is larger than the limit of {MAX_FILE_SIZE} bytes")]
    TooLarge(String),
    /// The file is not FPCore that we can run.
    #[error("{0}:{1}")]
    Syntax(String, SyntaxError),
    /// The file has no forms.
    #[error("{0} has no FPCore form")]
    Empty(String),
    /// A pattern matches nothing.
    #[error("no expression is called `{0}`{1}")]
    NoMatch(String, String),
}

/// An expression and where it came from.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The expression.
    pub expression: Expression,
    /// The name of its built-in suite, or the path of its file.
    pub suite: String,
    /// The suites that `explain` must be given to find it under the same name; none for a built-in one.
    pub found_with: Vec<String>,
    /// The name that it has in its file, if an earlier expression has that too.
    pub renamed_from: Option<String>,
}

/// Reads `suites`, or all built-in ones if there are none. Of several different expressions with one name, the second
/// is called `NAME-2`, and so on.
pub fn load(suites: &[String]) -> Result<Vec<Entry>, SuiteError> {
    let built_in = BUILT_IN_SUITES.map(|(name, _)| name.to_owned());
    let suites = if suites.is_empty() { &built_in } else { suites };
    let (mut entries, mut names, mut seen) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut copies: HashMap<String, usize> = HashMap::new();
    for (index, suite) in suites.iter().enumerate() {
        for mut expression in read(suite)? {
            let name = expression.name.clone();
            if !seen.insert((name.clone(), expression.definition())) {
                continue;
            }
            // Names become file names, which many systems compare without regard to case.
            while !names.insert(expression.name.to_lowercase()) {
                let copy = copies.entry(name.to_lowercase()).or_insert(1);
                *copy += 1;
                expression.name = format!("{name}-{copy}");
            }
            let renamed_from = (expression.name != name).then_some(name);
            let found_with = match renamed_from {
                Some(_) => suites[..=index].to_vec(),
                None => Vec::from_iter((!built_in.contains(suite)).then(|| suite.clone())),
            };
            entries.push(Entry { expression, suite: suite.clone(), found_with, renamed_from });
        }
    }
    Ok(entries)
}

fn read(suite: &str) -> Result<Vec<Expression>, SuiteError> {
    let text = match BUILT_IN_SUITES.iter().find(|(name, _)| *name == suite) {
        Some((_, text)) => (*text).into(),
        None => read_file(suite)?,
    };
    let stem = Path::new(suite).file_stem().unwrap_or_default().to_string_lossy();
    let expressions = expression::parse(&text, &stem).map_err(|error| SuiteError::Syntax(suite.into(), error))?;
    if expressions.is_empty() { Err(SuiteError::Empty(suite.into())) } else { Ok(expressions) }
}

fn read_file(path: &str) -> Result<String, SuiteError> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| DecodeReaderBytes::new(file).take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
    {
        Ok(size) if size as u64 > MAX_FILE_SIZE => Err(SuiteError::TooLarge(path.into())),
        Ok(_) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(SuiteError::Unknown(path.into(), suggestion(path, BUILT_IN_SUITES.map(|(name, _)| name))))
        }
        Err(error) => Err(SuiteError::Io(path.into(), error)),
    }
}

/// The entries that one of `patterns` names, or all if there are none. A pattern may have `*` and `?`, and letter case
/// does not matter.
pub fn select(entries: Vec<Entry>, patterns: &[String]) -> Result<Vec<Entry>, SuiteError> {
    let mut is_chosen = vec![patterns.is_empty(); entries.len()];
    for pattern in patterns {
        let names = || entries.iter().map(|entry| entry.expression.name.as_str());
        let glob = WildMatch::new_case_insensitive(pattern);
        let matches: Vec<usize> = match names().position(|name| name == pattern) {
            Some(exact) => vec![exact],
            None => names().enumerate().filter(|(_, name)| glob.matches(name)).map(|(index, _)| index).collect(),
        };
        if matches.is_empty() {
            return Err(SuiteError::NoMatch(pattern.clone(), suggestion(pattern, names())));
        }
        matches.into_iter().for_each(|index| is_chosen[index] = true);
    }
    Ok(entries.into_iter().zip(is_chosen).filter_map(|(entry, is_chosen)| is_chosen.then_some(entry)).collect())
}

//! The expressions that a command works on: built-in suites and users' files.

use std::{
    collections::{HashMap, HashSet},
    io,
    path::Path,
};

use wildmatch::WildMatch;

use crate::{
    expression::{self, BUILT_IN_SUITES, Expression, Form, PROGRAMS_SUITE, SyntaxError, suggestion},
    text,
};

/// Why expressions cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    /// It is neither a built-in suite nor a file.
    #[error("`{0}` is neither a built-in suite nor a file{1}")]
    Unknown(String, String),
    /// The file cannot be read.
    #[error("cannot read {0}")]
    Io(String, #[source] io::Error),
    /// The file is not FPCore.
    #[error("{0}:{1}")]
    Syntax(String, SyntaxError),
    /// A form cannot be run.
    #[error("{0}:{1} (in `{2}`)")]
    Form(String, SyntaxError, String),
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
    /// The suites that `explain` must be given to find it under the same name; none for a usual one.
    pub found_with: Vec<String>,
    /// The name that it has in its file, if an earlier expression has that too.
    pub renamed_from: Option<String>,
}

/// Reads the expressions of `suites` that one of `patterns` names. No suites means the usual ones, and no patterns
/// all expressions. A form with a mistake is an error only if it is named. One that is only
/// unsupported is skipped, unless no other is left; the second result tells of those.
///
/// Of several different expressions with one name, the second is called `NAME-2`, and so on.
pub fn load_what_runs(suites: &[String], patterns: &[String]) -> Result<(Vec<Entry>, Vec<SuiteError>), SuiteError> {
    let built_in = BUILT_IN_SUITES.map(|(name, _)| name.to_owned());
    let suites = if suites.is_empty() { &built_in } else { suites };
    let (mut names, mut entries, mut taken, mut seen) = (Vec::new(), Vec::new(), HashSet::new(), HashSet::new());
    let mut copies: HashMap<String, usize> = HashMap::new();
    for (index, suite) in suites.iter().enumerate() {
        for (own_name, expression) in read(suite)? {
            if expression.as_ref().is_ok_and(|expression| !seen.insert((own_name.clone(), expression.definition()))) {
                continue;
            }
            // Names become file names, which many systems compare without regard to case.
            let mut name = own_name.clone();
            while !taken.insert(name.to_lowercase()) {
                let copy = copies.entry(own_name.to_lowercase()).or_insert(1);
                *copy += 1;
                name = format!("{own_name}-{copy}");
            }
            let renamed_from = (name != own_name).then_some(own_name);
            let found_with = match renamed_from {
                Some(_) => suites[..=index].to_vec(),
                None => Vec::from_iter((!built_in.contains(suite)).then(|| suite.clone())),
            };
            names.push(name.clone());
            entries.push(match expression {
                Ok(expression) => Ok(Entry {
                    expression: Expression { name, ..expression },
                    suite: suite.clone(),
                    found_with,
                    renamed_from,
                }),
                Err(error) => Err(SuiteError::Form(suite.clone(), error, name)),
            });
        }
    }
    let (mut runnable, mut skipped) = (Vec::new(), Vec::new());
    for (entry, _) in entries.into_iter().zip(choose(&names, patterns)?).filter(|&(_, is_chosen)| is_chosen) {
        match entry {
            Err(SuiteError::Form(suite, error, name)) if error.is_unsupported() => {
                skipped.push(SuiteError::Form(suite, error, name))
            }
            entry => runnable.push(entry?),
        }
    }
    if runnable.is_empty() { Err(skipped.remove(0)) } else { Ok((runnable, skipped)) }
}

/// As [`load_what_runs`], without word of what is skipped.
pub fn load(suites: &[String], patterns: &[String]) -> Result<Vec<Entry>, SuiteError> {
    load_what_runs(suites, patterns).map(|(entries, _)| entries)
}

/// Whether `suite` means a built-in suite rather than a file.
pub fn is_built_in(suite: &str) -> bool {
    built_in_text(suite).is_some()
}

fn built_in_text(suite: &str) -> Option<&'static str> {
    BUILT_IN_SUITES.into_iter().chain([PROGRAMS_SUITE]).find_map(|(name, text)| (name == suite).then_some(text))
}

fn read(suite: &str) -> Result<Vec<Form>, SuiteError> {
    let text = match built_in_text(suite) {
        Some(text) => text.into(),
        None => read_file(suite)?,
    };
    let stem = Path::new(suite).file_stem().unwrap_or_default().to_string_lossy();
    let forms = expression::parse_forms(&text, &stem).map_err(|error| SuiteError::Syntax(suite.into(), error))?;
    if forms.is_empty() { Err(SuiteError::Empty(suite.into())) } else { Ok(forms) }
}

fn read_file(path: &str) -> Result<String, SuiteError> {
    text::read(Path::new(path)).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => SuiteError::Unknown(
            path.into(),
            suggestion(path, BUILT_IN_SUITES.iter().chain([&PROGRAMS_SUITE]).map(|&(name, _)| name)),
        ),
        _ => SuiteError::Io(path.into(), error),
    })
}

/// Whether one of `patterns` matches each of `names`. A pattern may have `*` and `?`, and letter case does not matter.
fn choose(names: &[String], patterns: &[String]) -> Result<Vec<bool>, SuiteError> {
    let mut is_chosen = vec![patterns.is_empty(); names.len()];
    for pattern in patterns {
        let glob = WildMatch::new_case_insensitive(pattern);
        let matches: Vec<usize> = match names.iter().position(|name| name == pattern) {
            Some(exact) => vec![exact],
            None => (0..names.len()).filter(|&index| glob.matches(&names[index])).collect(),
        };
        if matches.is_empty() {
            return Err(SuiteError::NoMatch(pattern.clone(), suggestion(pattern, names.iter().map(String::as_str))));
        }
        matches.into_iter().for_each(|index| is_chosen[index] = true);
    }
    Ok(is_chosen)
}

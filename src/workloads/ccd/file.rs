//! Queries in the public format of Wang et al.: eight rows for each, with three fractions and the
//! ground truth.

use std::{
    io,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use super::{Query, row};
use crate::{
    expression::Contact,
    text::{self, Lines},
};

/// The most queries of one run. They are kept in memory, at 400 bytes each.
const MAX_QUERIES: usize = 2_000_000;
/// The most bytes in a row. One with the smallest doubles has about 2,000.
const MAX_ROW: usize = 1 << 16;

/// Why queries cannot be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum QueryError {
    /// A file or folder cannot be read.
    #[error("cannot read {0}")]
    Io(PathBuf, #[source] io::Error),
    /// What is wrong with a line of a file.
    #[error("{0}:{1}: {2}")]
    Row(PathBuf, u64, String),
    /// A file's kind is not known.
    #[error(
        "the path of {0} does not tell vertex-face from edge-edge: say which it holds with --kind"
    )]
    Kind(PathBuf),
    /// A file's path names another kind than was asked for.
    #[error("the path of {0} says that it holds {1} queries: drop --kind, or rename it")]
    OtherKind(PathBuf, &'static str),
    /// A path has no queries.
    #[error("{0} has no queries")]
    Empty(PathBuf),
}

/// The queries in a file, or in the `.csv` and `.csv.gz` files under a folder, after `queries`. A
/// file whose path does not name a kind holds `kind`, and no path may name another.
pub(crate) fn read(
    path: &Path,
    kind: Option<Contact>,
    queries: &mut Vec<Query>,
) -> Result<(), QueryError> {
    let before = queries.len();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| {
            let place = error.path().unwrap_or(path).into();
            QueryError::Io(
                place,
                error
                    .into_io_error()
                    .unwrap_or_else(|| io::Error::other("its links form a loop")),
            )
        })?;
        if holds_queries(&entry) {
            let contact = contact_in(entry.path())
                .or(kind)
                .ok_or_else(|| QueryError::Kind(entry.path().into()))?;
            if kind.is_some_and(|kind| kind != contact) {
                return Err(QueryError::OtherKind(entry.path().into(), contact.name()));
            }
            read_file(entry.path(), contact, queries)?;
        }
    }
    if queries.len() == before {
        Err(QueryError::Empty(path.into()))
    } else {
        Ok(())
    }
}

/// A file that was asked for by name does, whatever that name is.
fn holds_queries(entry: &DirEntry) -> bool {
    if entry.file_type().is_dir() {
        return false;
    }
    if entry.depth() == 0 {
        return true;
    }
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_csv = name.trim_end_matches(".gz").ends_with(".csv");
    is_csv && !name.starts_with('.')
}

/// The kind that the name of a file gives, or else that of its folder. A name with both gives none.
fn contact_in(file: &Path) -> Option<Contact> {
    let path = std::path::absolute(file).ok()?;
    for name in path.iter().rev().take(2) {
        let name = name
            .to_string_lossy()
            .to_lowercase()
            .replace(['_', ' '], "-");
        let named: Vec<Contact> = Contact::ALL
            .into_iter()
            .filter(|contact| name.contains(contact.name()))
            .collect();
        if let [contact] = named[..] {
            return Some(contact);
        }
    }
    None
}

fn read_file(path: &Path, contact: Contact, queries: &mut Vec<Query>) -> Result<(), QueryError> {
    let unreadable = |error| QueryError::Io(path.into(), error);
    let mut lines = Lines::new(text::open(path).map_err(unreadable)?, MAX_ROW);
    let mut rows = Vec::new();
    let mut bytes = Vec::new();
    let mut may_be_header = true;
    let mut last_row_number = 0;
    while lines.read_into(&mut bytes).map_err(unreadable)? {
        let number = lines.count;
        let problem = |problem: String| QueryError::Row(path.into(), number, problem);
        let line = String::from_utf8_lossy(&bytes).into_owned();
        bytes.clear();
        let fields = row::fields(&line);
        if fields.is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let is_header = may_be_header
            && fields
                .iter()
                .all(|field| field.starts_with(char::is_alphabetic));
        may_be_header = false;
        if is_header {
            continue;
        }
        let (point, collides) = row::read(&fields).map_err(problem)?;
        if rows.first().is_some_and(|&(_, first)| first != collides) {
            return Err(problem(
                "the ground truth changes within a query: is a row missing before this one?".into(),
            ));
        }
        rows.push((point, collides));
        last_row_number = number;
        if let Ok(whole) = <[_; 8]>::try_from(&rows[..]) {
            if queries.len() == MAX_QUERIES {
                return Err(problem(format!(
                    "there are more queries than the limit of {MAX_QUERIES}"
                )));
            }
            queries.push(Query {
                contact,
                points: whole.map(|(point, _)| point),
                collides,
            });
            rows.clear();
        }
    }
    match rows.len() {
        0 => Ok(()),
        count => Err(QueryError::Row(
            path.into(),
            last_row_number,
            format!("the last query has {count} of its 8 rows"),
        )),
    }
}

//! The words and signs of an ITF1788 file.

use crate::expression::OffsetError;

/// A word, a string or a sign, after its offset.
pub(super) type Token<'a> = (usize, &'a str);

const SIGNS: &str = "[]{};=<,";

/// The tokens of `text`, without its comments: `//` and `#` to the end of the line, `/* */` and
/// `#* *#`.
pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, OffsetError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    let mut open_bracket = None;
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        if let Some(length) = comment_length(rest, offset)? {
            rest = rest[length..].trim_start();
            continue;
        }
        let length = match first {
            '"' => string_length(rest).ok_or_else(|| never_closed(offset, "\""))?,
            _ if SIGNS.contains(first) => 1,
            _ => word_length(rest),
        };
        match (first, open_bracket) {
            ('[' | '{' | '}' | ';' | '=', Some(open)) => return Err(never_closed(open, "[")),
            ('[', None) => open_bracket = Some(offset),
            (']', _) => open_bracket = None,
            _ => {}
        }
        tokens.push((offset, &rest[..length]));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn never_closed(offset: usize, opening: &str) -> OffsetError {
    OffsetError(offset, format!("this `{opening}` is never closed"))
}

fn starts_with_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//") || text.starts_with("/*")
}

/// That of the comment at the start of `text`, if there is one. `text` starts at `offset` in its
/// file.
fn comment_length(text: &str, offset: usize) -> Result<Option<usize>, OffsetError> {
    if !starts_with_comment(text) {
        return Ok(None);
    }
    for (opening, closing) in [("/*", "*/"), ("#*", "*#")] {
        if let Some(rest) = text.strip_prefix(opening) {
            let inside = rest
                .find(closing)
                .ok_or_else(|| never_closed(offset, opening))?;
            return Ok(Some(opening.len() + inside + closing.len()));
        }
    }
    Ok(Some(text.find(['\n', '\r']).unwrap_or(text.len())))
}

fn word_length(text: &str) -> usize {
    for (index, next) in text.char_indices().skip(1) {
        if next.is_whitespace()
            || next == '"'
            || SIGNS.contains(next)
            || starts_with_comment(&text[index..])
        {
            return index;
        }
    }
    text.len()
}

/// That of the string at the start of `text`, in which a backslash hides the next character.
fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (index, b'"') => return Some(index + 1),
            (_, b'\\') => _ = bytes.next(),
            _ => {}
        }
    }
}

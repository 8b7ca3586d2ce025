//! The words and signs of an ITF1788 file.

use crate::expression::OffsetError;

/// A word, a string or a sign, after its offset.
pub type Token<'a> = (usize, &'a str);

const SIGNS: &str = "[]{};=<,";

/// The tokens of `text`, without its comments: `//` and `#` to the end of the line, `/* */` and `#* *#`.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, OffsetError> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches('\u{feff}').trim_start());
    let mut open_bracket = None;
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let never_closed = |offset, opening: &str| OffsetError(offset, format!("this `{opening}` is never closed"));
        let block = |closing: &str| rest[2..].find(closing).map(|length| length + 4);
        let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        let (length, is_comment) = match first {
            '/' if rest.starts_with("/*") => (block("*/").ok_or_else(|| never_closed(offset, "/*"))?, true),
            '/' if rest.starts_with("//") => (line(), true),
            '#' if rest.starts_with("#*") => (block("*#").ok_or_else(|| never_closed(offset, "#*"))?, true),
            '#' => (line(), true),
            '"' => (string_length(rest).ok_or_else(|| never_closed(offset, "\""))?, false),
            _ if SIGNS.contains(first) => (1, false),
            _ => (word_length(rest), false),
        };
        if !is_comment {
            if let Some(open) = open_bracket.filter(|_| "[{};=".contains(first)) {
                return Err(never_closed(open, "["));
            }
            open_bracket = if first == '[' { Some(offset) } else { open_bracket.filter(|_| first != ']') };
            tokens.push((offset, &rest[..length]));
        }
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn word_length(text: &str) -> usize {
    let ends_it = |&(index, next): &(usize, char)| {
        let starts_comment = next == '#' || text[index..].starts_with("//") || text[index..].starts_with("/*");
        next.is_whitespace() || next == '"' || SIGNS.contains(next) || starts_comment
    };
    text.char_indices().skip(1).find(ends_it).map_or(text.len(), |(index, _)| index)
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

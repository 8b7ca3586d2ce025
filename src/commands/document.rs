//! Headings, paragraphs and tables, for a terminal or as Markdown.

use console::style;

use super::terminal;

pub enum Block {
    Heading(&'static str),
    Paragraph(String),
    /// A header and rows. In Markdown, the column with this title is set as code.
    Table(Vec<String>, Vec<Vec<String>>, Option<&'static str>),
    List(Vec<String>),
    /// A list whose items have items.
    Outline(Vec<(String, Vec<String>)>),
}

pub fn as_text(blocks: &[Block]) -> String {
    let text = |block: &Block| match block {
        Block::Heading(title) => format!("{}\n", style(title).bold().underlined()),
        Block::Paragraph(text) => format!("{text}\n\n"),
        Block::Table(header, rows, _) => terminal::table(header, rows) + "\n\n",
        Block::List(items) => String::from_iter(items.iter().map(|item| format!("- {item}\n"))) + "\n",
        Block::Outline(items) => outline(items, str::to_owned) + "\n\n",
    };
    String::from_iter(blocks.iter().map(text)).trim_end().into()
}

pub fn as_markdown(blocks: &[Block]) -> String {
    let markdown = |block: &Block| match block {
        Block::Heading(title) => format!("### {title}"),
        Block::Paragraph(text) => escape(text),
        Block::Table(header, rows, code) => {
            let code = header.iter().position(|title| Some(title.as_str()) == *code);
            let line = |row: &Vec<String>, code: Option<usize>| {
                let cell = |(column, text): (usize, &String)| match Some(column) == code {
                    true => format!("<code>{}</code>", escape(text)),
                    false => escape(text),
                };
                format!("| {} |", Vec::from_iter(row.iter().enumerate().map(cell)).join(" | "))
            };
            let top = [line(header, None), format!("|{}", "---|".repeat(header.len()))];
            Vec::from_iter(top.into_iter().chain(rows.iter().map(|row| line(row, code)))).join("\n")
        }
        Block::List(items) => Vec::from_iter(items.iter().map(|item| format!("- {}", escape(item)))).join("\n"),
        Block::Outline(items) => outline(items, escape),
    };
    Vec::from_iter(blocks.iter().map(markdown)).join("\n\n")
}

fn outline(items: &[(String, Vec<String>)], escape: fn(&str) -> String) -> String {
    let item = |(title, parts): &(String, Vec<String>)| {
        format!("- {}{}", escape(title), String::from_iter(parts.iter().map(|part| format!("\n  - {}", escape(part)))))
    };
    Vec::from_iter(items.iter().map(item)).join("\n")
}

/// Keeps text from being taken for markup.
fn escape(text: &str) -> String {
    let escape = |character: char| match character {
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => format!("\\{character}"),
        _ if character.is_control() => " ".into(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

//! Commands for people to paste.

use crate::{expression::Expression, numeric::Bounds};

/// The options that give `inputs` to `explain`.
pub fn at_options(expression: &Expression, inputs: &[Bounds]) -> Vec<(&'static str, String)> {
    let settings = expression.variables.iter().zip(inputs);
    settings.map(|(name, input)| ("--at", format!("{name}={}", input.as_input()))).collect()
}

/// The `explain` command for `expression` of `suites`, with `options` and perhaps a backend and the file of its plugin.
pub fn explain_command(
    expression: &str,
    suites: &[String],
    mut options: Vec<(&str, String)>,
    backend: Option<(&str, Option<String>)>,
) -> String {
    options.extend(suites.iter().map(|suite| ("--suite", suite.clone())));
    if let Some((name, plugin)) = backend {
        options.extend(plugin.map(|file| ("--plugin", file)).into_iter().chain([("--backend", name.into())]));
    }
    let options = options.iter().flat_map(|(option, value)| [*option, value]);
    let words: Vec<&str> = match expression {
        name if name.starts_with('-') => options.chain(["--", name]).collect(),
        name => [name].into_iter().chain(options).collect(),
    };
    format!("intervalbench explain {}", shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default())
}

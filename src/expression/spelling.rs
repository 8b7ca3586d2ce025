//! What to say of names that mean nothing here.

use super::{Relation, sexpr::UNSUPPORTED};
use crate::operator::Operator;

/// FPCore's numerical constants besides `PI` and `E`.
const OTHER_CONSTANTS: &str =
    "LOG2E LOG10E LN2 LN10 PI_2 PI_4 M_1_PI M_2_PI M_2_SQRTPI SQRT2 SQRT1_2 INFINITY NAN";
/// Its operators and forms besides ours.
const OTHER_OPERATORS: &str = "fma exp2 expm1 log10 log2 log1p cbrt asinh acosh atanh erf erfc \
    tgamma lgamma ceil floor fmod remainder fdim copysign trunc round nearbyint isfinite isinf \
    isnan isnormal signbit digits array dim size ref for for* tensor tensor*";

/// `"; did you mean `x`?"` for the known name nearest to `unknown`, or nothing if none is near.
pub(crate) fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const NEAR: f64 = 0.8;
    // The comparison takes quadratic time.
    const LONGEST: usize = 200;
    let unknown = unknown.to_lowercase();
    known
        .into_iter()
        .filter(|name| name.len().max(unknown.len()) <= LONGEST)
        .map(|name| (strsim::jaro_winkler(&unknown, &name.to_lowercase()), name))
        .filter(|&(similarity, _)| similarity > NEAR)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

/// What to say of a name that is not bound.
pub(super) fn unknown_name<'a>(name: &str, bound: impl Iterator<Item = &'a str>) -> String {
    if OTHER_CONSTANTS.split(' ').any(|constant| constant == name) {
        return format!("{UNSUPPORTED} constant `{name}`");
    }
    let mut known: Vec<&str> = bound.chain(["PI", "E"]).collect();
    known.sort_unstable();
    format!("unknown variable `{name}`{}", suggestion(name, known))
}

/// What to say of a call that matches no operator.
pub(super) fn unknown_operator(symbol: &str, operands: usize) -> String {
    if let Some(operator) = Operator::ALL
        .iter()
        .find(|operator| operator.symbol() == symbol)
    {
        return format!(
            "`{symbol}` takes {} operand(s), not {operands}",
            operator.arity()
        );
    }
    if is_numeric(symbol) {
        return "the operator comes first, as in (+ 1 x)".into();
    }
    if OTHER_OPERATORS
        .split_whitespace()
        .any(|other| other == symbol)
    {
        return format!("{UNSUPPORTED} operator `{symbol}`");
    }
    let mut symbols: Vec<&str> = Operator::ALL
        .iter()
        .map(|operator| operator.symbol())
        .collect();
    symbols.sort_unstable();
    symbols.dedup();
    symbols.extend(["let", "let*", "if", "while", "while*"]);
    format!(
        "unknown operator `{symbol}` (known: {}){}",
        symbols.join(" "),
        suggestion(symbol, symbols)
    )
}

/// Whether FPCore itself has this word, in this letter case.
pub(super) fn is_built_in(word: &str) -> bool {
    const KEYWORDS: [&str; 10] = [
        "let", "let*", "while", "while*", "if", "and", "or", "not", "!", "cast",
    ];
    KEYWORDS.contains(&word)
        || Relation::from_symbol(word).is_some()
        || Operator::ALL
            .iter()
            .any(|operator| operator.symbol() == word)
}

pub(super) fn is_numeric(atom: &str) -> bool {
    atom.trim_start_matches(['+', '-', '.'])
        .starts_with(|first: char| first.is_ascii_digit())
}

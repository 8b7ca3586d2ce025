//! The test files of ITF1788: `testcase NAME { OPERATION OPERANDS = RESULTS; ... }`.

use crate::{
    expression::{Constant, Fault, Locator, Operator, SyntaxError, nearest_double},
    numeric::Bounds,
};

/// IEEE 1788's names, where they are not ours.
const ALIASES: [(&str, Operator); 3] = [("abs", Operator::Fabs), ("min", Operator::Fmin), ("max", Operator::Fmax)];

/// One assertion of a file.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Where it starts, from 1.
    pub line: usize,
    /// The name of its operation.
    pub operation: String,
    /// What it asks, or why no backend can be asked that.
    pub case: Result<Case, Skip>,
}

/// An operator on bare intervals. The empty set is two NaNs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    /// The operator.
    pub operator: Operator,
    /// Its operands; a unary one has its one twice.
    pub operands: [Bounds; 2],
    /// The tightest result.
    pub expected: Bounds,
}

/// Why a statement is not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// Its operation is not one of our operators.
    OtherOperator,
    /// It has decorations.
    Decorations,
    /// It gives only a bound on the result.
    NoTightestResult,
    /// The exponent of `pown` does not fit in an `int`.
    HugeExponent,
    /// The backend lacks the operator.
    Unsupported,
}

/// A word, a string, an interval with its decoration, or a sign; and its offset.
type Token<'a> = (usize, &'a str);

/// Every statement of `text`.
pub fn parse(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    let mut locator = Locator::new(text);
    let mut read = || {
        let (tokens, mut statements) = (tokens(text)?, Vec::new());
        let mut rest = &tokens[..];
        while let [(start, keyword), ..] = *rest {
            let [_, _, (_, "{"), body @ ..] = rest else {
                return Err(Fault(start, "expected `testcase NAME {`".into()));
            };
            if !keyword.eq_ignore_ascii_case("testcase") {
                return Err(Fault(start, "expected `testcase NAME {`".into()));
            }
            rest = body;
            while let [(offset, operation), ..] = *rest
                && operation != "}"
            {
                let (words, after) = split_statement(rest)?;
                if !words.is_empty() {
                    let line = locator.locate(Fault(offset, String::new())).line;
                    let is_ours = operator_named(operation).is_some();
                    let operation = if is_ours { operation.to_ascii_lowercase() } else { operation.into() };
                    statements.push(Statement { line, operation, case: case(words)? });
                }
                rest = after;
            }
            rest =
                rest.get(1..).ok_or_else(|| Fault(start, "this testcase is never closed: a `}` is missing".into()))?;
        }
        Ok(statements)
    };
    read().map_err(|fault| locator.locate(fault))
}

fn tokens(text: &str) -> Result<Vec<Token<'_>>, Fault> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches('\u{feff}').trim_start());
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let through = |opening: usize, closing: &str| {
            let length = rest[opening..].find(closing).map(|length| opening + length + closing.len());
            length.ok_or_else(|| Fault(offset, format!("this `{}` is never closed", &rest[..opening])))
        };
        let word = |from: usize| {
            let is_end = |next: char| next.is_whitespace() || "[]{};=<\"/".contains(next);
            rest[from..].find(is_end).map_or(rest.len(), |length| from + length)
        };
        let length = match first {
            '/' if rest.starts_with("/*") => through(2, "*/")?,
            '/' if rest.starts_with("//") => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '"' => through(1, "\"")?,
            '[' => match rest[1..].find(['[', ']', '=']).map(|length| length + 2) {
                Some(length) if rest[..length].ends_with(']') => word(length),
                _ => return Err(Fault(offset, "this `[` is never closed".into())),
            },
            '<' if rest.starts_with("<=") => 2,
            '{' | '}' | ';' | '=' => 1,
            _ => word(first.len_utf8()),
        };
        if !rest.starts_with("/*") && !rest.starts_with("//") {
            tokens.push((offset, &rest[..length]));
        }
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The tokens up to the next `;`, and those after it.
fn split_statement<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<(&'t [Token<'a>], &'t [Token<'a>]), Fault> {
    let end = tokens.iter().position(|&(_, token)| token == ";");
    let count = |end: usize, sign: &str| tokens[..end].iter().filter(|&&(_, token)| token == sign).count();
    // Braces within a statement hold an array.
    match end.filter(|&end| count(end, "=") <= 1 && count(end, "{") == count(end, "}")) {
        Some(end) => Ok((&tokens[..end], &tokens[end + 1..])),
        None => Err(Fault(tokens[0].0, "this statement has no `;` at its end".into())),
    }
}

fn operator_named(name: &str) -> Option<Operator> {
    let ours = Operator::ALL.iter().map(|&operator| (operator.name(), operator));
    ours.chain(ALIASES).find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, operator)| operator)
}

fn case(words: &[Token]) -> Result<Result<Case, Skip>, Fault> {
    let (offset, name) = words[0];
    let Some(operator) = operator_named(name) else { return Ok(Err(Skip::OtherOperator)) };
    let is_decorated = |&(_, word): &Token| word.contains("]_") || word.to_ascii_lowercase().contains("nai");
    if words.iter().filter(|(_, word)| word.starts_with('[')).any(is_decorated) {
        return Ok(Err(Skip::Decorations));
    }
    let words = if let [words @ .., (_, "signal"), _] = words { words } else { words };
    let (x, y, result) = match (operator.arity(), &words[1..]) {
        (1, [x, (_, "="), result] | [x, (_, "="), result, (_, "<="), _]) => (x, x, result),
        (2, [x, y, (_, "="), result] | [x, y, (_, "="), result, (_, "<="), _]) => (x, y, result),
        (1, [_, (_, "<="), _]) | (2, [_, _, (_, "<="), _]) => return Ok(Err(Skip::NoTightestResult)),
        (arity, _) => {
            return Err(Fault(offset, format!("expected {arity} operand(s) of `{name}`, `=`, a result and `;`")));
        }
    };
    let y = match (operator, Constant::parse(y.1)) {
        (Operator::Pown, Ok(Constant::Rational(n))) if n.is_int() => match Constant::Rational(n).small_integer() {
            Some(n) => Bounds::point(n.into()),
            None => return Ok(Err(Skip::HugeExponent)),
        },
        (Operator::Pown, _) => return Err(Fault(y.0, "expected an integer".into())),
        _ => interval(*y)?,
    };
    Ok(Ok(Case { operator, operands: [interval(*x)?, y], expected: interval(*result)? }))
}

/// A decimal bound means the nearest double, and a missing one an infinity.
fn interval((offset, text): Token) -> Result<Bounds, Fault> {
    let fault = |problem: &dyn std::fmt::Display| Fault(offset, format!("`{text}` is not an interval: {problem}"));
    let inside = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    let inside = inside.ok_or_else(|| fault(&"write it like [1, 2], [empty] or [entire]"))?.trim().to_ascii_lowercase();
    let bound = |text: &str, missing| match text.trim() {
        "" => Ok(missing),
        text => nearest_double(text).map_err(|error| fault(&error)),
    };
    let (lo, hi) = match inside.as_str() {
        "" | "empty" => return Ok(Bounds::NAN),
        "entire" => ("", ""),
        bounds => bounds.split_once(',').unwrap_or((bounds, bounds)),
    };
    let bounds = Bounds { lo: bound(lo, f64::NEG_INFINITY)?, hi: bound(hi, f64::INFINITY)? };
    if bounds.holds_a_real() { Ok(bounds) } else { Err(fault(&"its bounds hold no number")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_read_or_skipped() {
        let text = "\u{feff}/* a; \r\n b */ TestCase a.b {\r\n\tMin [ 1.5,] [ EMPTY ]=[];// c;\r\n\
                    pown [-0.0, 0X1.8P1] -2 = [0.1,+Infinity] <= [entire] signal None;;\n\
                    b-textToInterval \"[1;2]}\" = [empty] signal UndefinedOperation;\n\
                    sum {1.0, 2.0} = 3.0; neg [1,2]_com = [-2,-1]_com; neg [NaI] = [nai]; exp [1] <= [2,3]; }";
        let statements = parse(text).unwrap();
        let shown = statements.iter().map(|statement| match statement.case {
            Ok(Case { operator, operands: [x, y], expected }) => {
                format!("{} {operator:?} {:?}", statement.line, [x.lo, x.hi, y.lo, expected.lo, expected.hi])
            }
            Err(skip) => format!("{} {} {skip:?}", statement.line, statement.operation),
        });
        let expected = [
            "3 Fmin [1.5, inf, NaN, NaN, NaN]",
            "4 Pown [-0.0, 3.0, -2.0, 0.1, inf]",
            "5 b-textToInterval OtherOperator",
            "6 sum OtherOperator",
            "6 neg Decorations",
            "6 neg Decorations",
            "6 exp NoTightestResult",
        ];
        assert_eq!(Vec::from_iter(shown), expected);
    }

    #[test]
    fn errors_point_at_line_and_column() {
        for (text, expected) in [
            ("add [1,2] [1,2] = [2,4];", "1:1: expected `testcase NAME {`"),
            ("testcase t {\n foo 1 = 2\n neg [1] = [-1];\n}", "2:2: this statement has no `;`"),
            ("testcase t { neg [1] = [-1] }", "1:14: this statement has no `;`"),
            ("testcase t { neg [1] = [-1];", "1:1: this testcase is never closed"),
            ("testcase t { add [1] = [2]; }", "1:14: expected 2 operand(s)"),
            ("testcase t { neg [2,1] = [1]; }", "1:18: `[2,1]` is not an interval: its bounds hold no number"),
            ("testcase t { neg [1;5] = [1]; }", "1:18: `[1;5]` is not an interval: not a number"),
            ("testcase t { pown [1] 0.5 = [1]; }", "1:23: expected an integer"),
            ("testcase t { neg [1] = [-1] exp [1] <= [5]; }", "1:14: expected 1 operand(s)"),
            ("testcase t { foo [1; neg [1] = [5]; }", "1:18: this `[` is never closed"),
            ("/* é", "1:1: this `/*` is never closed"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{text}: {message}");
        }
    }
}

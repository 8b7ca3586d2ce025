//! The test files of ITF1788: `testcase NAME { OPERATION OPERANDS = RESULTS; ... }`.

use super::{
    literal,
    tokens::{Token, tokens},
};
use crate::{
    expression::{Locator, OffsetError, SyntaxError},
    numeric::Bounds,
    operator::{Operands, Operator},
};

/// One assertion of a file.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// Where it starts, from 1.
    pub line: usize,
    /// The name of its operation.
    pub operation: String,
    /// What it asks, or why no backend can be asked that.
    pub case: Result<Case, Skip>,
}

/// An operator on bare intervals. The empty set is two NaNs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Case {
    /// The operator.
    pub operator: Operator,
    /// Its operands.
    pub operands: Operands<Bounds>,
    /// The tightest result.
    pub expected: Bounds,
}

/// Why a statement is not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Skip {
    /// Its operation is not one of our operators.
    OtherOperator,
    /// It has decorations.
    Decorations,
    /// It gives only a bound on the result.
    NoTightestResult,
    /// The exponent of `pown` does not fit in an `int`.
    HugeExponent,
    /// Its numbers are floats or long doubles, and it does not hold of doubles.
    OtherFormat,
    /// The backend lacks the operator.
    Unsupported,
}

/// Every statement of `text`.
pub(crate) fn parse(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    let mut locator = Locator::new(text);
    read_statements(text, &mut locator).map_err(|fault| locator.locate(fault))
}

fn read_statements(text: &str, locator: &mut Locator) -> Result<Vec<Statement>, OffsetError> {
    let tokens = tokens(text)?;
    let mut statements = Vec::new();
    let mut rest = &tokens[..];
    while let [(start, _), ..] = *rest {
        rest = after_heading(rest)?;
        while let [(offset, operation), ..] = *rest
            && operation != "}"
        {
            let (words, after) = split_statement(rest)?;
            if !words.is_empty() {
                let line = locator.locate(OffsetError(offset, String::new())).line;
                let is_ours = Operator::from_name(operation).is_some();
                let operation = if is_ours {
                    operation.to_ascii_lowercase()
                } else {
                    operation.into()
                };
                statements.push(Statement {
                    line,
                    operation,
                    case: case(words)?,
                });
            }
            rest = after;
        }
        let [_closing_brace, after @ ..] = rest else {
            return Err(OffsetError(
                start,
                "this testcase is never closed: a `}` is missing".into(),
            ));
        };
        rest = after;
    }
    Ok(statements)
}

/// The tokens after `testcase NAME {`.
fn after_heading<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<&'t [Token<'a>], OffsetError> {
    let (start, keyword) = tokens[0];
    // The parts of a name may have spaces around their dots.
    let starts_word = |first: char| first.is_alphanumeric() || "._".contains(first);
    let words = tokens
        .iter()
        .take_while(|(_, word)| word.starts_with(starts_word))
        .count();
    match tokens.get(words) {
        Some((_, "{")) if words > 1 && keyword.eq_ignore_ascii_case("testcase") => {
            Ok(&tokens[words + 1..])
        }
        _ => Err(OffsetError(start, "expected `testcase NAME {`".into())),
    }
}

/// The tokens up to the next `;`, and those after it.
fn split_statement<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> Result<(&'t [Token<'a>], &'t [Token<'a>]), OffsetError> {
    match tokens.iter().position(|&(_, token)| token == ";") {
        Some(end) if is_one_statement(&tokens[..end]) => Ok((&tokens[..end], &tokens[end + 1..])),
        _ => Err(OffsetError(
            tokens[0].0,
            "this statement has no `;` at its end".into(),
        )),
    }
}

/// A statement has one `=` besides those of `<=`, and braces only around an array.
fn is_one_statement(tokens: &[Token]) -> bool {
    let count = |sign: &str| tokens.iter().filter(|&&(_, token)| token == sign).count();
    count("=") <= 1 + count("<") && count("{") == count("}")
}

fn case(words: &[Token]) -> Result<Result<Case, Skip>, OffsetError> {
    let (offset, name) = words[0];
    let Some(operator) = Operator::from_name(name) else {
        return Ok(Err(Skip::OtherOperator));
    };
    let is_decorated = |&(_, word): &Token| {
        word.starts_with('_')
            || ["nai", "naif", "nail"]
                .iter()
                .any(|nai| nai.eq_ignore_ascii_case(word))
    };
    if words.iter().any(is_decorated) {
        return Ok(Err(Skip::Decorations));
    }
    let words = if let [words @ .., (_, "signal"), _] = words {
        words
    } else {
        words
    };
    let after_name = &words[1..];
    let operand_tokens = after_name
        .iter()
        .take_while(|(_, word)| !["=", "<"].contains(word))
        .count();
    let (operands, results) = after_name.split_at(operand_tokens);
    let operands = literal::all(operands)?;
    let malformed = || {
        OffsetError(
            offset,
            format!(
                "expected {} operand(s) of `{name}`, `=`, a result and `;`",
                operator.arity()
            ),
        )
    };
    let expected = match results {
        _ if operands.len() != operator.arity() => return Err(malformed()),
        [(_, "<"), (_, "="), ..] => return Ok(Err(Skip::NoTightestResult)),
        [(_, "="), rest @ ..] => rest.split(|&(_, word)| word == "<").next().unwrap_or(rest),
        _ => return Err(malformed()),
    };
    let [expected] = literal::all(expected)?[..] else {
        return Err(malformed());
    };
    let expected = expected.interval()?;
    let mut all = Vec::new();
    for (position, operand) in operands.iter().enumerate() {
        if !operator.takes_integer(position) {
            all.push(operand.interval()?);
        } else if let Some(exponent) = operand.exponent()? {
            all.push(exponent);
        } else {
            return Ok(Err(Skip::HugeExponent));
        }
    }
    let operands = Operands::from_fn(all.len(), |position| all[position].bounds);
    let case = Case {
        operator,
        operands,
        expected: expected.bounds,
    };
    all.push(expected);
    // What is tightest among floats or long doubles need not be among doubles.
    let is_foreign = all.iter().any(|interval| interval.has_suffix) && case.disputed().is_some();
    let is_inexact = all.iter().any(|interval| !interval.is_exact);
    if is_foreign || is_inexact {
        return Ok(Err(Skip::OtherFormat));
    }
    Ok(Ok(case))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_read_or_skipped() {
        let text = "\u{feff}/* a; \r\n b */ TestCase a.b \
            {\r\n\tMin [ 1.5,] [ EMPTY ]=[];// c;\r\npown [-0.0, 0X1.8P1] -2 = [0.1,+Infinity] <= [entire] signal None;;\nb-textToInterval \"[1;2]}\" = [empty] signal UndefinedOperation;\nsum {1.0, 2.0} = 3.0; neg [1,2]_com = [-2,-1]_com; neg [NaI] = [nai]; exp [1] <= [2,3]; }";
        let statements = parse(text).unwrap();
        let shown = statements.iter().map(|statement| match statement.case {
            Ok(Case {
                operator,
                operands,
                expected,
            }) => {
                let [x, y, _] = operands.padded();
                format!(
                    "{} {operator:?} {:?}",
                    statement.line,
                    [x.lo, x.hi, y.lo, expected.lo, expected.hi]
                )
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
    fn the_rest_of_the_grammar_is_read() {
        let text = r#"# add [1.0, 1.0] = [9.0, 9.0];
            testcase a . b { #* neg [1.0, 1.0] = [9.0, 9.0];
              *# neg [0.1f, # a comment
                      infinityF] = [-infinityf, -0x1.99999Ap-4F] < = [entire];
              pown [0x1.fp0L, 0x1F] 0x1uLL = [0x1.fp0, 31];
              neg [emptyf] = [emptyL];
              div [1.0f, 1.0f] [3.0f, 3.0f] = [0x1.555554p-2f, 0x1.555556p-2f];
              neg [0.1L, 1.0L] = [-1.0L, -0.1L];
              neg [1.0, 1.0] _ com = [-1.0, -1.0] _ com;
              print "a \" # ;" = true; }"#;
        let cases = Vec::from_iter(parse(text).unwrap().iter().map(|statement| {
            let operands = statement.case.map(|case| case.operands.padded());
            operands.map(|[x, y, _]| format!("{:?}", [x.lo, x.hi, y.hi]))
        }));
        let expected = [
            Ok(format!("[{:?}, inf, inf]", f64::from(0.1_f32))),
            Ok("[1.9375, 31.0, 1.0]".into()),
            Ok("[NaN, NaN, NaN]".into()),
            Err(Skip::OtherFormat),
            Err(Skip::OtherFormat),
            Err(Skip::Decorations),
            Err(Skip::OtherOperator),
        ];
        assert_eq!(cases, expected);
    }

    #[test]
    fn errors_point_at_line_and_column() {
        for (text, expected) in [
            (
                "add [1,2] [1,2] = [2,4];",
                "1:1: expected `testcase NAME {`",
            ),
            (
                "testcase t {\n foo 1 = 2\n neg [1] = [-1];\n}",
                "2:2: this statement has no `;`",
            ),
            (
                "testcase t { neg [1] = [-1] }",
                "1:14: this statement has no `;`",
            ),
            (
                "testcase t { neg [1] = [-1];",
                "1:1: this testcase is never closed",
            ),
            (
                "testcase t { add [1] = [2]; }",
                "1:14: expected 2 operand(s)",
            ),
            (
                "testcase t { neg [2,1] = [1]; }",
                "1:18: this is not an interval: its bounds hold no number",
            ),
            (
                "testcase t { neg [1 5] = [1]; }",
                "1:18: this is not an interval: write it like",
            ),
            (
                "testcase t { neg [1, 5x] = [1]; }",
                "1:22: `5x` is not a number",
            ),
            (
                "testcase t { pown [1] 0.5 = [1]; }",
                "1:23: expected an integer",
            ),
            (
                "testcase t { neg [1] = [-1] exp [1] <= [5]; }",
                "1:14: expected 1 operand(s)",
            ),
            (
                "testcase t { foo [1; neg [1] = [5]; }",
                "1:18: this `[` is never closed",
            ),
            ("/* é", "1:1: this `/*` is never closed"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{text}: {message}");
        }
    }
}

//! The range of each variable, read off a precondition.

use crate::{
    expression::{Condition, Expression, Program, Step},
    numeric::Bounds,
    operator::Operator,
    oracle::{ExactTier, Overflow},
};

const NOTHING: Bounds = Bounds {
    lo: f64::INFINITY,
    hi: f64::NEG_INFINITY,
};

/// A precondition, split into a box to draw from and what is left to test.
#[derive(Debug)]
pub(super) struct InputBox {
    /// The least and the greatest double of each variable; infinite where there is no bound.
    pub ranges: Vec<Bounds>,
    pub rest: Condition,
}

impl InputBox {
    /// All doubles, whatever the precondition says.
    pub(super) fn whole(expression: &Expression) -> Self {
        Self {
            ranges: vec![Bounds::ENTIRE; expression.variables.len()],
            rest: Condition::ALWAYS,
        }
    }

    pub(super) fn of(expression: &Expression) -> Self {
        let mut ranges = vec![Bounds::ENTIRE; expression.variables.len()];
        let rest = narrow(&mut ranges, &expression.precondition).unwrap_or(Condition::ALWAYS);
        Self { ranges, rest }
    }
}

/// Narrows `ranges` to a box around where `condition` holds, and returns the part of it that the
/// box does not imply.
fn narrow(ranges: &mut [Bounds], condition: &Condition) -> Option<Condition> {
    match condition {
        Condition::All(parts) => {
            let rest: Vec<Condition> = parts
                .iter()
                .filter_map(|part| narrow(ranges, part))
                .collect();
            (!rest.is_empty()).then_some(Condition::All(rest))
        }
        Condition::Any(parts) if parts.len() == 1 => narrow(ranges, &parts[0]),
        Condition::Any(parts) => {
            let mut hull = vec![NOTHING; ranges.len()];
            for part in parts {
                let mut narrowed = ranges.to_vec();
                narrow(&mut narrowed, part);
                for (all, one) in hull.iter_mut().zip(narrowed) {
                    *all = all.hull(one);
                }
            }
            ranges.copy_from_slice(&hull);
            Some(condition.clone())
        }
        Condition::Compare(difference, relation) => match bound(difference, relation.admits()) {
            Some((variable, allowed)) => {
                let range = &mut ranges[variable];
                *range = Bounds {
                    lo: range.lo.max(allowed.lo),
                    hi: range.hi.min(allowed.hi),
                };
                None
            }
            None => Some(condition.clone()),
        },
    }
}

/// The variable and the doubles that a comparison allows it, if it only compares `x` or `|x|` with
/// a constant.
fn bound(difference: &Program, signs: [bool; 3]) -> Option<(usize, Bounds)> {
    let steps = difference.steps();
    let Step::Apply(Operator::Sub, operands) = steps[difference.result()] else {
        return None;
    };
    let [left, right, _] = operands.padded();
    let [negative, equal, positive] = signs;
    let (subject, limit, below, above) = match difference.subprogram(right) {
        limit if limit.is_constant() => (left, limit, negative, positive),
        _ => (
            right,
            Some(difference.subprogram(left)).filter(Program::is_constant)?,
            positive,
            negative,
        ),
    };
    let truth = ExactTier::new(&limit, Overflow::Allowed)
        .evaluate(&[], |_| false)
        .ok()?;
    if !truth.is_settled() {
        return None;
    }
    let Bounds {
        lo: floor,
        hi: ceiling,
    } = truth.outer;
    let (least, greatest) = if equal {
        (ceiling, floor)
    } else {
        (floor.next_up(), ceiling.next_down())
    };
    let allowed = match (below, above) {
        (true, true) => return None,
        (true, false) => Bounds {
            hi: greatest,
            ..Bounds::ENTIRE
        },
        (false, true) => Bounds {
            lo: least,
            ..Bounds::ENTIRE
        },
        (false, false) => Bounds {
            lo: least,
            hi: greatest,
        },
    };
    match steps[subject] {
        Step::Variable(variable) => Some((variable, allowed)),
        Step::Apply(Operator::Fabs, operands) if below => match steps[operands[0]] {
            Step::Variable(variable) => Some((
                variable,
                Bounds {
                    lo: -allowed.hi,
                    hi: allowed.hi,
                },
            )),
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::expression::parse;

    #[test]
    fn ranges_hold_exactly_the_doubles_that_the_bounds_allow() {
        for (precondition, lo, hi, is_all) in [
            ("(<= 0.1 x 0.3)", 0.1, 0.3, true),
            (
                "(and (>= x 0.3) (>= 1.1 x))",
                0.300_000_000_000_000_04,
                1.099_999_999_999_999_9,
                true,
            ),
            ("(< 0 x 1)", 5e-324, 1f64.next_down(), true),
            (
                "(not (or (< x (- PI)) (> x (* 2 PI))))",
                -PI,
                2.0 * PI,
                true,
            ),
            ("(<= (fabs x) 2)", -2.0, 2.0, true),
            ("(== x 3)", 3.0, 3.0, true),
            ("(> x 1)", 1f64.next_up(), f64::INFINITY, true),
            ("(or (<= 1 x 2) (<= 5 x 6))", 1.0, 6.0, false),
            ("(and (<= 1 x 2) (!= x 1.5))", 1.0, 2.0, false),
            ("(>= (fabs x) 2)", f64::NEG_INFINITY, f64::INFINITY, false),
        ] {
            let domain = InputBox::of(
                &parse(&format!("(FPCore (x) :pre {precondition} x)"), "test").unwrap()[0],
            );
            assert_eq!(
                (domain.ranges[0], domain.rest == Condition::ALWAYS),
                (Bounds { lo, hi }, is_all),
                "{precondition}"
            );
        }
    }
}

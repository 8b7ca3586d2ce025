//! Exact values of the steps that have rational ones.

use rug::{Rational, ops::Pow};

use crate::operator::{Operands, Operator};

/// The most bits in a fraction. Larger ones are left to intervals.
pub(super) const MAX_BITS: u64 = 1 << 18;
/// The same in a program with a loop, whose fractions would else reach that size in every round.
pub(super) const MAX_BITS_IN_LOOPS: u64 = 1 << 12;

/// The value of `operator` on operands in its domain, if it is plainly rational and has at most
/// `most` bits.
pub(super) fn apply(
    operator: Operator,
    operands: Operands<&Rational>,
    most: u64,
) -> Option<Rational> {
    let [x, y, _] = operands.padded();
    let value = match operator {
        Operator::Add => Rational::from(x + y),
        Operator::Sub => Rational::from(x - y),
        Operator::Mul => Rational::from(x * y),
        Operator::Div => Rational::from(x / y),
        Operator::Neg => Rational::from(-x),
        Operator::Fabs => Rational::from(x.abs_ref()),
        Operator::Sqrt if x.numer().is_perfect_square() && x.denom().is_perfect_square() => {
            Rational::from((x.numer().sqrt_ref(), x.denom().sqrt_ref()))
        }
        Operator::Hypot => {
            let square = Rational::from(x.square_ref()) + Rational::from(y.square_ref());
            apply(Operator::Sqrt, Operands::new(&[&square]), most)?
        }
        Operator::Fmin => x.min(y).clone(),
        Operator::Fmax => x.max(y).clone(),
        Operator::Pow | Operator::Pown if y.is_integer() => {
            let exponent = y
                .numer()
                .to_i32()
                .filter(|n| u64::from(n.unsigned_abs()) * bits(x) <= most)?;
            Rational::from(x.pow(exponent))
        }
        _ => return None,
    };
    (bits(&value) <= most).then_some(value)
}

/// The value of `operator` on any number in its domain and that same number, if it does not depend
/// on the number.
pub(super) fn apply_to_itself(operator: Operator) -> Option<Rational> {
    match operator {
        Operator::Sub => Some(Rational::new()),
        Operator::Div => Some(Rational::from(1)),
        _ => None,
    }
}

fn bits(x: &Rational) -> u64 {
    u64::from(x.numer().significant_bits()) + u64::from(x.denom().significant_bits())
}

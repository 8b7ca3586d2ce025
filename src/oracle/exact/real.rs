//! Constants in the exact tier's number types.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use rug::{
    Float, Integer, Rational,
    float::{self, Round},
    integer::Order,
    ops::AssignRound,
};

use crate::expression::Constant;

/// A constant that can be rounded to any precision.
#[derive(Clone, Debug)]
pub enum Real {
    /// A fraction.
    Rational(Rational),
    /// The number π.
    Pi,
    /// Euler's number.
    E,
}

impl Real {
    /// Sets `target` at its own precision, and tells how it then compares with the number.
    pub fn round_into(&self, target: &mut Float, round: Round) -> Ordering {
        match self {
            Self::Rational(value) => target.assign_round(value, round),
            Self::Pi => target.assign_round(float::Constant::Pi, round),
            Self::E => {
                target.assign_round(1, round);
                target.exp_round(round)
            }
        }
    }
}

impl From<&Constant> for Real {
    fn from(constant: &Constant) -> Self {
        match constant {
            Constant::Rational(value) => Self::Rational((integer(value.numer()), integer(value.denom())).into()),
            Constant::Pi => Self::Pi,
            Constant::E => Self::E,
        }
    }
}

fn integer(value: &BigInt) -> Integer {
    let (sign, digits) = value.to_u64_digits();
    let magnitude = Integer::from_digits(&digits, Order::Lsf);
    if sign == Sign::Minus { -magnitude } else { magnitude }
}

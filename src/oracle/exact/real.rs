//! Constants in the exact tier's number types.

use std::cmp::Ordering;

use dashu_int::{Sign, Word};
use rug::{
    Float, Integer, Rational,
    float::{self, Round},
    integer::Order,
    ops::AssignRound,
};

use crate::literal::Constant;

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
            Constant::Rational(value) => {
                let (sign, numerator) = value.numerator().as_sign_words();
                let size =
                    Rational::from((integer(numerator), integer(value.denominator().as_words())));
                Self::Rational(if sign == Sign::Negative { -size } else { size })
            }
            Constant::Pi => Self::Pi,
            Constant::E => Self::E,
        }
    }
}

fn integer(words: &[Word]) -> Integer {
    Integer::from_digits(words, Order::Lsf)
}

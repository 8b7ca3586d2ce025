//! One operation on doubles, rounded both ways by MPFR.

use rug::{
    Float,
    float::Round::{Down, Up},
    ops::{AddAssignRound, AssignRound, DivAssignRound, MulAssignRound, PowAssignRound, SubAssignRound},
};

use super::Bounds;
use crate::expression::Operator;

/// The doubles next to `operator` at `x` and `y`. Infinities and signed zeros mean what they do in IEEE 754.
pub fn by_mpfr(operator: Operator, x: f64, y: f64) -> Bounds {
    let mut value = Float::with_val(f64::MANTISSA_DIGITS, x);
    let second = || Float::with_val(f64::MANTISSA_DIGITS, y);
    let rounding = match operator {
        Operator::Add => value.add_assign_round(y, Down),
        Operator::Sub => value.sub_assign_round(y, Down),
        Operator::Mul => value.mul_assign_round(y, Down),
        Operator::Div => value.div_assign_round(y, Down),
        Operator::Neg => value.assign_round(-x, Down),
        Operator::Fabs => value.assign_round(x.abs(), Down),
        Operator::Sqrt => value.sqrt_round(Down),
        Operator::Exp => value.exp_round(Down),
        Operator::Log => value.ln_round(Down),
        Operator::Sin => value.sin_round(Down),
        Operator::Cos => value.cos_round(Down),
        Operator::Tan => value.tan_round(Down),
        Operator::Atan => value.atan_round(Down),
        Operator::Pow | Operator::Pown => value.pow_assign_round(second(), Down),
        Operator::Asin => value.asin_round(Down),
        Operator::Acos => value.acos_round(Down),
        Operator::Atan2 => value.atan2_round(&second(), Down),
        Operator::Sinh => value.sinh_round(Down),
        Operator::Cosh => value.cosh_round(Down),
        Operator::Tanh => value.tanh_round(Down),
        Operator::Hypot => value.hypot_round(&second(), Down),
        Operator::Fmin => value.assign_round(x.min(y), Down),
        Operator::Fmax => value.assign_round(x.max(y), Down),
    };
    // Every double has 53 bits or fewer, so rounding the same way again loses nothing.
    let lo = value.to_f64_round(Down);
    if rounding.is_ne() {
        value.next_up();
    }
    Bounds { lo, hi: value.to_f64_round(Up) }
}

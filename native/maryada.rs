//! The crate `maryada`.

use maryada::{Interval, IntervalOps};

use crate::backends::rust::Adapter;

pub(super) struct Maryada;

impl Adapter for Maryada {
    type Interval = Interval;

    fn make(lo: f64, hi: f64) -> Interval {
        Interval::new(lo, hi)
    }

    fn bounds(x: Interval) -> (f64, f64) {
        x.bounds()
    }

    operators! {
        Add(x, y) => maryada::add(x, y),
        Sub(x, y) => maryada::sub(x, y),
        Mul(x, y) => maryada::mul(x, y),
        Div(x, y) => maryada::div(x, y),
        Neg(x) => maryada::neg(x),
        Fabs(x) => maryada::abs(x),
        Sqrt(x) => maryada::sqrt(x),
        Exp(x) => maryada::exp(x),
        Log(x) => maryada::log(x),
        Sin(x) => maryada::sin(x),
        Cos(x) => maryada::cos(x),
        Tan(x) => maryada::tan(x),
        Atan(x) => maryada::atan(x),
        Pow(x, y) => maryada::pow(x, y),
        Pown(x, n) => maryada::pown(x, n.inf() as i32),
        Asin(x) => maryada::asin(x),
        Acos(x) => maryada::acos(x),
        Atan2(x, y) => maryada::atan2(x, y),
        Sinh(x) => maryada::sinh(x),
        Cosh(x) => maryada::cosh(x),
        Tanh(x) => maryada::tanh(x),
        Fmin(x, y) => maryada::min(x, y),
        Fmax(x, y) => maryada::max(x, y),
    }
}

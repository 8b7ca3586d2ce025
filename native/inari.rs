//! The crate `inari`.

use inari::Interval;

use crate::backends::rust::Adapter;

pub(super) struct Inari;

impl Adapter for Inari {
    type Interval = Interval;

    fn make(lo: f64, hi: f64) -> Interval {
        Interval::try_from((lo, hi)).unwrap_or(Interval::EMPTY)
    }

    fn bounds(x: Interval) -> (f64, f64) {
        (x.inf(), x.sup())
    }

    operators! {
        Add(x, y) => x + y,
        Sub(x, y) => x - y,
        Mul(x, y) => x * y,
        Div(x, y) => x / y,
        Neg(x) => -x,
        Fabs(x) => x.abs(),
        Sqrt(x) => x.sqrt(),
        Exp(x) => x.exp(),
        Log(x) => x.ln(),
        Sin(x) => x.sin(),
        Cos(x) => x.cos(),
        Tan(x) => x.tan(),
        Atan(x) => x.atan(),
        Pow(x, y) => x.pow(y),
        Pown(x, n) => x.powi(n.inf() as i32),
        Asin(x) => x.asin(),
        Acos(x) => x.acos(),
        Atan2(x, y) => x.atan2(y),
        Sinh(x) => x.sinh(),
        Cosh(x) => x.cosh(),
        Tanh(x) => x.tanh(),
        Fmin(x, y) => x.min(y),
        Fmax(x, y) => x.max(y),
    }
}

//! The Rust libraries, our own among them, and the control. They get fused kernels and a worker like the native ones.

use super::library::{Kernel, Library};
use crate::{
    expression::Operator,
    interval::{Interval, Mode},
    numeric::plain,
};

/// The compiler of the Rust backends.
const RUSTC: &str = env!("INTERVALBENCH_RUSTC");
/// Its flags.
const RUSTFLAGS: &str = env!("INTERVALBENCH_RUSTFLAGS");

/// A Rust library's intervals.
pub trait Adapter {
    type Interval: Copy;
    /// The operators that it does not have.
    const LACKS: &[Operator] = &[];

    fn make(lo: f64, hi: f64) -> Self::Interval;
    fn bounds(x: Self::Interval) -> (f64, f64);
    /// A unary operator ignores `y`. Inlining leaves only the one operator's code.
    fn apply(operator: Operator, x: Self::Interval, y: Self::Interval) -> Self::Interval;
}

/// An expression as code.
pub trait Formula {
    const OPERATORS: &[Operator];

    fn evaluate<A: Adapter>(input: impl Fn(usize) -> A::Interval) -> A::Interval;
}

// A `Formula` for each operator and each built-in expression, and `kernels`, which lists them.
include!(concat!(env!("OUT_DIR"), "/rust_kernels.rs"));

fn library<A: Adapter>(name: &'static str, version: &'static str) -> Result<Library, String> {
    let supported = kernels::<A>().into_iter().filter_map(|(key, kernel)| Some((key, kernel?)));
    Ok(Library::of_rust([name, version, RUSTC, RUSTFLAGS], supported.collect()))
}

/// One of our own as an ordinary number type.
pub fn ours<M: Mode>(name: &'static str) -> Result<Library, String> {
    struct Ours<M>(M);

    impl<M: Mode> Adapter for Ours<M> {
        type Interval = Interval<M>;

        #[inline]
        fn make(lo: f64, hi: f64) -> Interval<M> {
            Interval::new(lo, hi).unwrap_or(Interval::EMPTY)
        }

        fn bounds(x: Interval<M>) -> (f64, f64) {
            (x.lo(), x.hi())
        }

        #[inline(always)]
        fn apply(operator: Operator, x: Interval<M>, y: Interval<M>) -> Interval<M> {
            match operator {
                Operator::Add => x + y,
                Operator::Sub => x - y,
                Operator::Mul => x * y,
                Operator::Div => x / y,
                Operator::Neg => -x,
                Operator::Fabs => x.abs(),
                Operator::Sqrt => x.sqrt(),
                Operator::Exp => x.exp(),
                Operator::Log => x.ln(),
                Operator::Sin => x.sin(),
                Operator::Cos => x.cos(),
                Operator::Tan => x.tan(),
                Operator::Atan => x.atan(),
                Operator::Pow => x.pow(y),
                Operator::Pown => x.pown(y.lo() as i32),
                Operator::Asin => x.asin(),
                Operator::Acos => x.acos(),
                Operator::Atan2 => x.atan2(y),
                Operator::Sinh => x.sinh(),
                Operator::Cosh => x.cosh(),
                Operator::Tanh => x.tanh(),
                Operator::Hypot => x.hypot(y),
                Operator::Fmin => x.min(y),
                Operator::Fmax => x.max(y),
            }
        }
    }

    library::<Ours<M>>(name, env!("CARGO_PKG_VERSION"))
}

pub fn naive() -> Result<Library, String> {
    struct Naive;

    impl Adapter for Naive {
        type Interval = f64;

        fn make(lo: f64, hi: f64) -> f64 {
            lo.midpoint(hi)
        }

        fn bounds(x: f64) -> (f64, f64) {
            (x, x)
        }

        #[inline(always)]
        fn apply(operator: Operator, x: f64, y: f64) -> f64 {
            plain(operator, x, y)
        }
    }

    library::<Naive>("rust-naive", env!("CARGO_PKG_VERSION"))
}

pub fn maryada() -> Result<Library, String> {
    use maryada::{Interval, IntervalOps};

    struct Maryada;

    impl Adapter for Maryada {
        type Interval = Interval;
        const LACKS: &[Operator] = &[Operator::Hypot];

        fn make(lo: f64, hi: f64) -> Interval {
            Interval::new(lo, hi)
        }

        fn bounds(x: Interval) -> (f64, f64) {
            x.bounds()
        }

        #[inline(always)]
        fn apply(operator: Operator, x: Interval, y: Interval) -> Interval {
            match operator {
                Operator::Add => maryada::add(x, y),
                Operator::Sub => maryada::sub(x, y),
                Operator::Mul => maryada::mul(x, y),
                Operator::Div => maryada::div(x, y),
                Operator::Neg => maryada::neg(x),
                Operator::Fabs => maryada::abs(x),
                Operator::Sqrt => maryada::sqrt(x),
                Operator::Exp => maryada::exp(x),
                Operator::Log => maryada::log(x),
                Operator::Sin => maryada::sin(x),
                Operator::Cos => maryada::cos(x),
                Operator::Tan => maryada::tan(x),
                Operator::Atan => maryada::atan(x),
                Operator::Pow => maryada::pow(x, y),
                Operator::Pown => maryada::pown(x, y.inf() as i32),
                Operator::Asin => maryada::asin(x),
                Operator::Acos => maryada::acos(x),
                Operator::Atan2 => maryada::atan2(x, y),
                Operator::Sinh => maryada::sinh(x),
                Operator::Cosh => maryada::cosh(x),
                Operator::Tanh => maryada::tanh(x),
                Operator::Fmin => maryada::min(x, y),
                Operator::Fmax => maryada::max(x, y),
                Operator::Hypot => unreachable!("it has none"),
            }
        }
    }

    library::<Maryada>("maryada", env!("INTERVALBENCH_VERSION_maryada"))
}

#[cfg(not(feature = "inari"))]
pub fn inari() -> Result<Library, String> {
    Err("built without the cargo feature `inari`: scripts/run.sh turns it on where the CPU allows".into())
}

#[cfg(feature = "inari")]
pub fn inari() -> Result<Library, String> {
    use inari::Interval;

    struct Inari;

    impl Adapter for Inari {
        type Interval = Interval;
        const LACKS: &[Operator] = &[Operator::Hypot];

        fn make(lo: f64, hi: f64) -> Interval {
            Interval::try_from((lo, hi)).unwrap_or(Interval::EMPTY)
        }

        fn bounds(x: Interval) -> (f64, f64) {
            (x.inf(), x.sup())
        }

        #[inline(always)]
        fn apply(operator: Operator, x: Interval, y: Interval) -> Interval {
            match operator {
                Operator::Add => x + y,
                Operator::Sub => x - y,
                Operator::Mul => x * y,
                Operator::Div => x / y,
                Operator::Neg => -x,
                Operator::Fabs => x.abs(),
                Operator::Sqrt => x.sqrt(),
                Operator::Exp => x.exp(),
                Operator::Log => x.ln(),
                Operator::Sin => x.sin(),
                Operator::Cos => x.cos(),
                Operator::Tan => x.tan(),
                Operator::Atan => x.atan(),
                Operator::Pow => x.pow(y),
                Operator::Pown => x.powi(y.inf() as i32),
                Operator::Asin => x.asin(),
                Operator::Acos => x.acos(),
                Operator::Atan2 => x.atan2(y),
                Operator::Sinh => x.sinh(),
                Operator::Cosh => x.cosh(),
                Operator::Tanh => x.tanh(),
                Operator::Fmin => x.min(y),
                Operator::Fmax => x.max(y),
                Operator::Hypot => unreachable!("it has none"),
            }
        }
    }

    library::<Inari>("inari", env!("INTERVALBENCH_VERSION_inari"))
}

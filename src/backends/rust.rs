//! The Rust libraries, our own among them. They get fused kernels and a worker like those in C and
//! C++.

use std::marker::PhantomData;

use super::library::{Kernel, Library, RowFunction};
use crate::{machine::StepFunction, operator::Operator};

/// The compiler of the Rust backends.
const RUSTC: &str = env!("INTERVALBENCH_RUSTC");
/// Its flags.
const RUSTFLAGS: &str = env!("INTERVALBENCH_RUSTFLAGS");

/// A Rust library's intervals.
trait Adapter {
    type Interval: Copy;
    /// The operators that it has.
    const OPERATORS: &[Operator];
    /// How it evaluates batches in SIMD, if it is our own code.
    const BATCHED: Option<StepFunction<2>> = None;

    fn make(lo: f64, hi: f64) -> Self::Interval;
    fn bounds(x: Self::Interval) -> (f64, f64);
    /// `Operator::ALL[OP]`, which is one of its own. An integer comes as a point.
    fn apply<const OP: usize>(operands: &[Self::Interval]) -> Self::Interval;
}

/// Defines [`Adapter::OPERATORS`] and [`Adapter::apply`] from lines such as `Add(x, y) => x + y,`.
macro_rules! operators {
    ($($variant:ident($($operand:ident),+) => $value:expr,)*) => {
        const OPERATORS: &[$crate::operator::Operator] = &[$($crate::operator::Operator::$variant),*];

        #[inline(always)]
        fn apply<const OP: usize>(operands: &[Self::Interval]) -> Self::Interval {
            match (const { $crate::operator::Operator::ALL[OP] }, operands) {
                $(($crate::operator::Operator::$variant, &[$($operand),+]) => $value,)*
                _ => unreachable!("it has no such operator"),
            }
        }
    };
}

/// An expression as code.
trait Formula {
    const OPERATORS: &[Operator];

    fn evaluate<A: Adapter>(input: impl Fn(usize) -> A::Interval) -> A::Interval;
}

/// A formula in the intervals of one library.
struct Instance<A, F>(PhantomData<(A, F)>);

impl<A: Adapter, F: Formula> RowFunction for Instance<A, F> {
    #[inline(always)]
    fn evaluate(input: impl Fn(usize) -> (f64, f64)) -> (f64, f64) {
        A::bounds(F::evaluate::<A>(|variable| {
            let (lo, hi) = input(variable);
            A::make(lo, hi)
        }))
    }
}

/// The kernel of a formula, unless the library lacks one of its operators.
fn kernel<A: Adapter, F: Formula>() -> Option<Kernel> {
    let has_all = F::OPERATORS
        .iter()
        .all(|operator| A::OPERATORS.contains(operator));
    has_all.then(Kernel::of::<Instance<A, F>>)
}

// A `Formula` for each operator and each built-in expression, and `kernels`, which lists them.
include!(concat!(env!("OUT_DIR"), "/rust_kernels.rs"));

/// The kernel for each key, where a library has one.
type Kernels = Vec<(&'static str, Option<Kernel>)>;

/// A Rust backend that is compiled into this program.
pub(super) struct Crate {
    name: &'static str,
    version: &'static str,
    kernels: fn() -> Kernels,
    pub batched: Option<StepFunction<2>>,
}

impl Crate {
    fn of<A: Adapter>(name: &'static str, version: &'static str) -> Self {
        Self {
            name,
            version,
            kernels: kernels::<A>,
            batched: A::BATCHED,
        }
    }

    /// The backend of this name, or why it is absent.
    pub(super) fn named(name: &str) -> Result<Self, &'static str> {
        find(name)
    }

    pub(super) fn open(&self) -> Library {
        let supported = (self.kernels)()
            .into_iter()
            .filter_map(|(key, kernel)| Some((key, kernel?)));
        Library::of_rust(
            [self.name, self.version, RUSTC, RUSTFLAGS],
            supported.collect(),
        )
    }
}

// The adapters of `native/`, and `find`, which has them by the names of their backends.
include!(concat!(env!("OUT_DIR"), "/crates.rs"));

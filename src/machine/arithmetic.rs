//! Applies an operator to whole tiles, in SIMD.

use std::marker::PhantomData;

use super::tile::{Ports, TILE, TilesMut, TilesRef};
use crate::{
    numeric::{Lanes, Pair, SimdKernel, SimdPath},
    operator::{MAX_OPERANDS, Operator, OperatorVisitor},
};

/// Computes the values of one step from those of its operands.
pub(crate) type StepFunction<const N: usize> = fn(SimdPath, Operator, &mut Ports<N>);

/// A way to compute with values made of `N` doubles.
pub(crate) trait Arithmetic<const N: usize>: Sized {
    /// The result of `Operator::ALL[OP]` in each lane, from as many of `operands` as it has. Mark
    /// it `#[inline(always)]`.
    fn apply<L: Lanes, const OP: usize>(operands: [[L; N]; MAX_OPERANDS]) -> [L; N];

    /// Applies `operator` to whole tiles.
    fn step(path: SimdPath, operator: Operator, ports: &mut Ports<N>) {
        operator.specialise(Instruction::<Self, N> {
            path,
            ports,
            arithmetic: PhantomData,
        });
    }
}

struct Instruction<'a, 'b, A, const N: usize> {
    path: SimdPath,
    ports: &'a mut Ports<'b, N>,
    arithmetic: PhantomData<A>,
}

/// An instruction for `Operator::ALL[OP]`.
struct Specialised<'a, 'b, A, const N: usize, const OP: usize>(
    &'a mut Ports<'b, N>,
    PhantomData<A>,
);

impl<A: Arithmetic<N>, const N: usize> OperatorVisitor for Instruction<'_, '_, A, N> {
    type Output = ();

    #[inline]
    fn visit<const OP: usize>(self) {
        self.path
            .run(Specialised::<A, N, OP>(self.ports, PhantomData));
    }
}

impl<A: Arithmetic<N>, const N: usize, const OP: usize> Specialised<'_, '_, A, N, OP> {
    #[inline(always)]
    fn map<L: Lanes>(self, like: L) {
        map_tiles(
            like,
            &self.0.operands.padded()[..const { Operator::ALL[OP].arity() }],
            self.0.target.each_mut().map(|column| &mut **column),
            #[inline(always)]
            |operands| A::apply::<L, OP>(operands),
        );
    }
}

impl<A: Arithmetic<N>, const N: usize, const OP: usize> SimdKernel
    for Specialised<'_, '_, A, N, OP>
{
    #[inline(always)]
    fn run<L: Lanes>(self, like: L) {
        if const { L::COUNT == 1 } {
            self.map(like)
        } else {
            self.map(Pair(like, like))
        }
    }
}

/// Applies `function` to each group of lanes of `operands`. Those that it is given beyond them mean
/// nothing.
#[inline(always)]
pub(crate) fn map_tiles<L: Lanes, const N: usize, const M: usize>(
    like: L,
    operands: &[TilesRef<N>],
    mut target: TilesMut<M>,
    function: impl Fn([[L; N]; MAX_OPERANDS]) -> [L; M],
) {
    for group in 0..TILE / L::COUNT {
        let start = group * L::COUNT;
        let mut values = [[like; N]; MAX_OPERANDS];
        for operand in 0..operands.len() {
            for part in 0..N {
                values[operand][part] = like.load(&operands[operand][part][start..]);
            }
        }
        for (part, column) in function(values).into_iter().zip(&mut target) {
            part.store(&mut column[start..]);
        }
    }
}

/// A step in plain doubles, on intervals that are points.
pub(crate) fn plain_step(
    _: SimdPath,
    operator: Operator,
    Ports {
        operands,
        target: [lo, hi],
    }: &mut Ports<2>,
) {
    for lane in 0..TILE {
        lo[lane] = operator.in_doubles(operands.padded().map(|[points, _]| points[lane]));
    }
    **hi = **lo;
}

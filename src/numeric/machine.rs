//! Runs a program one step at a time over tiles of samples, which stay in the first-level cache.

use std::{marker::PhantomData, ops::Range};

use super::{Lanes, Operand, SimdKernel, SimdPath};
use crate::expression::{Operator, OperatorVisitor, Step};

/// The samples in a tile.
pub const TILE: usize = 128;

/// One double for each of [`TILE`] samples.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Tile(pub [f64; TILE]);

/// A value made of `N` doubles, such as an interval's two, for each sample of a tile.
pub type Register<const N: usize> = [Tile; N];

/// A program with registers assigned to its steps.
#[derive(Debug)]
pub struct Machine<const N: usize> {
    registers: Vec<Register<N>>,
    /// The index of each variable that the program reads, and its register.
    variables: Vec<(usize, usize)>,
    /// An operator, the registers of its operands, and that of its result, which is neither of them.
    instructions: Vec<(Operator, [usize; 2], usize)>,
    result: usize,
}

impl<const N: usize> Machine<N> {
    /// Prepares the steps of a program; `represent` gives the value of a constant.
    pub fn new<C>(steps: &[Step<C>], represent: impl Fn(&C) -> [f64; N]) -> Self {
        let mut last_use = vec![0; steps.len()];
        for (index, step) in steps.iter().enumerate() {
            if let Step::Apply(_, [a, b]) = *step {
                (last_use[a], last_use[b]) = (index, index);
            }
        }

        let mut machine = Self { registers: Vec::new(), variables: Vec::new(), instructions: Vec::new(), result: 0 };
        let mut register_of = Vec::with_capacity(steps.len());
        let mut free = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            machine.result = match *step {
                Step::Constant(ref constant) => machine.allocate(represent(constant)),
                Step::Variable(variable) => {
                    machine.variables.push((variable, machine.registers.len()));
                    machine.allocate([0.0; N])
                }
                Step::Apply(operator, operands) => {
                    let target = free.pop().unwrap_or_else(|| machine.allocate([0.0; N]));
                    machine.instructions.push((operator, operands.map(|operand| register_of[operand]), target));
                    for &operand in &operands[usize::from(operands[0] == operands[1])..] {
                        if last_use[operand] == index && matches!(steps[operand], Step::Apply(..)) {
                            free.push(register_of[operand]);
                        }
                    }
                    target
                }
            };
            register_of.push(machine.result);
        }
        machine
    }

    fn allocate(&mut self, value: [f64; N]) -> usize {
        self.registers.push(value.map(|part| Tile([part; TILE])));
        self.registers.len() - 1
    }

    /// Lets `fill` write each variable's register. What it does not write stays as it was, at first zero.
    pub fn load(&mut self, mut fill: impl FnMut(usize, &mut Register<N>)) {
        for &(variable, register) in &self.variables {
            fill(variable, &mut self.registers[register]);
        }
    }

    /// Calls `apply` with the operands and the target of each step in turn, and returns the last value.
    pub fn run(&mut self, mut apply: impl FnMut(Operator, [&Register<N>; 2], &mut Register<N>)) -> &Register<N> {
        for &(operator, operands, target) in &self.instructions {
            let (below, rest) = self.registers.split_at_mut(target);
            let (result, above) = rest.split_first_mut().expect("the target is a register");
            let read = |register: usize| below.get(register).unwrap_or_else(|| &above[register - target - 1]);
            apply(operator, operands.map(read), result);
        }
        self.result()
    }

    /// The value of the last run.
    pub fn result(&self) -> &Register<N> {
        &self.registers[self.result]
    }
}

impl Machine<2> {
    /// Evaluates on intervals the given `rows` of `operands`, at most a tile of them, into the same rows of `lo` and
    /// `hi`.
    pub fn run_intervals(
        &mut self,
        operands: &[Operand],
        rows: Range<usize>,
        [lo, hi]: [&mut [f64]; 2],
        apply: impl FnMut(Operator, [&Register<2>; 2], &mut Register<2>),
    ) {
        self.load(|variable, [lower, upper]| {
            lower.0[..rows.len()].copy_from_slice(&operands[variable].lo[rows.clone()]);
            upper.0[..rows.len()].copy_from_slice(&operands[variable].hi[rows.clone()]);
        });
        let [lower, upper] = self.run(apply);
        lo[rows.clone()].copy_from_slice(&lower.0[..rows.len()]);
        hi[rows.clone()].copy_from_slice(&upper.0[..rows.len()]);
    }
}

/// Cuts `rows` into pieces of at most `size`.
pub fn pieces(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// A way to compute with values made of `N` doubles.
pub trait Arithmetic<const N: usize>: Sized {
    /// The result of `operator` in each lane. Mark it `#[inline(always)]`.
    fn apply<L: Lanes>(operator: Operator, x: [L; N], y: [L; N]) -> [L; N];

    /// Applies `operator` to whole registers.
    fn step(path: SimdPath, operator: Operator, operands: [&Register<N>; 2], target: &mut Register<N>) {
        operator.specialise(Instruction::<Self, N> { path, operands, target, arithmetic: PhantomData });
    }
}

struct Instruction<'a, A, const N: usize> {
    path: SimdPath,
    operands: [&'a Register<N>; 2],
    target: &'a mut Register<N>,
    arithmetic: PhantomData<A>,
}

/// An instruction for `Operator::ALL[INDEX]`.
struct Specialised<'a, A, const N: usize, const INDEX: usize>(Instruction<'a, A, N>);

impl<A: Arithmetic<N>, const N: usize> OperatorVisitor for Instruction<'_, A, N> {
    fn visit<const INDEX: usize>(self) {
        self.path.run(Specialised::<A, N, INDEX>(self));
    }
}

impl<A: Arithmetic<N>, const N: usize, const INDEX: usize> SimdKernel for Specialised<'_, A, N, INDEX> {
    #[inline(always)]
    fn run<L: Lanes>(self, like: L) {
        map_tiles(
            like,
            self.0.operands,
            self.0.target,
            #[inline(always)]
            |x, y| A::apply(Operator::ALL[INDEX], x, y),
        );
    }
}

/// Applies `function` to each group of lanes of two registers.
#[inline(always)]
pub fn map_tiles<L: Lanes, const N: usize, const M: usize>(
    like: L,
    operands: [&Register<N>; 2],
    target: &mut Register<M>,
    function: impl Fn([L; N], [L; N]) -> [L; M],
) {
    for group in 0..TILE / L::COUNT {
        let start = group * L::COUNT;
        let (mut x, mut y) = ([like; N], [like; N]);
        for part in 0..N {
            x[part] = like.load(&operands[0][part].0[start..]);
            y[part] = like.load(&operands[1][part].0[start..]);
        }
        for (part, tile) in function(x, y).into_iter().zip(&mut *target) {
            part.store(&mut tile.0[start..]);
        }
    }
}

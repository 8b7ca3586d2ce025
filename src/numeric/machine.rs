//! Runs a program one step at a time over tiles of samples, which stay in the first-level cache.

use std::{marker::PhantomData, ops::Range};

use super::{BoundsColumn, Enclosing, Lanes, Operand, Pair, SimdKernel, SimdPath, flow::Flow};
use crate::expression::{Operator, OperatorVisitor, Program, Step};

/// The samples in a tile.
pub const TILE: usize = 256;

/// One double for each of [`TILE`] samples.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Tile(pub [f64; TILE]);

/// A value made of `N` doubles, such as an interval's two, for each sample of a tile.
pub type Register<const N: usize> = [Tile; N];

/// Such values to read, wherever they lie.
pub type TilesRef<'a, const N: usize> = [&'a [f64; TILE]; N];
/// Where to write such values.
pub type TilesMut<'a, const N: usize> = [&'a mut [f64; TILE]; N];

/// A register, to be read.
pub fn source<const N: usize>(register: &Register<N>) -> TilesRef<'_, N> {
    register.each_ref().map(|tile| &tile.0)
}

/// A register, to be written.
pub fn target<const N: usize>(register: &mut Register<N>) -> TilesMut<'_, N> {
    register.each_mut().map(|tile| &mut tile.0)
}

/// What one step reads and writes. It is passed by reference, as copying it would take as long as a quick step does.
#[derive(Debug)]
pub struct Ports<'a, const N: usize> {
    /// The operands. A unary operator has its one twice.
    pub operands: [TilesRef<'a, N>; 2],
    /// The result.
    pub target: TilesMut<'a, N>,
}

/// Where a step's values are.
#[derive(Clone, Copy, Debug)]
enum Place {
    Variable(usize),
    Register(usize),
}

/// A program with registers assigned to its steps. Inputs are read, and the result is written, where they lie.
#[derive(Debug)]
pub struct Machine<const N: usize> {
    registers: Vec<Register<N>>,
    /// An operator, the places of its operands, and the register of its result, which is neither of them.
    instructions: Vec<(Operator, [Place; 2], usize)>,
    result: Place,
    /// Whole tiles for the inputs of one that is not.
    padded: Vec<Register<N>>,
    /// What runs a program with branches or loops instead.
    flow: Option<Box<Flow<N>>>,
}

impl<const N: usize> Machine<N>
where
    [f64; N]: Enclosing,
{
    /// Prepares the steps of a program; `represent` gives the value of a constant.
    pub fn new<C>(steps: &[Step<C>], represent: impl Fn(&C) -> [f64; N]) -> Self {
        let is_straight = !steps.iter().any(|step| matches!(step, Step::Control(_)));
        let flow = (!is_straight)
            .then(|| Box::new(Flow::new(steps.iter().map(|step| step.with_constants(&represent)).collect())));
        let steps = if is_straight { steps } else { &[] };
        let mut last_use = vec![0; steps.len()];
        for (index, step) in steps.iter().enumerate() {
            if let Step::Apply(_, [a, b]) = *step {
                (last_use[a], last_use[b]) = (index, index);
            }
        }

        let (mut registers, mut instructions, mut places, mut free) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut allocate = |value: [f64; N]| {
            registers.push(value.map(|part| Tile([part; TILE])));
            registers.len() - 1
        };
        for (index, step) in steps.iter().enumerate() {
            places.push(match *step {
                Step::Variable(variable) => Place::Variable(variable),
                Step::Constant(ref constant) => Place::Register(allocate(represent(constant))),
                Step::Apply(operator, operands) => {
                    let result = free.pop().unwrap_or_else(|| allocate([0.0; N]));
                    instructions.push((operator, operands.map(|operand| places[operand]), result));
                    for &operand in &operands[usize::from(operands[0] == operands[1])..] {
                        if let (Step::Apply(..), Place::Register(register)) = (&steps[operand], places[operand])
                            && last_use[operand] == index
                        {
                            free.push(register);
                        }
                    }
                    Place::Register(result)
                }
                Step::Control(_) => unreachable!("the program is straight"),
            });
        }
        Self { registers, instructions, result: places.pop().unwrap_or(Place::Variable(0)), padded: Vec::new(), flow }
    }

    /// The lanes on which the last run cut a loop off.
    pub fn cut_off(&self) -> impl Iterator<Item = usize> + '_ {
        self.flow.iter().flat_map(|flow| (0..TILE).filter(|&lane| flow.is_cut_off[lane]))
    }

    /// Calls `apply` for each step in turn. The last target is `output`.
    #[inline]
    pub fn run<'a>(
        &mut self,
        input: impl Fn(usize) -> TilesRef<'a, N>,
        output: TilesMut<N>,
        mut apply: impl FnMut(Operator, &mut Ports<N>),
    ) {
        if let Some(flow) = &mut self.flow {
            return flow.run(input, output, &mut apply);
        }
        let mut output = Some(output);
        for (left, &(operator, operands, result)) in (0..self.instructions.len()).rev().zip(&self.instructions) {
            let (below, rest) = self.registers.split_at_mut(result);
            let (written, above) = rest.split_first_mut().expect("the result has a register");
            let read = |place| match place {
                Place::Variable(variable) => input(variable),
                Place::Register(index) => source(below.get(index).unwrap_or_else(|| &above[index - result - 1])),
            };
            let target = output.take_if(|_| left == 0).unwrap_or_else(|| target(written));
            apply(operator, &mut Ports { operands: [read(operands[0]), read(operands[1])], target });
        }
        // A program without an operator is one variable or constant.
        for (part, column) in output.into_iter().flatten().enumerate() {
            *column = match self.result {
                Place::Variable(variable) => *input(variable)[part],
                Place::Register(register) => self.registers[register][part].0,
            };
        }
    }
}

impl Machine<2> {
    /// Prepares `program` for intervals, with the tightest around each constant.
    pub fn of_intervals(program: &Program) -> Self {
        Self::new(program.steps(), |constant| constant.enclosure().into())
    }

    /// Fills every row of `results`, with `step` for the arithmetic. Returns the rows on which a loop was cut off.
    pub fn run_columns(
        &mut self,
        path: SimdPath,
        step: StepFunction<2>,
        operands: &[Operand],
        results: &mut BoundsColumn,
    ) -> Vec<usize> {
        let mut cut_off = Vec::new();
        // A store that spans two cache lines costs twice as much, so a long column gets a short first tile.
        let count = results.lo.len();
        let head = if count >= 16 * TILE { results.lo.as_ptr().align_offset(align_of::<Tile>()).min(TILE) } else { 0 };
        for rows in pieces(0..head, TILE).chain(pieces(head..count, TILE)) {
            let results = [&mut *results.lo, &mut *results.hi];
            self.run_intervals(operands, rows.clone(), results, |operator, ports| step(path, operator, ports));
            cut_off.extend(self.cut_off().map(|lane| rows.start + lane).filter(|row| rows.contains(row)));
        }
        cut_off
    }

    /// Evaluates on intervals the given `rows` of `operands`, at most a tile of them, into the same rows of `results`.
    pub fn run_intervals(
        &mut self,
        operands: &[Operand],
        rows: Range<usize>,
        results: [&mut [f64]; 2],
        apply: impl FnMut(Operator, &mut Ports<2>),
    ) {
        const WHOLE: &str = "the rows are a whole tile";
        let (results, count) = (results.map(|column| &mut column[rows.clone()]), rows.len());
        let columns = |variable: usize| [&operands[variable].lo[rows.clone()], &operands[variable].hi[rows.clone()]];
        if count == TILE {
            let whole = |column| <&[f64; TILE]>::try_from(column).expect(WHOLE);
            let input = |variable| [whole(columns(variable)[0]), whole(columns(variable)[1])];
            return self.run(input, results.map(|column| column.try_into().expect(WHOLE)), apply);
        }
        let mut padded = std::mem::take(&mut self.padded);
        padded.resize(operands.len() + 1, [Tile([0.0; TILE]); 2]);
        let (output, inputs) = padded.split_last_mut().expect("there is one for the output");
        for (variable, register) in inputs.iter_mut().enumerate() {
            register.iter_mut().zip(columns(variable)).for_each(|(tile, part)| tile.0[..count].copy_from_slice(part));
            if self.flow.is_some() {
                register[0].0[count..].fill(f64::NAN);
            }
        }
        self.run(|variable| source(&inputs[variable]), target(output), apply);
        results.into_iter().zip(output).for_each(|(column, tile)| column.copy_from_slice(&tile.0[..count]));
        self.padded = padded;
    }
}

/// Cuts `rows` into pieces of at most `size`.
pub fn pieces(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// Computes the values of one step from those of its operands.
pub type StepFunction<const N: usize> = fn(SimdPath, Operator, &mut Ports<N>);

/// A way to compute with values made of `N` doubles.
pub trait Arithmetic<const N: usize>: Sized {
    /// The result of `Operator::ALL[OP]` in each lane. Mark it `#[inline(always)]`.
    fn apply<L: Lanes, const OP: usize>(x: [L; N], y: [L; N]) -> [L; N];

    /// Applies `operator` to whole tiles.
    fn step(path: SimdPath, operator: Operator, ports: &mut Ports<N>) {
        operator.specialise(Instruction::<Self, N> { path, ports, arithmetic: PhantomData });
    }
}

struct Instruction<'a, 'b, A, const N: usize> {
    path: SimdPath,
    ports: &'a mut Ports<'b, N>,
    arithmetic: PhantomData<A>,
}

/// An instruction for `Operator::ALL[OP]`.
struct Specialised<'a, 'b, A, const N: usize, const OP: usize>(&'a mut Ports<'b, N>, PhantomData<A>);

impl<A: Arithmetic<N>, const N: usize> OperatorVisitor for Instruction<'_, '_, A, N> {
    type Output = ();

    #[inline]
    fn visit<const OP: usize>(self) {
        self.path.run(Specialised::<A, N, OP>(self.ports, PhantomData));
    }
}

impl<A: Arithmetic<N>, const N: usize, const OP: usize> Specialised<'_, '_, A, N, OP> {
    #[inline(always)]
    fn map<L: Lanes>(self, like: L) {
        map_tiles(
            like,
            self.0.operands,
            self.0.target.each_mut().map(|column| &mut **column),
            #[inline(always)]
            |x, y| A::apply::<L, OP>(x, y),
        );
    }
}

impl<A: Arithmetic<N>, const N: usize, const OP: usize> SimdKernel for Specialised<'_, '_, A, N, OP> {
    #[inline(always)]
    fn run<L: Lanes>(self, like: L) {
        if const { L::COUNT == 1 } { self.map(like) } else { self.map(Pair(like, like)) }
    }
}

/// Applies `function` to each group of lanes of two operands.
#[inline(always)]
pub fn map_tiles<L: Lanes, const N: usize, const M: usize>(
    like: L,
    operands: [TilesRef<N>; 2],
    mut target: TilesMut<M>,
    function: impl Fn([L; N], [L; N]) -> [L; M],
) {
    for group in 0..TILE / L::COUNT {
        let start = group * L::COUNT;
        let (mut x, mut y) = ([like; N], [like; N]);
        for part in 0..N {
            x[part] = like.load(&operands[0][part][start..]);
            y[part] = like.load(&operands[1][part][start..]);
        }
        for (part, column) in function(x, y).into_iter().zip(&mut target) {
            part.store(&mut column[start..]);
        }
    }
}

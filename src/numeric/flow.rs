//! Runs a program with branches and loops over a tile of samples, each of which takes its own course.
//!
//! A comparison of enclosures may come out both ways. Then both branches are taken, and a loop both ends and goes on,
//! and the outcomes are joined. Lanes that control does not reach get the operand 1, which no library refuses.
//!
//! A comparison with an undefined side is false. An interval holds only the values that exist, so where that matters
//! each carries whether it may be undefined, and the library is not asked for one that certainly is.

use super::{Ball, Bounds, Ports, Register, Scalar, TILE, Tile, TilesMut, TilesRef, source, target};
use crate::expression::{
    Block, Control, ControlKind, MAX_DOUBTFUL_ROUNDS, MAX_ROUNDS, Membership, Operator, Step, may_compare_undefined,
};

/// An enclosure of a number, on which control can depend. All NaN stands for no number.
pub trait Enclosing: Copy {
    /// That of a double.
    fn point(x: f64) -> Self;
    /// That of any number.
    fn anything() -> Self;
    /// Whether the number minus `other` may be negative, zero and positive.
    fn signs(self, other: Self) -> [bool; 3];
    /// Whether the number may be 0, and 1.
    fn truths(self) -> [bool; 2];
    /// One that holds both numbers.
    fn join(self, other: Self) -> Self;
    /// Whether a step with this value leaves the whole sample without one.
    fn spoils(self) -> bool;
    /// Its bounds, if enclosures of this kind go on with steps that are undefined.
    fn bounds(self) -> Option<[f64; 2]>;
}

/// Intervals. An empty one is a branch that is nowhere defined, so a join leaves it out.
impl Enclosing for [f64; 2] {
    fn point(x: f64) -> Self {
        [x; 2]
    }

    fn anything() -> Self {
        [f64::NEG_INFINITY, f64::INFINITY]
    }

    #[inline]
    fn signs(self, [lo, hi]: Self) -> [bool; 3] {
        let exist = self[0] <= self[1] && lo <= hi;
        [self[0] < hi, self[0] <= hi && lo <= self[1], self[1] > lo].map(|may| may && exist)
    }

    #[inline]
    fn truths(self) -> [bool; 2] {
        [self[0] == 0.0, self[1] == 1.0]
    }

    fn join(self, other: Self) -> Self {
        let parts = [self, other].map(|[lo, hi]| Bounds { lo, hi }).into_iter().filter(|part| !part.is_empty());
        let Bounds { lo, hi } = parts.fold(Bounds::NAN, Bounds::hull);
        // Of two zeros, a hull may have either.
        [lo + 0.0, hi + 0.0]
    }

    fn spoils(self) -> bool {
        false
    }

    fn bounds(self) -> Option<[f64; 2]> {
        Some(self)
    }
}

/// Balls, which must show that every step on the sample's one course is defined.
impl Enclosing for [f64; 3] {
    fn point(x: f64) -> Self {
        [x, 0.0, 0.0]
    }

    fn anything() -> Self {
        [f64::NAN; 3]
    }

    #[inline]
    fn signs(self, other: Self) -> [bool; 3] {
        let [ours, theirs] = [self, other].map(|parts| Ball::from_parts(parts.map(Scalar)));
        let difference = (ours + -theirs).checked().bracket().map(|end| end.0);
        difference.signs([0.0; 2])
    }

    #[inline]
    fn truths(self) -> [bool; 2] {
        [0.0, 1.0].map(|truth| self == Self::point(truth))
    }

    fn join(self, _: Self) -> Self {
        Self::anything()
    }

    #[inline]
    fn spoils(self) -> bool {
        self[2].is_nan()
    }

    fn bounds(self) -> Option<[f64; 2]> {
        None
    }
}

/// Which lanes control has reached.
type Reached = [bool; TILE];

/// A step's value in each lane.
#[derive(Clone, Copy, Debug)]
struct Values<const N: usize> {
    register: Register<N>,
    may_be_undefined: Reached,
}

impl<const N: usize> Values<N> {
    fn new(register: Register<N>) -> Self {
        Self { register, may_be_undefined: [false; TILE] }
    }

    fn filled(value: [f64; N]) -> Self {
        Self::new(value.map(|part| Tile([part; TILE])))
    }

    fn get(&self, lane: usize) -> [f64; N] {
        std::array::from_fn(|part| self.register[part].0[lane])
    }

    fn set(&mut self, lane: usize, value: [f64; N]) {
        self.register.iter_mut().zip(value).for_each(|(tile, part)| tile.0[lane] = part);
    }
}

fn lanes(reached: &Reached) -> impl Iterator<Item = usize> + '_ {
    (0..TILE).filter(|&lane| reached[lane])
}

/// A block, with a register for each step but the variables.
#[derive(Debug)]
struct Frame<const N: usize> {
    steps: Vec<Node<N>>,
    registers: Vec<Values<N>>,
    outputs: Vec<usize>,
    /// For each step, the variable that it is.
    variables: Vec<Option<usize>>,
}

#[derive(Debug)]
enum Node<const N: usize> {
    Given,
    Apply(Operator, [usize; 2]),
    Control(ControlKind, Vec<usize>, Vec<Frame<N>>),
}

/// What all blocks share while a tile runs.
struct FlowState<'a, const N: usize> {
    apply: &'a mut dyn FnMut(Operator, &mut Ports<N>),
    /// The lanes that are neither spoilt nor cut off.
    is_on: Reached,
    is_cut_off: Reached,
    rounds: [u32; TILE],
    tolerates_undefined: bool,
    operands: Box<[Values<N>; 2]>,
}

/// A program with control flow.
#[derive(Debug)]
pub(super) struct Flow<const N: usize> {
    body: Frame<N>,
    /// Whether a side of a comparison may be undefined.
    tolerates_undefined: bool,
    /// The lanes that the last run cut off.
    pub is_cut_off: Reached,
}

impl<const N: usize> Flow<N>
where
    [f64; N]: Enclosing,
{
    pub fn new(steps: Vec<Step<[f64; N]>>) -> Self {
        let bounds = |constant: &[f64; N]| constant.bounds().unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        let tolerates_undefined = <[f64; N]>::anything().bounds().is_some() && may_compare_undefined(&steps, &bounds);
        Self {
            body: Frame::new(Block { outputs: vec![steps.len() - 1], steps }),
            tolerates_undefined,
            is_cut_off: [false; TILE],
        }
    }

    /// A lane with a NaN input is not evaluated, and yields NaN.
    pub fn run<'a>(
        &mut self,
        input: impl Fn(usize) -> TilesRef<'a, N>,
        output: TilesMut<N>,
        apply: &mut dyn FnMut(Operator, &mut Ports<N>),
    ) {
        let count = self.body.variables.iter().flatten().max().map_or(0, |last| last + 1);
        let inputs =
            Vec::from_iter((0..count).map(|variable| Values::new(input(variable).map(|column| Tile(*column)))));
        let is_on = std::array::from_fn(|lane| !inputs.iter().any(|input| input.register[0].0[lane].is_nan()));
        let operands = Box::new([Values::filled([0.0; N]); 2]);
        let mut state = FlowState {
            apply,
            is_on,
            is_cut_off: [false; TILE],
            rounds: [0; TILE],
            tolerates_undefined: self.tolerates_undefined,
            operands,
        };
        let mut result = *self.body.run(&inputs, &is_on, &mut state).output(&inputs, 0);
        for lane in (0..TILE).filter(|&lane| !state.is_on[lane]) {
            result.set(lane, if state.is_cut_off[lane] { Enclosing::anything() } else { [f64::NAN; N] });
        }
        output.into_iter().zip(result.register).for_each(|(column, tile)| *column = tile.0);
        self.is_cut_off = state.is_cut_off;
    }
}

impl<const N: usize> Frame<N>
where
    [f64; N]: Enclosing,
{
    fn new(Block { steps, outputs }: Block<[f64; N]>) -> Self {
        let mut frame = Self { steps: Vec::new(), registers: Vec::new(), outputs, variables: Vec::new() };
        for step in steps {
            frame.variables.push(if let Step::Variable(variable) = step { Some(variable) } else { None });
            frame.registers.push(Values::filled(if let Step::Constant(value) = step { value } else { [0.0; N] }));
            frame.steps.push(match step {
                Step::Variable(_) | Step::Constant(_) => Node::Given,
                Step::Apply(operator, operands) => Node::Apply(operator, operands),
                Step::Control(control) => {
                    let Control { kind, arguments, blocks } = *control;
                    Node::Control(kind, arguments, blocks.into_iter().map(Self::new).collect())
                }
            });
        }
        frame
    }

    fn output<'a>(&'a self, arguments: &'a [Values<N>], number: usize) -> &'a Values<N> {
        let step = self.outputs[number];
        self.variables[step].map_or(&self.registers[step], |variable| &arguments[variable])
    }

    fn run(&mut self, arguments: &[Values<N>], reached: &Reached, state: &mut FlowState<N>) -> &Self {
        for (index, step) in self.steps.iter_mut().enumerate() {
            let live: Reached = std::array::from_fn(|lane| reached[lane] & state.is_on[lane]);
            if live == [false; TILE] {
                break;
            }
            let (earlier, rest) = self.registers.split_at_mut(index);
            let read =
                |step: usize| self.variables[step].map_or_else(|| &earlier[step], |variable| &arguments[variable]);
            let result = &mut rest[0];
            match step {
                Node::Given if self.variables[index].is_some() => continue,
                Node::Given => {}
                Node::Apply(operator, operands) => state.apply(*operator, operands.map(read), &live, result),
                Node::Control(ControlKind::Test(relation), operands, _) => {
                    test(relation.admits(), [read(operands[0]), read(operands[1])], &live, result);
                }
                Node::Control(kind, operands, blocks) => {
                    let arguments = Vec::from_iter(operands.iter().map(|&step| *read(step)));
                    let follow = if *kind == ControlKind::If { Self::branch } else { Self::repeat };
                    follow(blocks, arguments, &live, state, result);
                }
            }
            (0..TILE).for_each(|lane| state.is_on[lane] &= !(live[lane] & result.get(lane).spoils()));
        }
        self
    }

    fn branch(
        blocks: &mut [Self],
        arguments: Vec<Values<N>>,
        live: &Reached,
        state: &mut FlowState<N>,
        result: &mut Values<N>,
    ) {
        let mut outcome = JoinedValues::new(1);
        for (block, truth) in blocks.iter_mut().zip([1, 0]) {
            let reached = std::array::from_fn(|lane| live[lane] && arguments[0].get(lane).truths()[truth]);
            let value = block.run(&arguments, &reached, state).output(&arguments, 0);
            lanes(&reached).for_each(|lane| outcome.add(std::slice::from_ref(value), lane));
        }
        *result = outcome.values[0];
    }

    fn repeat(
        blocks: &mut [Self],
        mut arguments: Vec<Values<N>>,
        live: &Reached,
        state: &mut FlowState<N>,
        result: &mut Values<N>,
    ) {
        let [condition, update, body] = blocks else { unreachable!("a loop has three blocks") };
        let states = update.outputs.len();
        let (mut ends, mut next) = (JoinedValues::new(states), arguments[..states].to_vec());
        let (mut goes_on, mut doubts) = (*live, [0; TILE]);
        while goes_on != [false; TILE] {
            let truth = condition.run(&arguments, &goes_on, state).output(&arguments, 0);
            for lane in lanes(&{ goes_on }) {
                let [may_end, may_go_on] = truth.get(lane).truths();
                if may_end {
                    ends.add(&arguments[..states], lane);
                }
                goes_on[lane] = may_go_on && state.is_on[lane];
                state.rounds[lane] += u32::from(goes_on[lane]);
                doubts[lane] += u32::from(may_end);
                if goes_on[lane] && (state.rounds[lane] > MAX_ROUNDS || doubts[lane] > MAX_DOUBTFUL_ROUNDS) {
                    (goes_on[lane], state.is_on[lane], state.is_cut_off[lane]) = (false, false, true);
                }
            }
            let updated = update.run(&arguments, &goes_on, state);
            next.iter_mut().enumerate().for_each(|(state, next)| *next = *updated.output(&arguments, state));
            arguments[..states].copy_from_slice(&next);
        }
        arguments[..states].copy_from_slice(&ends.values);
        *result = *body.run(&arguments, &ends.is_known, state).output(&arguments, 0);
        (0..TILE).filter(|&lane| !ends.is_known[lane]).for_each(|lane| result.set(lane, [f64::NAN; N]));
    }
}

impl<const N: usize> FlowState<'_, N>
where
    [f64; N]: Enclosing,
{
    fn apply(&mut self, operator: Operator, operands: [&Values<N>; 2], live: &Reached, result: &mut Values<N>) {
        if !self.tolerates_undefined {
            return self.apply_where(operator, operands, live, result);
        }
        let membership = |lane| match operands.map(|operand| operand.get(lane).bounds()) {
            [Some(x), Some(y)] if x[0] <= x[1] && y[0] <= y[1] => operator.membership(x, y),
            _ => Membership::Outside,
        };
        let memberships: [Membership; TILE] = std::array::from_fn(membership);
        let is_asked = std::array::from_fn(|lane| live[lane] && memberships[lane] != Membership::Outside);
        self.apply_where(operator, operands, &is_asked, result);
        for lane in lanes(live) {
            let inherits = operands.iter().any(|operand| operand.may_be_undefined[lane]);
            result.may_be_undefined[lane] = inherits || memberships[lane] != Membership::Inside;
            if !is_asked[lane] {
                result.set(lane, [f64::NAN; N]);
            }
        }
    }

    fn apply_where(&mut self, operator: Operator, operands: [&Values<N>; 2], live: &Reached, result: &mut Values<N>) {
        let mut operands = operands.map(|operand| &operand.register);
        if *live != [true; TILE] {
            for (copy, operand) in self.operands.iter_mut().zip(operands) {
                for ((copy, operand), one) in copy.register.iter_mut().zip(operand).zip(<[f64; N]>::point(1.0)) {
                    copy.0 = std::array::from_fn(|lane| if live[lane] { operand.0[lane] } else { one });
                }
            }
            operands = self.operands.each_ref().map(|copy| &copy.register);
        }
        (self.apply)(operator, &mut Ports { operands: operands.map(source), target: target(&mut result.register) });
    }
}

fn test<const N: usize>(admits: [bool; 3], [x, y]: [&Values<N>; 2], live: &Reached, result: &mut Values<N>)
where
    [f64; N]: Enclosing,
{
    let [no, yes] = [0.0, 1.0].map(<[f64; N]>::point);
    for lane in lanes(live) {
        let signs = x.get(lane).signs(y.get(lane));
        let may_be = |truth| (0..3).any(|sign| signs[sign] && admits[sign] == truth);
        let may_be_undefined = x.may_be_undefined[lane] || y.may_be_undefined[lane];
        let value = match [may_be(false) || may_be_undefined, may_be(true)] {
            [true, true] => no.join(yes),
            [true, false] => no,
            [false, true] => yes,
            [false, false] => [f64::NAN; N],
        };
        result.set(lane, value);
    }
}

/// The join of the values with which lanes have come to one place; NaN for those that have not.
struct JoinedValues<const N: usize> {
    values: Vec<Values<N>>,
    is_known: Reached,
}

impl<const N: usize> JoinedValues<N>
where
    [f64; N]: Enclosing,
{
    fn new(count: usize) -> Self {
        Self { values: vec![Values::filled([f64::NAN; N]); count], is_known: [false; TILE] }
    }

    fn add(&mut self, values: &[Values<N>], lane: usize) {
        for (all, one) in self.values.iter_mut().zip(values) {
            all.set(lane, if self.is_known[lane] { all.get(lane).join(one.get(lane)) } else { one.get(lane) });
            all.may_be_undefined[lane] |= one.may_be_undefined[lane];
        }
        self.is_known[lane] = true;
    }
}

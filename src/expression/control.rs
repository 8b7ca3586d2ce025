//! Steps that compare, branch and loop. A truth value is the number 0 or 1.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Constant, Membership, Relation, Step, program::write_steps};

/// The most rounds of all loops together on one sample. After that it is cut off.
pub const MAX_ROUNDS: u32 = 10_000;
/// The most rounds of one loop that go on although intervals leave open whether it has ended.
pub const MAX_DOUBTFUL_ROUNDS: u32 = 16;

/// Steps that run only where control reaches them. Their variables are the arguments of their [`Control`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block<C = Constant> {
    /// The steps, in canonical order.
    pub steps: Vec<Step<C>>,
    /// Those whose values it yields.
    pub outputs: Vec<usize>,
}

/// A step whose course depends on its values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Control<C = Constant> {
    /// What it does.
    pub kind: ControlKind,
    /// The earlier steps that it reads.
    pub arguments: Vec<usize>,
    /// Its parts.
    pub blocks: Vec<Block<C>>,
}

/// What a [`Control`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ControlKind {
    /// Whether the first argument minus the second stands in this relation to zero. It has no blocks.
    Test(Relation),
    /// The first block if the first argument is true, and else the second.
    If,
    /// While the first block is true, the outputs of the second replace the first arguments. Then the third block.
    While,
}

impl<C> Step<C> {
    /// The same step with each constant as `represent` has it.
    pub fn with_constants<D>(&self, represent: &impl Fn(&C) -> D) -> Step<D> {
        match self {
            Self::Variable(variable) => Step::Variable(*variable),
            Self::Constant(constant) => Step::Constant(represent(constant)),
            Self::Apply(operator, operands) => Step::Apply(*operator, *operands),
            Self::Control(control) => {
                let block = |Block { steps, outputs }: &Block<C>| Block {
                    steps: steps.iter().map(|step| step.with_constants(represent)).collect(),
                    outputs: outputs.clone(),
                };
                let blocks = control.blocks.iter().map(block).collect();
                Step::Control(Box::new(Control { kind: control.kind, arguments: control.arguments.clone(), blocks }))
            }
        }
    }
}

/// Whether a side of some comparison in `steps` may be undefined. `bounds` encloses a constant.
///
/// Such a comparison is false, so in these steps an undefined value does not at once leave the whole without one.
pub fn may_compare_undefined<C>(steps: &[Step<C>], bounds: &impl Fn(&C) -> [f64; 2]) -> bool {
    let mut is_found = false;
    may_be_undefined(steps, &|_| false, bounds, &mut is_found);
    is_found
}

/// For each step, whether it may be undefined, given that of each variable. Sets `is_compared` if such a one is.
fn may_be_undefined<C>(
    steps: &[Step<C>],
    variable: &dyn Fn(usize) -> bool,
    bounds: &impl Fn(&C) -> [f64; 2],
    is_compared: &mut bool,
) -> Vec<bool> {
    let range = |step: usize| match &steps[step] {
        Step::Constant(constant) => bounds(constant),
        _ => [f64::NEG_INFINITY, f64::INFINITY],
    };
    let mut flags: Vec<bool> = Vec::new();
    for step in steps {
        let inherits = step.operands().iter().any(|&operand| flags[operand]);
        flags.push(match step {
            Step::Variable(index) => variable(*index),
            Step::Constant(_) => false,
            Step::Apply(operator, [a, b]) => {
                inherits || operator.membership(range(*a), range(*b)) != Membership::Inside
            }
            Step::Control(control) if let ControlKind::Test(_) = control.kind => {
                *is_compared |= inherits;
                false
            }
            Step::Control(control) => {
                let mut inside = |block: &Block<C>, states: usize| {
                    let variable = |index: usize| index < states || flags[control.arguments[index]];
                    let flags = may_be_undefined(&block.steps, &variable, bounds, is_compared);
                    block.outputs.iter().any(|&output| flags[output])
                };
                match &control.blocks[..] {
                    [condition, update, body] => {
                        // If one state may become undefined, all count as such in the other two blocks.
                        let states = if inside(update, 0) { update.outputs.len() } else { 0 };
                        let has_control = update.steps.iter().any(|step| matches!(step, Step::Control(_)));
                        inside(condition, states);
                        let result = inside(body, states);
                        // Looking into the update again would take exponential time in nested loops.
                        *is_compared |= states > 0 && has_control;
                        result
                    }
                    branches => branches.iter().fold(false, |any, block| inside(block, 0) | any),
                }
            }
        });
    }
    flags
}

impl Block {
    /// The variables that it reads.
    pub(super) fn variables(&self) -> impl Iterator<Item = usize> + '_ {
        self.steps.iter().filter_map(|step| if let Step::Variable(variable) = *step { Some(variable) } else { None })
    }

    /// Renumbers each variable to its position in `order`.
    pub(super) fn renumbered(mut self, order: &[usize]) -> Self {
        for step in &mut self.steps {
            if let Step::Variable(variable) = step {
                *variable = order.iter().position(|old| old == variable).expect("it has a place");
            }
        }
        self
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:?}", self.kind, self.arguments)?;
        for block in &self.blocks {
            f.write_str("{")?;
            write_steps(f, &block.steps)?;
            write!(f, " {:?}}}", block.outputs)?;
        }
        Ok(())
    }
}

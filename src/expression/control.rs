//! Steps that compare, branch and loop. A truth value is the number 0 or 1.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Constant, Relation, Step, program::write_steps};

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

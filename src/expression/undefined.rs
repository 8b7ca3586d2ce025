//! Which programs may compare a value that is undefined.

use super::{Block, ControlKind, Step};
use crate::operator::Membership;

/// Whether a side of some comparison in `steps` may be undefined. `bounds` encloses a constant.
///
/// Such a comparison is false, so in these steps an undefined value does not at once leave the
/// whole without one.
pub(crate) fn may_compare_undefined<C>(
    steps: &[Step<C>],
    bounds: &impl Fn(&C) -> [f64; 2],
) -> bool {
    let mut is_found = false;
    may_be_undefined(steps, &|_| false, bounds, &mut is_found);
    is_found
}

/// For each step, whether it may be undefined, given that of each variable. Sets `is_compared` if
/// such a one is.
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
            Step::Apply(operator, operands) => {
                let ranges = operands.map(range);
                inherits
                    || operator
                        .spec()
                        .domain
                        .membership(|operand| ranges[operand].each_ref())
                        != Membership::Inside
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
                        // If one state may become undefined, all count as such in the other two
                        // blocks.
                        let states = if inside(update, 0) {
                            update.outputs.len()
                        } else {
                            0
                        };
                        let has_control = update
                            .steps
                            .iter()
                            .any(|step| matches!(step, Step::Control(_)));
                        inside(condition, states);
                        let result = inside(body, states);
                        // Looking into the update again would take exponential time in nested
                        // loops.
                        *is_compared |= states > 0 && has_control;
                        result
                    }
                    branches => {
                        // No early exit: each branch may set `is_compared`.
                        let mut any_undefined = false;
                        for block in branches {
                            any_undefined |= inside(block, 0);
                        }
                        any_undefined
                    }
                }
            }
        });
    }
    flags
}

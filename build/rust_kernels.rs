//! Writes the kernels that the Rust libraries are compiled into.

use std::collections::{BTreeMap, BTreeSet};

use crate::expression::{Program, Step};

/// The source that `src/backends/rust.rs` includes.
pub(super) fn source(kernels: &BTreeMap<String, Program>) -> String {
    let formulas: String = kernels
        .values()
        .enumerate()
        .map(|(index, program)| formula(index, program))
        .collect();
    let entry = |(index, key)| format!("        ({key:?}, kernel::<A, Formula{index}>()),\n");
    let entries: String = kernels.keys().enumerate().map(entry).collect();
    format!(
        "{formulas}fn kernels<A: Adapter>() -> Vec<(&'static str, Option<Kernel>)> \
         {{\n    vec![\n{entries}    ]\n}}\n"
    )
}

fn formula(index: usize, program: &Program) -> String {
    let statements = program.steps().iter().enumerate().map(|(index, step)| {
        let value = match step {
            Step::Variable(variable) => format!("input({variable})"),
            Step::Constant(constant) => {
                let (lo, hi) = constant.enclosure();
                format!(
                    "A::make(f64::from_bits({:#x}), f64::from_bits({:#x}))",
                    lo.to_bits(),
                    hi.to_bits()
                )
            }
            Step::Apply(operator, operands) => {
                let operands =
                    Vec::from_iter(operands.iter().map(|step| format!("t{step}"))).join(", ");
                format!("A::apply::<{{ Operator::{operator:?} as usize }}>(&[{operands}])")
            }
            Step::Control(_) => unreachable!("only straight programs get kernels"),
        };
        format!("        let t{index} = {value};\n")
    });
    let operators: BTreeSet<String> = program
        .operators()
        .map(|operator| format!("Operator::{operator:?}, "))
        .collect();
    let operators = String::from_iter(operators);
    format!(
        "struct Formula{index};\nimpl Formula for Formula{index} {{\n    \
         const OPERATORS: &[Operator] = &[{operators}];\n    #[inline(always)]\n    \
         #[allow(unused_variables, clippy::let_and_return)]\n    \
         fn evaluate<A: Adapter>(input: impl Fn(usize) -> A::Interval) -> A::Interval {{\n{}        t{}\n    }}\n}}\n\n",
        statements.collect::<String>(),
        program.result(),
    )
}

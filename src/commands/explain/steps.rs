//! The steps of one sample, and the faults in them, as text.

use std::sync::LazyLock;

use console::style;
use indicatif::HumanCount;

use super::sample::{BackendExplanation, Sample};
use crate::{
    backends::Backend,
    commands::terminal::table,
    explain::{Cause, Reproducer, StepResult, Trace},
    expression::Operator,
    judge::Verdict,
    numeric::{Bounds, Hex},
    results::{at_options, explain_command},
    suite::{self, Entry},
};

impl Sample<'_> {
    /// A table of the real values, and one for each group of backends that agree on every step.
    pub(super) fn step_by_step(&self) -> Vec<String> {
        if self.references.is_empty() || self.steps.operations.is_empty() {
            return Vec::new();
        }
        let mut groups: Vec<(Vec<&str>, String)> = Vec::new();
        // With one operation, these tables would repeat the answers.
        for BackendExplanation { backend, trace, .. } in
            self.explanations.iter().filter(|_| self.steps.operations.len() > 1)
        {
            let Some(rows) = trace.as_ref().map(|trace| self.intervals(trace)) else { continue };
            match groups.iter_mut().find(|(_, theirs)| *theirs == rows) {
                Some((names, _)) => names.push(&backend.name),
                None => groups.push((vec![&backend.name], rows)),
            }
        }
        let groups = groups.iter().map(|(names, rows)| format!("{}\n{rows}", style(names.join(", ")).underlined()));
        [self.real_values()].into_iter().chain(groups).collect()
    }

    fn real_values(&self) -> String {
        let rows = self.steps.operations.iter().map(|operation| {
            let reference = self.references[operation.step];
            let unknown = || "unknown".into();
            let values = match reference.plain {
                Some(plain) => vec![
                    reference.nearest.map_or_else(unknown, |real| format!("{real:?}")),
                    format!("{plain:?}"),
                    reference.error_in_bits().map_or_else(unknown, |bits| format!("{bits:.1}")),
                ],
                None => vec![format!("{:?} to {:?}", reference.truth.outer.lo, reference.truth.outer.hi)],
            };
            [self.steps.names[operation.step].clone(), operation.text.clone()].into_iter().chain(values)
        });
        match Bounds::points(&self.inputs) {
            Some(_) => table(["step", "operation", "real value", "plain doubles", "bits of error"].as_slice(), rows),
            None => table(["step", "operation", "real values at some points"].as_slice(), rows),
        }
    }

    fn intervals(&self, trace: &Trace) -> String {
        let row = |(position, &StepResult { bounds, verdict }): (usize, &StepResult)| {
            let marks = [
                match verdict {
                    _ if trace.first_lost == Some(position) => {
                        Some(style("first to lose the real value").red().bold().to_string())
                    }
                    Verdict::Enclosed => None,
                    verdict => Some(verdict.to_string()),
                },
                trace
                    .widest
                    .filter(|widest| widest.0 == position)
                    .map(|(_, bits)| format!("adds the most width: {bits:.1} bits")),
            ];
            let marks = Vec::from_iter(marks.into_iter().flatten()).join("; ");
            [
                self.steps.name_of(position).into(),
                Hex(bounds.lo).to_string(),
                Hex(bounds.hi).to_string(),
                if bounds.is_empty() { "-".into() } else { HumanCount(bounds.ulps()).to_string() },
                if marks.is_empty() { marks } else { format!("<- {marks}") },
            ]
        };
        table(["step", "lower", "upper", "ulps", ""], trace.results.iter().enumerate().map(row))
    }

    /// A paragraph for each backend that has a fault here.
    pub(super) fn faults(&self) -> impl Iterator<Item = String> {
        self.explanations.iter().filter_map(|BackendExplanation { backend, answer, trace }| {
            let (name, trace) = (style(&backend.name).bold(), trace.as_ref()?);
            let fault = trace.fault(answer.as_ref()?);
            let cause = fault.and_then(|fault| match fault {
                Cause::FusedKernel => Some(
                    "holds the real value one operation at a time, and loses it only in the fused kernel. That points \
                     at the compiler: try other flags with `plugin build`."
                        .into(),
                ),
                Cause::Environment => Some(
                    "holds the real value if each operation starts afresh, but leaves the floating-point environment \
                     changed, which the next operation meets."
                        .into(),
                ),
                Cause::Circumstances => None,
                Cause::Operation if trace.reproducer.is_some() => None,
                Cause::Operation => Some(format!("loses the real value at {}.", self.steps.name_of(trace.first_lost?))),
            });
            let operation = trace.reproducer.as_ref().map(|(position, reproducer)| {
                let place = if self.steps.operations[*position].operator.is_some() { "" } else { "inside " };
                let remark = if fault == Some(Cause::Operation) { "" } else { ", though that does no harm here" };
                let step = self.steps.name_of(*position);
                format!("is wrong in one operation, {place}{step}{remark}:\n{}", report(reproducer, backend))
            });
            let sentences = [cause, operation].into_iter().flatten().map(|sentence| format!("{name} {sentence}"));
            sentences.reduce(|first, second| format!("{first}\n{second}"))
        })
    }
}

/// Lines for a bug report.
fn report(reproducer: &Reproducer, backend: &Backend) -> String {
    let Reproducer { operator, operands, result, tightest } = reproducer;
    let operands = match &operands[..] {
        [base, exponent] if *operator == Operator::Pown => format!("{base}, {}", exponent.lo),
        all => Vec::from_iter(all.iter().map(Bounds::to_string)).join(", "),
    };
    let replay = command(reproducer, backend).map(|command| format!("\n  {command}")).unwrap_or_default();
    format!("  {}({operands})\n  returns   {result}\n  must hold {tightest}{replay}", operator.name())
}

/// The command that shows it, if a built-in expression is that operation alone.
pub fn command(reproducer: &Reproducer, backend: &Backend) -> Option<String> {
    static BUILT_IN: LazyLock<Vec<Entry>> = LazyLock::new(|| suite::load(&[], &[]).unwrap_or_default());
    let (program, inputs) = reproducer.as_formula();
    let alone = BUILT_IN.iter().map(|entry| &entry.expression).find(|expression| expression.program == program)?;
    Some(explain_command(&alone.name, &[], at_options(alone, inputs), Some(backend.identity())))
}

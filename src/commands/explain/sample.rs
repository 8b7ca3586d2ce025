//! One sample, as text and as JSON.

use serde_json::{Map, Value, json};

use super::title;
use crate::{
    backends::Backend,
    commands::terminal::table,
    explain::{Answer, Dependence, Place, Reference, Steps, Trace},
    expression::{Expression, MAX_ROUNDS},
    numeric::{Bounds, Hex},
    oracle::Truth,
    results::counted,
};

/// All that is known of one sample.
pub struct Sample<'a> {
    pub expression: &'a Expression,
    pub inputs: Vec<Bounds>,
    pub truth: Truth,
    pub steps: Steps,
    /// One for each step; none if the steps have no real values.
    pub references: Vec<Reference>,
    pub explanations: Vec<BackendExplanation<'a>>,
}

/// What one backend made of it.
pub struct BackendExplanation<'a> {
    pub backend: &'a Backend,
    /// Nothing if it lacks an operator.
    pub answer: Option<Answer>,
    pub trace: Option<Trace>,
}

impl Sample<'_> {
    pub fn as_json(&self) -> String {
        let inputs = self.expression.variables.iter().zip(&self.inputs).map(|(name, &Bounds { lo, hi })| {
            (name.clone(), if lo == hi { json!(Hex(lo)) } else { json!([Hex(lo), Hex(hi)]) })
        });
        let steps = self.steps.operations.iter().filter_map(|operation| {
            let reference = self.references.get(operation.step)?;
            Some(json!({
                "name": self.steps.names[operation.step],
                "operation": operation.text,
                "tightest": [Hex(reference.truth.outer.lo), Hex(reference.truth.outer.hi)],
                "double": reference.plain.map(Hex),
                "error_bits": reference.error_in_bits(),
            }))
        });
        let answered =
            self.explanations.iter().filter_map(|one| Some((one.backend.name.clone(), self.explanation(one)?)));
        let unsupported = self.explanations.iter().filter(|one| one.answer.is_none()).map(|one| &one.backend.name);
        let object = json!({
            "expression": self.expression.name,
            "inputs": Map::from_iter(inputs),
            "tightest": [Hex(self.truth.outer.lo), Hex(self.truth.outer.hi)],
            "settled": self.truth.is_settled(),
            "steps": Vec::from_iter(steps),
            "backends": Map::from_iter(answered),
            "unsupported": Vec::from_iter(unsupported),
        });
        format!("{object:#}")
    }

    fn explanation(&self, BackendExplanation { backend, answer, trace }: &BackendExplanation) -> Option<Value> {
        let mut object = json!(answer.as_ref()?);
        if let Some(trace) = trace {
            let name = |position| self.steps.name_of(position);
            object["steps"] = json!(trace.results);
            object["first_lost"] = json!(trace.first_lost.map(name));
            object["most_width"] = json!(trace.widest.map(|(position, _)| name(position)));
            object["fault"] = json!(trace.fault(answer.as_ref()?));
            object["reproducer"] = json!(trace.reproducer.as_ref().map(|(position, reproducer)| {
                let mut object = json!(reproducer);
                object["step"] = json!(name(*position));
                object["operator"] = json!(reproducer.operator.name());
                object["command"] = json!(super::steps::command(reproducer, backend));
                object
            }));
        }
        Some(object)
    }

    pub fn as_text(&self) -> String {
        let inputs = self.expression.variables.iter().zip(&self.inputs).map(|(name, &input @ Bounds { lo, hi })| {
            let decimal = if lo == hi { format!("{lo:?}") } else { format!("{lo:?} to {hi:?}") };
            format!("\n  {name} = {} ({decimal})", input.as_input())
        });
        let heading = title(self.expression) + &String::from_iter(inputs);
        let parts = [heading, self.answers()].into_iter().chain(self.explanations.iter().filter_map(dependence));
        let parts = parts.chain(self.step_by_step()).chain(self.faults());
        Vec::from_iter(parts).join("\n\n")
    }

    fn answers(&self) -> String {
        let truth @ Truth { outer: Bounds { lo, hi }, .. } = self.truth;
        let is_point = Bounds::points(&self.inputs).is_some();
        let about = match is_point {
            _ if truth.is_cut_off() => format!("none: its loops are cut off after {MAX_ROUNDS} rounds"),
            _ if !truth.is_settled() => "as far as the oracle can tell".into(),
            true if !truth.outer.is_finite() => "beyond the largest double".into(),
            true => format!("about {lo:?}"),
            false => format!("about {lo:?} to {hi:?}"),
        };
        let title = if is_point { "real value" } else { "real values" };
        let real = [title.into(), Hex(lo).to_string(), Hex(hi).to_string(), about];
        let rows = self.explanations.iter().map(|BackendExplanation { backend, answer, .. }| {
            let bound = |bound: Option<Hex>| bound.map_or("-".into(), |bound| bound.to_string());
            match answer {
                Some(answer) => [backend.name.clone(), bound(answer.lo), bound(answer.hi), outcome(answer)],
                None => [backend.name.clone(), bound(None), bound(None), "unsupported".into()],
            }
        });
        table(["", "lower", "upper", ""], [real].into_iter().chain(rows))
    }
}

/// What a backend's answer depends on, if on anything but the sample.
fn dependence(BackendExplanation { backend, answer, .. }: &BackendExplanation) -> Option<String> {
    let Answer { depends_on: Some(dependence), alone: Some(alone), .. } = answer.as_ref()? else { return None };
    let call = |Place { row, begin, end }| {
        format!("it is row {row}, in a call of {} from row {begin}", counted((end - begin) as u64, "row"))
    };
    let cause = match *dependence {
        Dependence::Place(place) => format!("its place in the batch: {}", call(place)),
        Dependence::OtherSamples(place) => format!("the other samples in the batch: {}", call(place)),
        Dependence::EarlierCalls => "earlier calls".into(),
    };
    let bounds = alone.lo.zip(alone.hi).map(|(lo, hi)| format!("[{lo}, {hi}], ")).unwrap_or_default();
    Some(format!(
        "What {} does with this sample depends on {cause}.\nIn a first call of one row, as in the steps below, it is {bounds}{}.",
        backend.name,
        outcome(alone)
    ))
}

fn outcome(answer: &Answer) -> String {
    let details = [
        answer.ulps.map(|ulps| format!(", {} wide", counted(ulps, "ulp"))),
        answer.ulps_missed.map(|ulps| format!(" by {}", counted(ulps, "ulp"))),
        answer.cause.as_ref().map(|cause| format!(": {cause}")),
        answer.changed_environment.then(|| "; left the floating-point environment changed".into()),
    ];
    format!("{}{}", answer.verdict, String::from_iter(details.into_iter().flatten()))
}

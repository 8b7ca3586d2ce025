//! One sample, as text.

use super::{
    sample::{BackendExplanation, Sample},
    title,
};
use crate::{
    commands::terminal::table,
    explain::{Answer, Dependence, Place},
    expression::MAX_ROUNDS,
    numeric::{Bounds, Hex},
    oracle::Truth,
    results::counted,
};

impl Sample<'_> {
    pub(super) fn as_text(&self) -> String {
        let mut heading = title(self.expression);
        for (name, &input @ Bounds { lo, hi }) in self.expression.variables.iter().zip(&self.inputs)
        {
            let decimal = if lo == hi {
                format!("{lo:?}")
            } else {
                format!("{lo:?} to {hi:?}")
            };
            heading += &format!("\n  {name} = {} ({decimal})", input.as_input());
        }
        let mut parts = vec![heading, self.answers()];
        parts.extend(self.explanations.iter().filter_map(dependence));
        parts.extend(self.step_by_step());
        parts.extend(
            self.explanations
                .iter()
                .filter_map(|explanation| self.fault(explanation)),
        );
        parts.join("\n\n")
    }

    fn answers(&self) -> String {
        let truth @ Truth {
            outer: Bounds { lo, hi },
            ..
        } = self.truth;
        let is_point = Bounds::points(&self.inputs).is_some();
        let about = if truth.is_cut_off() {
            format!("none: its loops are cut off after {MAX_ROUNDS} rounds")
        } else if !truth.is_settled() {
            "as far as the oracle can tell".into()
        } else if !is_point {
            format!("about {lo:?} to {hi:?}")
        } else if truth.outer.is_finite() {
            format!("about {lo:?}")
        } else {
            "beyond the largest double".into()
        };
        let title = if is_point {
            "real value"
        } else {
            "real values"
        };
        let real = [
            title.into(),
            Hex(lo).to_string(),
            Hex(hi).to_string(),
            about,
        ];
        let rows = self.explanations.iter().map(
            |BackendExplanation {
                 backend, answer, ..
             }| {
                let bound =
                    |bound: Option<Hex>| bound.map_or("-".into(), |bound| bound.to_string());
                match answer {
                    Some(answer) => [
                        backend.name.clone(),
                        bound(answer.lo),
                        bound(answer.hi),
                        outcome(answer),
                    ],
                    None => [
                        backend.name.clone(),
                        bound(None),
                        bound(None),
                        "unsupported".into(),
                    ],
                }
            },
        );
        table(["", "lower", "upper", ""], [real].into_iter().chain(rows))
    }
}

/// What a backend's answer depends on, if on anything but the sample.
fn dependence(
    BackendExplanation {
        backend, answer, ..
    }: &BackendExplanation,
) -> Option<String> {
    let Answer {
        depends_on: Some(dependence),
        alone: Some(alone),
        ..
    } = answer.as_ref()?
    else {
        return None;
    };
    let call = |Place { row, begin, end }| {
        format!(
            "it is row {row}, in a call of {} from row {begin}",
            counted((end - begin) as u64, "row")
        )
    };
    let cause = match *dependence {
        Dependence::Place(place) => format!("its place in the batch: {}", call(place)),
        Dependence::OtherSamples(place) => {
            format!("the other samples in the batch: {}", call(place))
        }
        Dependence::EarlierCalls => "earlier calls".into(),
    };
    let bounds = alone
        .lo
        .zip(alone.hi)
        .map(|(lo, hi)| format!("[{lo}, {hi}], "))
        .unwrap_or_default();
    Some(format!(
        "What {} does with this sample depends on {cause}.\nIn a first call of one row, as in \
         the steps below, it is {bounds}{}.",
        backend.name,
        outcome(alone)
    ))
}

fn outcome(answer: &Answer) -> String {
    let details = [
        answer
            .ulps
            .map(|ulps| format!(", {} wide", counted(ulps, "ulp"))),
        answer
            .ulps_missed
            .map(|ulps| format!(" by {}", counted(ulps, "ulp"))),
        answer.cause.as_ref().map(|cause| format!(": {cause}")),
        answer
            .changed_environment
            .then(|| "; left the floating-point environment changed".into()),
    ];
    format!(
        "{}{}",
        answer.verdict,
        String::from_iter(details.into_iter().flatten())
    )
}

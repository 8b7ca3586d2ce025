//! What there is to say about a backend beyond its row of the summary.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::Serialize;

use super::{Counts, Results, Standing, ViolationRow};
use crate::judge::Verdict;

/// A sentence about a backend.
#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    /// The sentence, without a subject or a full stop.
    pub text: String,
    /// The command that shows an example.
    pub replay: Option<String>,
}

/// A count with its noun, as in "1 sample" and "1,000 samples".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// A measurement, to about three digits or to the unit.
pub fn figure(value: f64) -> String {
    match value {
        ..10.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        ..1e6 => indicatif::HumanCount(value.round() as u64).to_string(),
        _ => format!("{value:.1e}"),
    }
}

impl Results {
    /// Its faults, each with an example, and whatever else bears on its standing.
    pub fn remarks(&self, standing: &Standing) -> Vec<Remark> {
        let (name, manifest, total) = (&standing.backend, &self.manifest, standing.total);
        let witnesses = |verdicts: &'static [Verdict]| {
            self.violations.iter().filter(move |row| row.backend == *name && verdicts.contains(&row.verdict))
        };
        let mut remarks = Vec::new();
        let mut add = |text, example: Option<&ViolationRow>| {
            remarks.push(Remark { text, replay: example.map(|row| row.replay.clone()) })
        };
        // The expression with the fewest inputs makes the plainest example.
        let wrong = || witnesses(&[Verdict::Missed, Verdict::Empty]);
        if let example @ Some(_) = wrong().min_by_key(|row| (row.inputs, row.point.split(' ').count())) {
            let share = |kind| {
                let rows = self.correctness.iter().filter(|row| row.backend == *name && row.inputs == kind);
                format!("{} {kind}", indicatif::HumanCount(rows.collect::<Counts>().wrong))
            };
            let shares = Vec::from_iter(BTreeSet::from_iter(wrong().map(|row| row.inputs)).into_iter().map(share));
            add(format!("{} missed or empty ({})", counted(total.wrong, "sample"), shares.join(", ")), example);
        }
        if let example @ Some(_) = witnesses(&[Verdict::Failed]).min_by_key(|row| Reverse(row.count)) {
            let causes: BTreeSet<&str> = witnesses(&[Verdict::Failed]).filter_map(|row| row.cause.as_deref()).collect();
            add(format!("{} failed ({})", counted(total.failed, "sample"), Vec::from_iter(causes).join(", ")), example);
        }
        if let example @ Some(_) = witnesses(&[Verdict::Undecided]).next() {
            let is_cut_off = |row: &&ViolationRow| row.cause.is_some() && row.witness == "first";
            let cut_off: u64 = witnesses(&[Verdict::Undecided]).filter(is_cut_off).map(|row| row.count).sum();
            let share = if cut_off > 0 {
                format!(", on {} as a loop was cut off", indicatif::HumanCount(cut_off))
            } else {
                String::new()
            };
            add(format!("{} undecided{share}", counted(total.undecided, "sample")), example);
        }
        if let Some((first, reason)) =
            manifest.expressions.iter().find_map(|record| Some((&record.name, record.given_up.get(name)?)))
        {
            add(
                format!("given up on {}; on `{first}`, {reason}", counted(standing.given_up as u64, "expression")),
                None,
            );
        }
        let changes: u64 = manifest.expressions.iter().filter_map(|record| record.environment_changes.get(name)).sum();
        if changes > 0 {
            add(format!("left the floating-point environment changed {}", counted(changes, "time")), None);
        }
        let unsupported = (manifest.expressions.len() as u64).saturating_sub(total.expressions);
        if unsupported > 0 {
            add(format!("{} unsupported, for lack of an operator", counted(unsupported, "expression")), None);
        }
        manifest
            .backend(name)
            .iter()
            .flat_map(|record| &record.warnings)
            .for_each(|warning| add(warning.clone(), None));
        remarks
    }
}

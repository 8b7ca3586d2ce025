//! What there is to say about a backend beyond its row of the summary.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::Serialize;

use super::{Counts, Results, SummaryRow, ViolationRow};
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
    pub fn remarks(&self, standing: &SummaryRow) -> Vec<Remark> {
        let (name, manifest, total) = (&standing.backend, &self.manifest, standing.total);
        let witnesses = |verdicts: &'static [Verdict]| {
            self.violations.iter().filter(move |row| row.backend == *name && verdicts.contains(&row.verdict))
        };
        let mut remarks = Vec::new();
        let mut add = |text, replay: Option<&String>| remarks.push(Remark { text, replay: replay.cloned() });
        // The expression with the fewest inputs makes the plainest example.
        let wrong = || witnesses(&[Verdict::Missed, Verdict::Empty]);
        if let Some(example) = wrong().min_by_key(|row| (row.inputs, row.point.split(' ').count())) {
            let share = |kind| {
                let rows = self.correctness.iter().filter(|row| row.backend == *name && row.inputs == kind);
                format!("{} {kind}", indicatif::HumanCount(rows.collect::<Counts>().wrong))
            };
            let shares = Vec::from_iter(BTreeSet::from_iter(wrong().map(|row| row.inputs)).into_iter().map(share));
            add(
                format!("{} missed or empty ({})", counted(total.wrong, "sample"), shares.join(", ")),
                Some(&example.replay),
            );
        }
        if let Some(example) = witnesses(&[Verdict::Failed]).min_by_key(|row| (!row.is_breakdown(), Reverse(row.count)))
        {
            let causes: BTreeSet<&str> = witnesses(&[Verdict::Failed]).filter_map(|row| row.cause.as_deref()).collect();
            add(
                format!("{} failed ({})", counted(total.failed, "sample"), Vec::from_iter(causes).join(", ")),
                Some(&example.replay),
            );
        }
        let refusals =
            Vec::from_iter(manifest.expressions.iter().filter_map(|record| record.ordinary_refusals.get(name)));
        if let Some(&example) = refusals.first() {
            add(
                format!("refuses ordinary operations in {}", counted(refusals.len() as u64, "expression")),
                Some(example),
            );
        }
        let all_faults = witnesses(&[Verdict::Missed, Verdict::Empty, Verdict::Failed]);
        let timed = Vec::from_iter(all_faults.filter(|row| row.witness == ViolationRow::TIMED));
        if let Some(example) = timed.first() {
            let what =
                BTreeSet::from_iter(timed.iter().map(|row| row.cause.clone().unwrap_or(row.verdict.to_string())));
            let expressions = BTreeSet::from_iter(timed.iter().map(|row| &row.expression)).len() as u64;
            let (expressions, what) = (counted(expressions, "expression"), Vec::from_iter(what).join(", "));
            add(format!("went wrong while it was timed, on {expressions} ({what})"), Some(&example.replay));
        }
        if let Some(example) = witnesses(&[Verdict::Undecided]).next() {
            let is_cut_off = |row: &&ViolationRow| row.cause.is_some() && row.witness == "first";
            let cut_off: u64 = witnesses(&[Verdict::Undecided]).filter(is_cut_off).map(|row| row.count).sum();
            let share = if cut_off > 0 {
                format!(", on {} as a loop was cut off", indicatif::HumanCount(cut_off))
            } else {
                String::new()
            };
            add(format!("{} undecided{share}", counted(total.undecided, "sample")), Some(&example.replay));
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
        let limit = manifest.backend(name).and_then(|record| record.sample_limit);
        if let Some(limit) = limit.filter(|&limit| self.inputs.iter().any(|row| row.samples > limit)) {
            let (limit, all) = (indicatif::HumanCount(limit), indicatif::HumanCount(manifest.settings.samples));
            add(
                format!(
                    "is slow, so it had only the first {limit} of {all} samples; an explicit --samples holds for all"
                ),
                None,
            );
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

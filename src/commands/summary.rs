//! What `run` prints: a table like the paper's Figure 1, and what lies behind it.

use std::{cmp::Reverse, collections::BTreeSet};

use console::style;
use indicatif::HumanCount;

use super::terminal::{counted, table};
use crate::{
    judge::Verdict,
    results::{Counts, Ranked, Results, Standing, ViolationRow},
};

pub fn render(results: &Results) -> String {
    let (manifest, standings) = (&results.manifest, results.standings());
    let heading = format!(
        "{} x {} on {}-{} ({}, {})",
        counted(manifest.expressions.len() as u64, "expression"),
        counted(manifest.settings.samples, "sample"),
        manifest.platform.os,
        manifest.platform.architecture,
        manifest.platform.cpu,
        manifest.platform.libm,
    );
    let header =
        ["backend", "arithmetic", "transcendental", "composite", "failed", "ulps arith.", "ulps transc.", "ns"];
    let legend = "ok n, WRONG k/n: of n expressions, k have a missed or empty result. ulps: geometric mean of median widths.\n\
                  ns: mean time of one evaluation. #: rank, with ! if the backend is not correct.";
    let mut parts = vec![heading, table(header, standings.iter().map(row)), style(legend).dim().to_string()];

    let mut remarks: Vec<String> = standings.iter().flat_map(|standing| remarks(results, standing)).collect();
    let absent: Vec<&str> =
        manifest.backends.iter().filter(|backend| !backend.available).map(|backend| &*backend.name).collect();
    if !absent.is_empty() {
        remarks.push(format!("Not available (`intervalbench list backends` says why): {}", absent.join(", ")));
    }
    parts.extend((!remarks.is_empty()).then(|| remarks.join("\n")));
    parts.join("\n\n") + "\n"
}

fn row(standing: &Standing) -> [String; 8] {
    let [arithmetic, transcendental, composite] = standing.classes.map(correctness);
    let mark = if standing.total.wrong > 0 { "!" } else { "" };
    let ranked = |figure: Option<Ranked>| {
        figure.map_or("-".into(), |Ranked { value, rank }| {
            format!("#{rank}{mark} {value:.*}", usize::from(value < 100.0))
        })
    };
    let ([rational, other], failed) = (standing.widths.map(ranked), HumanCount(standing.total.failed).to_string());
    [standing.backend.clone(), arithmetic, transcendental, composite, failed, rational, other, ranked(standing.speed)]
}

fn correctness(counts: Counts) -> String {
    match counts {
        Counts { expressions: 0, .. } => "-".into(),
        Counts { wrong: 0, enclosed: 0, .. } => style("no result").yellow().to_string(),
        Counts { wrong: 0, expressions, .. } => style(format!("ok {expressions}")).green().to_string(),
        Counts { wrong_expressions, expressions, .. } => {
            style(format!("WRONG {wrong_expressions}/{expressions}")).red().bold().to_string()
        }
    }
}

fn remarks(results: &Results, standing: &Standing) -> Vec<String> {
    let (name, manifest, total) = (&standing.backend, &results.manifest, standing.total);
    let witnesses = |verdicts: &'static [Verdict]| {
        results.violations.iter().filter(move |row| row.backend == *name && verdicts.contains(&row.verdict))
    };
    let example = |witness: Option<&ViolationRow>| {
        witness.map(|row| format!(". One of them:\n    {}", row.replay)).unwrap_or_default()
    };
    let mut remarks = Vec::new();
    if total.wrong > 0 {
        // The expression with the fewest inputs makes the plainest example.
        let plainest = witnesses(&[Verdict::Missed, Verdict::Empty]).min_by_key(|row| row.point.split(' ').count());
        remarks.push(format!("{} missed or empty{}", counted(total.wrong, "sample"), example(plainest)));
    }
    if witnesses(&[Verdict::Failed]).next().is_some() {
        let causes: BTreeSet<&str> = witnesses(&[Verdict::Failed]).filter_map(|row| row.cause.as_deref()).collect();
        let commonest = witnesses(&[Verdict::Failed]).min_by_key(|row| Reverse(row.count));
        remarks.push(format!(
            "{} failed ({}){}",
            counted(total.failed, "sample"),
            Vec::from_iter(causes).join(", "),
            example(commonest)
        ));
    }
    if total.undecided > 0 {
        let first = witnesses(&[Verdict::Undecided]).next();
        remarks.push(format!("{} undecided{}", counted(total.undecided, "sample"), example(first)));
    }
    if let Some((first, reason)) =
        manifest.expressions.iter().find_map(|record| Some((&record.name, record.given_up.get(name)?)))
    {
        remarks
            .push(format!("given up on {}; on `{first}`, {reason}", counted(standing.given_up as u64, "expression")));
    }
    let changes: u64 = manifest.expressions.iter().filter_map(|record| record.environment_changes.get(name)).sum();
    if changes > 0 {
        remarks.push(format!("left the floating-point environment changed {}", counted(changes, "time")));
    }
    let unsupported = manifest.expressions.len() as u64 - total.expressions;
    if unsupported > 0 {
        remarks.push(format!("{} unsupported, for lack of an operator", counted(unsupported, "expression")));
    }
    remarks.extend(
        manifest.backends.iter().filter(|record| record.name == *name).flat_map(|record| record.warnings.clone()),
    );
    remarks.into_iter().map(|remark| format!("{}: {remark}", style(name).bold())).collect()
}

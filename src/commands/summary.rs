//! What `run` prints: a table like the paper's Figure 1, and what lies behind it.

use console::style;
use indicatif::HumanCount;

use super::terminal::table;
use crate::results::{Counts, Platform, Ranked, Remark, Results, Section, SummaryRow, counted, figure};

pub fn render(results: &Results) -> String {
    let (manifest, standings) = (&results.manifest, results.standings());
    let Platform { os, architecture, cpu, libm, .. } = &manifest.platform;
    let sections = results.sections();
    let mut parts = vec![format!("{os}-{architecture} ({cpu}, {libm})")];
    parts.extend(sections.iter().map(|one| section(results, one)));
    parts.push(style(legend(results, &standings)).dim().to_string());

    let name = |SummaryRow { backend, breaks_down, .. }: &SummaryRow| {
        if *breaks_down { format!("{backend} (but it fails on ordinary inputs)") } else { backend.clone() }
    };
    let correct = Vec::from_iter(standings.iter().filter(|standing| standing.passes()).map(name));
    if sections.len() > 1 {
        let names = if correct.is_empty() { "none".into() } else { correct.join(", ") };
        parts.push(format!("{} {names}", style("No wrong result on any inputs:").bold()));
    }
    let mut remarks: Vec<String> = standings
        .iter()
        .flat_map(|standing| results.remarks(standing).into_iter().map(|found| remark(&standing.backend, found)))
        .collect();
    let absent: Vec<&str> =
        manifest.backends.iter().filter(|backend| !backend.available).map(|backend| &*backend.name).collect();
    if !absent.is_empty() {
        remarks.push(format!("Not available (`intervalbench list backends` says why): {}", absent.join(", ")));
    }
    parts.extend((!remarks.is_empty()).then(|| remarks.join("\n")));
    parts.join("\n\n") + "\n"
}

fn section(results: &Results, Section { title, expressions, samples, standings, .. }: &Section) -> String {
    let is_limited = |backend| results.manifest.backend(backend).is_some_and(|record| record.sample_limit.is_some());
    let limit = if samples[0] < samples[1] { "up to " } else { "" };
    let size = format!("{} x {limit}{}", counted(*expressions as u64, "expression"), counted(samples[1], "sample"));
    let header =
        ["backend", "arithmetic", "transcendental", "composite", "failed", "ulps arith.", "ulps transc.", "ns"];
    let limited = standings
        .iter()
        .filter(|standing| (1..samples[1]).contains(&standing.samples) && is_limited(&standing.backend));
    let limited =
        limited.map(|standing| format!("; {} has the first {}", standing.backend, HumanCount(standing.samples)));
    let size = size + &String::from_iter(limited);
    format!("{}: {size}\n{}", style(title).bold().underlined(), table(header, standings.iter().map(row)))
}

fn legend(results: &Results, standings: &[SummaryRow]) -> String {
    let mut lines = vec![
        "ok n, WRONG k/n: of n expressions, k have a missed or empty result. #: rank, with ! if the backend is not correct.".into(),
        "ulps: geometric mean of median widths, less all but one ulp of a known range. ns: mean time of one evaluation.".into(),
    ];
    let is_batched = |standing: &&SummaryRow| {
        standing.speed.is_some() && results.manifest.backend(&standing.backend).is_some_and(|record| record.batched)
    };
    let batched = Vec::from_iter(standings.iter().filter(is_batched).map(|standing| &*standing.backend));
    if !batched.is_empty() {
        lines.push(format!(
            "Timed on batches, in SIMD: {}. `--timing single` has one evaluation in each call.",
            batched.join(", ")
        ));
    }
    lines.join("\n")
}

fn row(standing: &SummaryRow) -> [String; 8] {
    let [arithmetic, transcendental, composite] = standing.classes.map(correctness);
    let mark = if standing.total.wrong > 0 { "!" } else { "" };
    let ranked = |ranked: Option<Ranked>| {
        ranked.map_or("-".into(), |Ranked { value, rank }| format!("#{rank}{mark} {}", figure(value)))
    };
    let ([rational, other], failed) = (standing.widths.map(ranked), HumanCount(standing.total.failed).to_string());
    [standing.backend.clone(), arithmetic, transcendental, composite, failed, rational, other, ranked(standing.speed)]
}

fn correctness(counts: Counts) -> String {
    match counts {
        Counts { expressions: 0, .. } => "-".into(),
        Counts { wrong: 0, enclosed: 0, .. } => style("no result").yellow().to_string(),
        Counts { wrong: 0, expressions, blank_expressions: blank @ 1.., .. } => {
            style(format!("ok {}, {blank} blank", expressions - blank)).yellow().to_string()
        }
        Counts { wrong: 0, expressions, .. } => style(format!("ok {expressions}")).green().to_string(),
        Counts { wrong_expressions, expressions, .. } => {
            style(format!("WRONG {wrong_expressions}/{expressions}")).red().bold().to_string()
        }
    }
}

fn remark(backend: &str, Remark { text, replay }: Remark) -> String {
    let example = replay.map(|command| format!(". One of them:\n    {command}")).unwrap_or_default();
    format!("{}: {text}{example}", style(backend).bold())
}

//! What `run` prints: a table like the paper's Figure 1, and what lies behind it.

use console::style;
use indicatif::HumanCount;

use super::terminal::table;
use crate::results::{Counts, Ranked, Remark, Results, Standing, counted, figure};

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

fn row(standing: &Standing) -> [String; 8] {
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

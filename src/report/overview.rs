//! The answer, and the paper's Figure 1 over all platforms.

use serde::Serialize;

use crate::{
    compare::{Agreement, Comparison, backend_names},
    results::{Ranked, Results, Standing},
};

/// A run with its summary.
pub struct Platform<'a> {
    pub run: &'a Results,
    pub standings: Vec<Standing>,
}

impl Platform<'_> {
    pub fn standing(&self, backend: &str) -> Option<&Standing> {
        self.standings.iter().find(|standing| standing.backend == backend)
    }

    pub fn is_wrong(&self, backend: &str) -> bool {
        self.standing(backend).is_some_and(|standing| standing.total.wrong > 0)
    }
}

#[derive(Debug, Serialize)]
pub struct Overview<'a> {
    rows: Vec<Row<'a>>,
    /// The platforms that the ranks of width and of speed come from.
    widths_from: &'a str,
    speed_from: Option<&'a str>,
    /// The correct backends that rank best: in width on rational expressions and on the others, and in speed.
    narrowest: [Vec<&'a str>; 2],
    fastest: Vec<&'a str>,
    /// The backends whose speed is that of batches.
    batched: Vec<&'a str>,
}

#[derive(Debug, Serialize)]
struct Row<'a> {
    backend: &'a str,
    /// The platforms on which it is not correct.
    wrong_on: Vec<&'a str>,
    /// The platforms on which it ran.
    runs: usize,
    /// Whether it passes wherever it ran.
    passes: bool,
    /// For each class: the most expressions that it got wrong on one platform, and the most that it ran. Nothing if it
    /// never gave a result.
    classes: [Option<[u64; 2]>; 3],
    /// The most on one platform.
    failed: u64,
    undecided: u64,
    widths: [Option<Ranked>; 2],
    speed: Option<Ranked>,
    identical: Option<bool>,
    /// The platforms whose program had it.
    available: usize,
    agreements: Vec<String>,
}

impl<'a> Overview<'a> {
    pub fn new(runs: &'a [Results], platforms: &'a [Platform], comparison: Option<&Comparison>) -> Self {
        let fullest = |candidates: Vec<&'a Platform>| {
            candidates.into_iter().rev().max_by_key(|platform| platform.run.correctness.len())
        };
        let for_widths = fullest(platforms.iter().collect()).expect("there is a run");
        let for_speed = fullest(
            platforms
                .iter()
                .filter(|platform| platform.standings.iter().any(|standing| standing.speed.is_some()))
                .collect(),
        );
        let row = |backend: &'a str| {
            let standings: Vec<&Standing> =
                platforms.iter().filter_map(|platform| platform.standing(backend)).collect();
            let compared = comparison.and_then(|comparison| comparison.backends.iter().find(|row| row.name == backend));
            Row {
                backend,
                wrong_on: platforms
                    .iter()
                    .filter(|platform| platform.is_wrong(backend))
                    .map(|platform| &*platform.run.name)
                    .collect(),
                runs: standings.len(),
                passes: standings.iter().all(|standing| standing.passes()),
                classes: std::array::from_fn(|class| {
                    let answered = standings
                        .iter()
                        .map(|standing| standing.classes[class])
                        .filter(|counts| counts.enclosed + counts.wrong > 0);
                    answered
                        .map(|counts| [counts.wrong_expressions, counts.expressions - counts.blank_expressions])
                        .max()
                }),
                failed: standings.iter().map(|standing| standing.total.failed).max().unwrap_or(0),
                undecided: standings.iter().map(|standing| standing.total.undecided).max().unwrap_or(0),
                widths: for_widths.standing(backend).map_or([None; 2], |standing| standing.widths),
                speed: for_speed.and_then(|platform| platform.standing(backend)?.speed),
                identical: compared.and_then(|row| row.identical),
                available: runs
                    .iter()
                    .filter(|run| run.manifest.backend(backend).is_some_and(|record| record.available))
                    .count(),
                agreements: compared.iter().flat_map(|row| &row.platforms).map(Agreement::to_string).collect(),
            }
        };
        let rows: Vec<Row> = backend_names(runs).into_iter().map(row).collect();
        let best = |rank: &dyn Fn(&Row) -> Option<usize>| {
            let least = rows.iter().filter(|row| row.passes).filter_map(rank).min();
            rows.iter()
                .filter(|row| row.passes && least.is_some() && rank(row) == least)
                .map(|row| row.backend)
                .collect()
        };
        Self {
            widths_from: &for_widths.run.name,
            speed_from: for_speed.map(|platform| &*platform.run.name),
            narrowest: [0, 1].map(|kind| best(&|row| Some(row.widths[kind]?.rank))),
            fastest: best(&|row| Some(row.speed?.rank)),
            batched: for_speed
                .iter()
                .flat_map(|platform| &platform.run.manifest.backends)
                .filter(|record| record.selected && record.batched)
                .map(|record| &*record.name)
                .collect(),
            rows,
        }
    }
}

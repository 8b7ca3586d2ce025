//! `intervalbench compare`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::{
    Ending,
    document::{self, Block},
    print,
    terminal::note,
};
use crate::{
    compare::{Agreement, Comparison, Difference, Pair, TimingRatio, WorkloadComparison},
    results::{Contents, counted},
};

/// Show what differs between saved runs: bits, verdicts, widths, timings and set-ups
#[derive(Debug, Args)]
#[command(
    after_help = "Exit status: 0 if the backends give the same bits, 1 if not, 2 if the runs cannot be compared.

Examples:
  intervalbench compare results/linux-x86_64 results/macos-aarch64
  intervalbench compare results/*/ --backend boost --format markdown
  intervalbench compare results/before results/after --backend mine --max-slowdown 1.2"
)]
pub(super) struct Compare {
    /// Two or more folders that `run`, `ccd` or `octagon` wrote
    #[arg(value_name = "DIR", num_args = 2.., required = true)]
    folders: Vec<PathBuf>,

    /// Only this backend. Repeatable [default: all]
    #[arg(long = "backend", value_name = "NAME", value_delimiter = ',')]
    backends: Vec<String>,

    /// How to print the comparison
    #[arg(long, default_value = "text")]
    format: Format,

    /// Also exit 1 if a backend takes more than this many times as long as in the first run, and
    /// that is beyond noise
    #[arg(long, value_name = "RATIO", value_parser = parse_ratio)]
    max_slowdown: Option<f64>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|ratio| (1.0..f64::INFINITY).contains(ratio))
        .ok_or("expected a ratio of 1 or more, such as 1.2")
}

impl Compare {
    pub(super) fn execute(self) -> Result<Ending> {
        let wants_all = self
            .backends
            .iter()
            .any(|name| name.eq_ignore_ascii_case("all"));
        let chosen = if wants_all { &[] } else { &self.backends[..] };
        let mut folders = Contents::load_all(&self.folders)?;
        let comparison = Comparison::of(&Contents::take_runs(&mut folders), &folders, chosen)?;
        if self.max_slowdown.is_some() {
            check_has_timings(&comparison)?;
        }
        print(match self.format {
            Format::Text => document::as_text(&blocks(&comparison)),
            Format::Markdown => document::as_markdown(&blocks(&comparison)),
            Format::Json => serde_json::to_string_pretty(&comparison)?,
        })?;
        let is_too_slow = self
            .max_slowdown
            .is_some_and(|limit| note_slowdowns(&comparison, limit));
        Ok(if is_too_slow || !comparison.identical {
            Ending::Finding
        } else {
            Ending::Done
        })
    }
}

fn timings_against_first(comparison: &Comparison) -> impl Iterator<Item = &TimingRatio> {
    comparison
        .timings
        .iter()
        .filter(|timing| timing.platforms[0] == comparison.platforms[0])
}

/// Fails unless `--max-slowdown` can be applied to each backend that is compared.
fn check_has_timings(comparison: &Comparison) -> Result<()> {
    ensure!(
        !comparison.platforms.is_empty(),
        "--max-slowdown needs the timings of two runs"
    );
    for row in comparison
        .backends
        .iter()
        .filter(|row| row.identical.is_some())
    {
        ensure!(
            timings_against_first(comparison).any(|timing| timing.backend == row.name),
            "--max-slowdown needs timings of {} in the first run and in another, with the same \
             mode, inputs and kind of kernel, and not emulated",
            row.name
        );
    }
    Ok(())
}

/// Notes each ratio above `limit`, and returns whether one of them is beyond the noise.
fn note_slowdowns(comparison: &Comparison, limit: f64) -> bool {
    let mut any_significant = false;
    for timing in timings_against_first(comparison).filter(|timing| timing.ratio > limit) {
        let TimingRatio {
            backend,
            platforms: [first, other],
            ratio,
            significant,
            ..
        } = timing;
        let caveat = if *significant {
            ""
        } else {
            ", but that is within the noise"
        };
        note(format_args!(
            "{backend} takes {ratio:.2} times as long in {other} as in {first}{caveat}"
        ));
        any_significant |= significant;
    }
    any_significant
}

fn blocks(comparison: &Comparison) -> Vec<Block> {
    let mut blocks = Vec::new();
    if !comparison.platforms.is_empty() {
        blocks.push(agreements(comparison));
        blocks.push(Block::Paragraph(answer(comparison)));
    }
    blocks.extend(comparison.workloads.iter().flat_map(workload));

    let verdicts = comparison
        .verdicts
        .iter()
        .map(|change| (&change.pair, change.verdicts.clone()));
    let widths = comparison
        .widths
        .iter()
        .map(|shift| (&shift.pair, shift.ulps_median.map(|ulps| ulps.to_string())));
    let samples = comparison
        .differences
        .iter()
        .map(|difference| (&difference.pair, sample(difference)));
    let sections = [
        ("Not available", absences(comparison)),
        (
            "Verdicts that changed",
            pair_table(["in the reference", "there"], verdicts),
        ),
        (
            "Median widths that shifted",
            pair_table(["ulps in the reference", "ulps there"], widths),
        ),
        (
            "Timings (* marks a ratio beyond the noise)",
            timings(comparison),
        ),
        ("What differs in the set-ups", setups(comparison)),
        (
            "Samples that differ",
            pair_table(["sample", COMMAND], samples),
        ),
        ("Left out", Block::List(comparison.left_out.clone())),
    ];
    for (title, block) in sections {
        if !block.is_empty() {
            blocks.extend([Block::Heading(title), block]);
        }
    }
    blocks
}

fn agreements(comparison: &Comparison) -> Block {
    let mut header = vec!["backend".to_owned()];
    header.extend_from_slice(&comparison.platforms);
    let mut rows = Vec::new();
    for backend in &comparison.backends {
        let mut row = vec![backend.name.clone()];
        row.extend(backend.platforms.iter().map(Agreement::to_string));
        rows.push(row);
    }
    Block::Table(header, rows, None)
}

fn absences(comparison: &Comparison) -> Block {
    let mut items = Vec::new();
    for backend in &comparison.backends {
        for (agreement, platform) in backend.platforms.iter().zip(&comparison.platforms) {
            if let Agreement::Unavailable { reason } = agreement {
                items.push(format!("{} on {platform}: {reason}", backend.name));
            }
        }
    }
    Block::List(items)
}

fn timings(comparison: &Comparison) -> Block {
    let header = [
        "backend",
        "platform",
        "against",
        "time",
        "noise",
        "largest change",
    ]
    .map(String::from);
    Block::Table(
        header.into(),
        comparison.timings.iter().map(timing).collect(),
        None,
    )
}

fn setups(comparison: &Comparison) -> Block {
    let mut items = Vec::new();
    for difference in &comparison.setups {
        let mut title = difference.fact.to_string();
        if !difference.backends.is_empty() {
            title += &format!(" of {}", difference.backends.join(", "));
        }
        let mut values = Vec::new();
        for (value, platform) in difference.values.iter().zip(&comparison.platforms) {
            if let Some(value) = value {
                values.push(format!("{platform}: {value}"));
            }
        }
        items.push((title, values));
    }
    Block::Outline(items)
}

const COMMAND: &str = "to run on both";

fn answer(comparison: &Comparison) -> String {
    let sentence = |identical, lead: &str| {
        let rows = comparison
            .backends
            .iter()
            .filter(|row| row.identical == Some(identical));
        let names = Vec::from_iter(rows.map(|row| {
            if identical {
                row.qualified_name()
            } else {
                row.name.clone()
            }
        }));
        (!names.is_empty()).then(|| format!("{lead}: {}.", names.join(", ")))
    };
    Vec::from_iter(
        [
            sentence(true, "The same bits"),
            sentence(false, "Different bits"),
        ]
        .into_iter()
        .flatten(),
    )
    .join(" ")
}

fn workload(
    compared @ WorkloadComparison {
        workload,
        platforms,
        differences,
        ..
    }: &WorkloadComparison,
) -> Vec<Block> {
    let same = if compared.identical.is_empty() {
        "none".into()
    } else {
        compared.qualified_identical().join(", ")
    };
    let header = ["backend", "case that differs"]
        .map(String::from)
        .into_iter()
        .chain(platforms.clone())
        .collect();
    let rows = differences.iter().map(|difference| {
        let outcomes = difference
            .outcomes
            .iter()
            .map(|outcome| outcome.clone().unwrap_or("-".into()));
        [difference.backend.clone(), difference.case.clone()]
            .into_iter()
            .chain(outcomes)
            .collect()
    });
    let mut blocks = vec![
        Block::Heading(workload),
        Block::Paragraph(format!(
            "The same results on {}: {same}.",
            platforms.join(", ")
        )),
    ];
    if !differences.is_empty() {
        blocks.push(Block::Table(header, rows.collect(), None));
    }
    blocks
}

fn pair_table<'a>(titles: [&str; 2], rows: impl Iterator<Item = (&'a Pair, [String; 2])>) -> Block {
    let header = [
        "backend",
        "expression",
        "platform",
        "reference",
        titles[0],
        titles[1],
    ]
    .map(String::from);
    let row = |(
        pair @ Pair {
            backend,
            platforms: [reference, other],
            ..
        },
        cells,
    ): (&Pair, [String; 2])| {
        [backend, &pair.subject(), other, reference]
            .map(String::clone)
            .into_iter()
            .chain(cells)
            .collect()
    };
    Block::Table(header.into(), rows.map(row).collect(), Some(COMMAND))
}

fn sample(
    Difference {
        among: [first, last],
        commands,
        ..
    }: &Difference,
) -> [String; 2] {
    match commands {
        Some([ours, theirs]) if ours == theirs => [first.to_string(), ours.clone()],
        Some([ours, theirs]) => [
            first.to_string(),
            format!("{theirs}  # and on the reference: {ours}"),
        ],
        None => [
            format!("some of {first} to {last}"),
            format!(
                "intervalbench run ... --queries {}  # and diff the queries",
                last + 1
            ),
        ],
    }
}

fn timing(timing: &TimingRatio) -> Vec<String> {
    let TimingRatio {
        backend,
        platforms: [reference, other],
        expressions,
        ratio,
        noise,
        significant,
        extreme,
    } = timing;
    vec![
        backend.clone(),
        other.clone(),
        reference.clone(),
        format!(
            "{ratio:.2}x{} over {}",
            if *significant { " *" } else { "" },
            counted(*expressions as u64, "expression")
        ),
        format!("{:.0}%", (noise - 1.0) * 100.0),
        extreme.as_ref().map_or("-".into(), |(name, ratio)| {
            format!("{ratio:.2}x * on {name}")
        }),
    ]
}

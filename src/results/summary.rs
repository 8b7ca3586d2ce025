//! The paper's Figure 1, computed from a saved run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{CorrectnessRow, Results};
use crate::expression::Group;

/// The paper's three rows of correctness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// One rational operation.
    Arithmetic,
    /// One elementary function.
    Transcendental,
    /// Several operations.
    Composite,
}

impl Class {
    /// All three, in the paper's order.
    pub const ALL: [Self; 3] = [Self::Arithmetic, Self::Transcendental, Self::Composite];

    fn of(row: &CorrectnessRow) -> Self {
        match row.group.as_str() {
            group if group == Group::Arithmetic.name() => Self::Arithmetic,
            group if group == Group::Transcendental.name() => Self::Transcendental,
            _ => Self::Composite,
        }
    }
}

/// A backend's verdicts on some expressions.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    /// The expressions that it supports.
    pub expressions: u64,
    /// Those with a `missed` or `empty` sample.
    pub wrong_expressions: u64,
    /// Those without any, but without an `enclosed` one either.
    pub blank_expressions: u64,
    /// The samples that are `enclosed`.
    pub enclosed: u64,
    /// Those that are `missed` or `empty`.
    pub wrong: u64,
    /// Those that are `failed`.
    pub failed: u64,
    /// Those that are `undecided`.
    pub undecided: u64,
}

impl<'a> FromIterator<&'a CorrectnessRow> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a CorrectnessRow>>(rows: I) -> Self {
        rows.into_iter().fold(Self::default(), |sum, row| Self {
            expressions: sum.expressions + 1,
            wrong_expressions: sum.wrong_expressions + u64::from(row.missed + row.empty > 0),
            blank_expressions: sum.blank_expressions + u64::from(row.enclosed + row.missed + row.empty == 0),
            enclosed: sum.enclosed + row.enclosed,
            wrong: sum.wrong + row.missed + row.empty,
            failed: sum.failed + row.failed,
            undecided: sum.undecided + row.undecided,
        })
    }
}

/// A figure, of which less is better, and its place among the backends'.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ranked {
    /// The figure.
    pub value: f64,
    /// From 1. Figures within 2% of each other share a rank.
    pub rank: usize,
}

/// One backend's row of the summary.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Its name.
    pub backend: String,
    /// Its verdicts in each of [`Class::ALL`].
    pub classes: [Counts; 3],
    /// Its verdicts on all expressions.
    pub total: Counts,
    /// The expressions on which it was not given all samples.
    pub given_up: usize,
    /// The geometric mean of its median widths in ulps, each taken as at least 1: over the expressions that are
    /// rational, and over the others.
    pub widths: [Option<Ranked>; 2],
    /// The same over all expressions.
    pub width: Option<Ranked>,
    /// The mean of its nanoseconds for one evaluation, unless they are emulated.
    pub speed: Option<Ranked>,
}

impl Standing {
    /// Whether it has no `missed` and no `empty` sample, and that says something: it was given all samples, and
    /// enclosed some of each expression that it supports.
    pub fn passes(&self) -> bool {
        self.total.wrong + self.total.blank_expressions == 0 && self.total.enclosed > 0 && self.given_up == 0
    }
}

impl Results {
    /// The standing of each backend of the run.
    pub fn standings(&self) -> Vec<Standing> {
        let is_rational: HashMap<&str, bool> = self
            .correctness
            .iter()
            .map(|row| (row.expression.as_str(), row.group.ends_with(Group::Arithmetic.name())))
            .collect();
        let [rational, other, all] = [Some(true), Some(false), None].map(|rational| {
            let rows = self
                .widths
                .iter()
                .filter(|row| rational.is_none() || is_rational.get(&*row.expression).copied() == rational);
            // The few results that a wrong backend gets right by luck say nothing about its width.
            let rows = rows.filter(|row| 2 * row.enclosed > self.manifest.settings.samples);
            rank(rows.map(|row| (&*row.backend, &*row.expression, (row.ulps_median.max(1) as f64).ln())), f64::exp)
        });
        let speeds = rank(
            self.timings
                .iter()
                .filter(|_| self.manifest.platform.emulation.is_none())
                .map(|row| (&*row.backend, &*row.expression, row.ns_median)),
            |mean| mean,
        );
        let standing = |backend: &str| {
            let rows = || self.correctness.iter().filter(|row| row.backend == backend);
            Standing {
                backend: backend.into(),
                classes: Class::ALL.map(|class| rows().filter(|row| Class::of(row) == class).collect()),
                total: rows().collect(),
                given_up: self
                    .manifest
                    .expressions
                    .iter()
                    .filter(|expression| expression.given_up.contains_key(backend))
                    .count(),
                widths: [&rational, &other].map(|ranks| ranks.get(backend).copied()),
                width: all.get(backend).copied(),
                speed: speeds.get(backend).copied(),
            }
        };
        self.manifest
            .backends
            .iter()
            .filter(|backend| backend.selected)
            .map(|backend| standing(&backend.name))
            .collect()
    }
}

/// Ranks backends by `finish` of the mean of their figures, given by backend and expression.
///
/// The means are over the expressions that all ranked backends have. So that one backend cannot shrink those to
/// nothing, it is not ranked unless it has more than half of all.
fn rank<'a>(
    figures: impl Iterator<Item = (&'a str, &'a str, f64)>,
    finish: fn(f64) -> f64,
) -> BTreeMap<&'a str, Ranked> {
    let (mut table, mut shared): (BTreeMap<_, HashMap<_, _>>, BTreeSet<_>) = Default::default();
    for (backend, expression, figure) in figures {
        table.entry(backend).or_default().insert(expression, figure);
        shared.insert(expression);
    }
    table.retain(|_, figures| 2 * figures.len() > shared.len());
    shared.retain(|expression| table.values().all(|figures| figures.contains_key(expression)));
    table.retain(|_, _| !shared.is_empty());
    let mean = |figures: &HashMap<_, f64>| {
        shared.iter().map(|expression| figures[expression]).sum::<f64>() / shared.len() as f64
    };
    let values: Vec<(&str, f64)> = table.iter().map(|(&backend, figures)| (backend, finish(mean(figures)))).collect();
    let place = |value: f64| 1 + values.iter().filter(|&&(_, other)| other * 1.02 < value).count();
    values.iter().map(|&(backend, value)| (backend, Ranked { value, rank: place(value) })).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_compare_like_with_like() {
        let figures = [
            ("full", [Some(1.0), Some(3.0), Some(100.0)]),
            ("tied", [Some(2.0), Some(2.02), Some(1.0)]),
            ("most", [Some(4.0), Some(4.0), None]),
            ("few", [Some(0.1), None, None]),
        ];
        let cells = figures.iter().flat_map(|(backend, row)| {
            ["a", "b", "c"].iter().zip(row).filter_map(|(name, figure)| Some((*backend, *name, (*figure)?)))
        });
        let ranks = rank(cells, |mean| mean);
        assert_eq!(
            ranks.iter().map(|(&name, ranked)| (name, ranked.rank)).collect::<Vec<_>>(),
            [("full", 1), ("most", 3), ("tied", 1)]
        );
        assert_eq!(ranks["full"].value, 2.0);
    }
}

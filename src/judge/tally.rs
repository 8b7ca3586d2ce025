//! All that is kept of a backend's results on an expression.

use std::{collections::BTreeMap, ops::Range};

use super::{Digest, Verdict, Widths};
use crate::{backends::Failure, numeric::Bounds};

/// A sample that was not enclosed.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    /// Its index.
    pub sample: u64,
    /// Its inputs.
    pub inputs: Vec<Bounds>,
    /// What the backend returned; NaN if it failed.
    pub bounds: Bounds,
    /// By how much it missed, if it did.
    pub ulps_missed: Option<u64>,
}

/// The samples that went wrong in one way.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// How many they are.
    pub count: u64,
    /// The first.
    pub first: Witness,
    /// The first of those that missed by most.
    pub worst: Witness,
}

/// A backend's record on some consecutive samples.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// The widths of the results that enclosed the value.
    pub widths: Widths,
    /// By how many ulps they were wider than the tightest, if that is known.
    pub excess: Widths,
    /// The other samples that it was given, by verdict and cause of failure.
    pub findings: BTreeMap<(Verdict, Option<Failure>), Finding>,
    /// The samples that it was not given, having failed too often.
    pub given_up: u64,
    /// The fingerprint of the results.
    pub digest: Digest,
    /// The samples after which it left the floating-point environment changed.
    pub environment_changes: u64,
    /// The calls that failed although none of their samples does alone.
    pub failed_calls: u64,
    /// The first sample on which it refused an ordinary operation.
    pub ordinary_refusal: Option<u64>,
}

impl Tally {
    /// How many samples have `verdict`.
    pub(crate) fn count(&self, verdict: Verdict) -> u64 {
        let found: u64 = self
            .findings
            .iter()
            .filter(|((kind, _), _)| *kind == verdict)
            .map(|(_, finding)| finding.count)
            .sum();
        match verdict {
            Verdict::Enclosed => self.widths.count(),
            Verdict::Failed => found + self.given_up,
            _ => found,
        }
    }

    /// How many samples it hung on.
    pub(crate) fn hangs(&self) -> u64 {
        self.findings
            .get(&(Verdict::Failed, Some(Failure::Hang)))
            .map_or(0, |finding| finding.count)
    }

    /// Counts a sample that comes after all earlier ones.
    pub(super) fn record(&mut self, kind: (Verdict, Option<Failure>), witness: Witness) {
        let (_, failure) = kind;
        if failure == Some(Failure::GivenUp) {
            self.given_up += 1;
        } else {
            self.add(kind, 1, witness.clone(), witness);
        }
    }

    /// Counts the failure of a sample that was tried alone.
    pub(crate) fn fail(&mut self, sample: u64, inputs: Vec<Bounds>, failure: Failure) {
        self.digest.merge(&Digest::of_absent(sample..sample + 1));
        self.record(
            (Verdict::Failed, Some(failure)),
            Witness {
                sample,
                inputs,
                bounds: Bounds::NAN,
                ulps_missed: None,
            },
        );
    }

    fn add(
        &mut self,
        kind: (Verdict, Option<Failure>),
        count: u64,
        first: Witness,
        worst: Witness,
    ) {
        let finding = self.findings.entry(kind).or_insert_with(|| Finding {
            count: 0,
            worst: first.clone(),
            first,
        });
        finding.count += count;
        if worst.ulps_missed > finding.worst.ulps_missed {
            finding.worst = worst;
        }
    }

    /// Counts `samples` as failed without their having been tried.
    pub(crate) fn give_up(&mut self, samples: Range<u64>) {
        self.given_up += samples.clone().count() as u64;
        self.digest.merge(&Digest::of_absent(samples));
    }

    /// Adds the record on `later` samples.
    pub(crate) fn merge(&mut self, later: Self) {
        self.widths.merge(&later.widths);
        self.excess.merge(&later.excess);
        self.given_up += later.given_up;
        self.digest.merge(&later.digest);
        self.environment_changes += later.environment_changes;
        self.failed_calls += later.failed_calls;
        self.ordinary_refusal = self.ordinary_refusal.or(later.ordinary_refusal);
        for (
            kind,
            Finding {
                count,
                first,
                worst,
            },
        ) in later.findings
        {
            self.add(kind, count, first, worst);
        }
    }
}

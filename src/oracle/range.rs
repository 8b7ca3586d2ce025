//! The exact range of one operator over intervals, by MPFR alone.
//!
//! Between -1, 0, 1 and the borders of its domain, every operator but the periodic ones is
//! monotonic in each operand. So its extremes are among its values, or its limits, at those points
//! and at the ends.

use rug::{Float, Integer, float::Constant::Pi};

use super::mpfr::by_mpfr;
use crate::{
    numeric::Bounds,
    operator::{Domain, Operands, Operator, Shape},
};

/// Where an operator is tried.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Probe {
    /// A number, or the limit towards an infinity.
    At(f64),
    /// The limit towards a number from below.
    Below(f64),
    /// The limit towards a number from above.
    Above(f64),
}

impl Probe {
    /// Those in `x` for an operator with this `domain`.
    fn all(x: Bounds, domain: Domain) -> Vec<Self> {
        let mut probes = vec![Self::At(x.lo)];
        if x.lo == x.hi {
            return probes;
        }
        probes.push(Self::At(x.hi));
        let other_borders = domain.borders().filter(|border| border.at != 0.0);
        let landmarks = [-1.0, 0.0, 1.0]
            .into_iter()
            .chain(other_borders.clone().map(|border| border.at));
        probes.extend(
            landmarks
                .filter(|&point| x.lo < point && point < x.hi)
                .map(Self::At),
        );
        let open_borders = other_borders
            .filter(|border| border.is_open)
            .map(|border| border.at);
        for gap in open_borders.chain([0.0]) {
            if x.lo < gap && gap <= x.hi {
                probes.push(Self::Below(gap));
            }
            if x.lo <= gap && gap < x.hi {
                probes.push(Self::Above(gap));
            }
        }
        probes
    }

    /// The operand for which IEEE 754 defines the value or the limit.
    fn operand(self) -> f64 {
        match self {
            Self::Below(0.0) => -0.0,
            Self::At(x) | Self::Below(x) | Self::Above(x) => x + 0.0,
        }
    }

    /// A number that is on the same side of every border of a domain.
    fn example(self) -> f64 {
        match self {
            Self::At(x) => x,
            Self::Below(x) => x.next_down(),
            Self::Above(x) => x.next_up(),
        }
    }
}

/// What an operator does to some intervals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ExactRange {
    /// The tightest interval around its values at the points where it is defined; NaN if there are
    /// none.
    pub bounds: Bounds,
    /// Whether it is defined at all their points.
    pub is_total: bool,
}

impl ExactRange {
    /// That of `operator` over `operands`. A NaN operand is the empty set.
    pub(crate) fn of(operator: Operator, operands: &[Bounds]) -> Self {
        if operands.iter().any(|operand| operand.is_empty()) {
            return Self {
                bounds: Bounds::NAN,
                is_total: false,
            };
        }
        let mut range = Self {
            bounds: Bounds::NAN,
            is_total: true,
        };
        let probes = Vec::from_iter(
            operands
                .iter()
                .map(|&operand| Probe::all(operand, operator.spec().domain)),
        );
        // The digits of `combination` pick one probe of each operand.
        for mut combination in 0..probes.iter().map(Vec::len).product() {
            let point = Operands::from_fn(probes.len(), |operand| {
                let choices = &probes[operand];
                let choice = choices[combination % choices.len()];
                combination /= choices.len();
                choice
            });
            range.include(operator, point);
        }
        let x = operands[0];
        if operator.spec().shape == Shape::Periodic && x.lo < x.hi {
            for turn in quarter_turns(x) {
                range.pass(operator, turn);
            }
        }
        Self {
            bounds: Bounds {
                lo: range.bounds.lo + 0.0,
                hi: range.bounds.hi + 0.0,
            },
            ..range
        }
    }

    /// Takes in the value or the limit at `point`.
    fn include(&mut self, operator: Operator, point: Operands<Probe>) {
        if !operator.spec().domain.contains(&point.map(Probe::example)) {
            self.is_total = false;
            return;
        }
        let operands = point.map(Probe::operand);
        // Here the limit depends on the way there, as it does where MPFR gives NaN. Other probes
        // cover those ways.
        let is_indeterminate = match operator {
            Operator::Atan2 => *operands == [0.0, 0.0],
            Operator::Pow => point[0] == Probe::At(0.0) && operands[1] == 0.0,
            _ => false,
        };
        if !is_indeterminate {
            self.bounds = self.bounds.hull(by_mpfr(operator, &operands));
        }
    }

    /// Takes in a periodic function at a multiple of π/2.
    fn pass(&mut self, operator: Operator, turn: u32) {
        match (operator, turn) {
            (Operator::Sin, 1) | (Operator::Cos, 0) => {
                self.bounds = self.bounds.hull(Bounds::point(1.0))
            }
            (Operator::Sin, 3) | (Operator::Cos, 2) => {
                self.bounds = self.bounds.hull(Bounds::point(-1.0))
            }
            (Operator::Tan, 1 | 3) => {
                *self = Self {
                    bounds: Bounds::ENTIRE,
                    is_total: false,
                }
            }
            _ => {}
        }
    }
}

/// Modulo 4, the integers `k` for which `k π/2` lies above `x.lo` and not above `x.hi`.
fn quarter_turns(x: Bounds) -> impl Iterator<Item = u32> {
    // No double but zero is within 2^-61 of a multiple of π/2, so this precision leaves no doubt
    // about the floor.
    let floor = |end: f64| {
        let bits = 128 + libm::frexp(end).1.max(0).unsigned_abs();
        let turns: Float = Float::with_val(bits, end) / Float::with_val(bits, Pi) * 2;
        turns.floor().to_integer()
    };
    let (first, last) = floor(x.lo)
        .zip(floor(x.hi))
        .unwrap_or((Integer::ZERO, Integer::from(4)));
    let (start, count) = (
        first.mod_u(4),
        (last - first).to_u32().map_or(4, |count| count.min(4)),
    );
    (1..=count).map(move |passed| (start + passed) % 4)
}

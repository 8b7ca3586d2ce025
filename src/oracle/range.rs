//! The exact range of one operator over intervals, by MPFR alone.
//!
//! Between -1, 0 and 1 every operator but the periodic ones is monotonic in each operand. So its extremes are among its
//! values, or its limits, at those points and at the ends.

use rug::{Float, Integer, float::Constant::Pi};

use crate::{
    expression::Operator,
    numeric::{Bounds, by_mpfr},
};

/// Where an operator is tried.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Probe {
    /// A number, or the limit towards an infinity.
    At(f64),
    /// The limit towards zero, from the side that has this sign.
    Beside(f64),
}

impl Probe {
    fn all(x: Bounds) -> impl Iterator<Item = Self> + Clone {
        let inner = [-1.0, 0.0, 1.0].into_iter().filter(move |&point| x.lo < point && point < x.hi);
        let points = [x.lo].into_iter().chain(inner).chain((x.lo < x.hi).then_some(x.hi));
        let sides = [(x.lo < 0.0 && x.hi >= 0.0).then_some(-1.0), (x.lo <= 0.0 && x.hi > 0.0).then_some(1.0)];
        points.map(Self::At).chain(sides.into_iter().flatten().map(Self::Beside))
    }

    /// The operand for which IEEE 754 defines the value or the limit.
    fn operand(self) -> f64 {
        match self {
            Self::At(x) => x + 0.0,
            Self::Beside(side) => 0.0 * side,
        }
    }

    /// A number that is on the same side of every border of a domain.
    fn example(self) -> f64 {
        match self {
            Self::At(x) => x,
            Self::Beside(side) => 0.5 * side,
        }
    }
}

/// What an operator does to some intervals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExactRange {
    /// The tightest interval around its values at the points where it is defined; NaN if there are none.
    pub bounds: Bounds,
    /// Whether it is defined at all their points.
    pub is_total: bool,
}

impl ExactRange {
    /// That of `operator` over `x`, and over `y` if it has two operands. A NaN operand is the empty set.
    pub fn of(operator: Operator, x: Bounds, y: Bounds) -> Self {
        let y = if operator.arity() == 2 { y } else { Bounds::point(1.0) };
        let mut range = Self { bounds: Bounds::NAN, is_total: !x.is_empty() && !y.is_empty() };
        if !range.is_total {
            return range;
        }
        for (a, b) in Probe::all(x).flat_map(|a| Probe::all(y).map(move |b| (a, b))) {
            if !is_defined(operator, a.example(), b.example()) {
                range.is_total = false;
                continue;
            }
            // Here the limit depends on the way there, as it does where MPFR gives NaN. Other probes cover those ways.
            let is_indeterminate = match operator {
                Operator::Atan2 => a.operand() == 0.0 && b.operand() == 0.0,
                Operator::Pow => a == Probe::At(0.0) && b.operand() == 0.0,
                _ => false,
            };
            if !is_indeterminate {
                range.bounds = range.bounds.hull(by_mpfr(operator, a.operand(), b.operand()));
            }
        }
        if matches!(operator, Operator::Sin | Operator::Cos | Operator::Tan) && x.lo < x.hi {
            quarter_turns(x).for_each(|turn| range.pass(operator, turn));
        }
        Self { bounds: Bounds { lo: range.bounds.lo + 0.0, hi: range.bounds.hi + 0.0 }, ..range }
    }

    /// Takes in a periodic function at a multiple of π/2.
    fn pass(&mut self, operator: Operator, turn: u32) {
        match (operator, turn) {
            (Operator::Sin, 1) | (Operator::Cos, 0) => self.bounds = self.bounds.hull(Bounds::point(1.0)),
            (Operator::Sin, 3) | (Operator::Cos, 2) => self.bounds = self.bounds.hull(Bounds::point(-1.0)),
            (Operator::Tan, 1 | 3) => *self = Self { bounds: Bounds::ENTIRE, is_total: false },
            _ => {}
        }
    }
}

fn is_defined(operator: Operator, x: f64, y: f64) -> bool {
    match operator {
        Operator::Div => y != 0.0,
        Operator::Sqrt => x >= 0.0,
        Operator::Log => x > 0.0,
        Operator::Pow => x > 0.0 || x == 0.0 && y > 0.0,
        Operator::Pown => x != 0.0 || y >= 0.0,
        Operator::Asin | Operator::Acos => x.abs() <= 1.0,
        Operator::Atan2 => x != 0.0 || y != 0.0,
        _ => true,
    }
}

/// Modulo 4, the integers `k` for which `k π/2` lies above `x.lo` and not above `x.hi`.
fn quarter_turns(x: Bounds) -> impl Iterator<Item = u32> {
    // No double but zero is within 2^-61 of a multiple of π/2, so this precision leaves no doubt about the floor.
    let floor = |end: f64| {
        let bits = 128 + libm::frexp(end).1.max(0).unsigned_abs();
        let turns: Float = Float::with_val(bits, end) / Float::with_val(bits, Pi) * 2;
        turns.floor().to_integer()
    };
    let (first, last) = floor(x.lo).zip(floor(x.hi)).unwrap_or((Integer::ZERO, Integer::from(4)));
    let (start, count) = (first.mod_u(4), (last - first).to_u32().map_or(4, |count| count.min(4)));
    (1..=count).map(move |passed| (start + passed) % 4)
}

//! `rust-fast` against MPFR, on each SIMD path.

use std::f64::consts::FRAC_PI_2;

use rug::{Float, float::Constant::Pi};

use super::*;
use crate::{
    numeric::Bounds,
    testing::{Doubles, reference},
};

const INFINITY: f64 = f64::INFINITY;

/// The results on the widest path, after checking that every path gives the same bits.
fn evaluate(operator: Operator, cases: &[[Bounds; 2]]) -> Vec<Bounds> {
    let column = |side: usize| BoundsColumn {
        lo: cases.iter().map(|case| case[side].lo).collect(),
        hi: cases.iter().map(|case| case[side].hi).collect(),
    };
    let columns = [column(0), column(1)];
    let operands = columns.each_ref().map(|column| Operand { lo: &column.lo, hi: &column.hi });
    let on = |path| {
        let mut results = column(0);
        Batched::new(&Program::single(operator), path).evaluate(&operands, &mut results);
        results.iter().collect::<Vec<_>>()
    };
    let widest = on(SimdPath::default());
    for path in SimdPath::available() {
        for ((case, ours), theirs) in cases.iter().zip(&widest).zip(on(path)) {
            assert_eq!(ours.to_string(), theirs.to_string(), "{operator:?} {case:?} on {}", path.name());
        }
    }
    widest
}

fn point(x: f64) -> Bounds {
    Bounds { lo: x, hi: x }
}

fn interval_from(doubles: &mut Doubles, x: f64) -> Bounds {
    let other = match doubles.below(40) {
        0 => return Bounds::NAN,
        1 => return Bounds { lo: -INFINITY, hi: INFINITY },
        2..5 => INFINITY,
        5..8 => -INFINITY,
        8..12 => 0.0,
        12..18 => doubles.near(x),
        18..24 => x + 8.0 * doubles.unit(),
        24..30 => doubles.near(x) + doubles.below(6) as f64 * FRAC_PI_2,
        _ => doubles.finite(),
    };
    Bounds { lo: x.min(other), hi: x.max(other) }
}

/// Real numbers of `x` where a function may be extreme: next to its ends, to 0, to 1 and to multiples of π/2.
fn probes(x: Bounds, is_periodic: bool) -> Vec<Float> {
    let ends = [x.lo.max(f64::MIN), x.hi.min(f64::MAX), -1.0, -5e-324, 0.0, 5e-324, 1.0];
    let mut probes: Vec<Float> = ends.iter().map(|&end| Float::with_val(2_200, end)).collect();
    if is_periodic {
        let half_pi: Float = Float::with_val(1_300, Pi) / 2;
        let first = (Float::with_val(1_300, ends[0]) / &half_pi).ceil();
        probes.extend((0..4).map(|turns| Float::with_val(1_300, &first + turns) * &half_pi));
    }
    probes.retain(|probe| x.lo <= *probe && *probe <= x.hi);
    probes
}

fn cases(operator: Operator, count: usize, widen: fn(&mut Doubles, f64) -> Bounds) -> Vec<[Bounds; 2]> {
    let mut doubles = Doubles::new(operator as u64);
    let mut exponent = 0.0;
    let case = |row| {
        let x = doubles.finite();
        let y = doubles.partner(x);
        exponent = if row % TILE == 0 { doubles.exponent() } else { exponent };
        [widen(&mut doubles, x), if operator == Operator::Pown { point(exponent) } else { widen(&mut doubles, y) }]
    };
    (0..count).map(case).collect()
}

#[test]
fn points_give_enclosures_of_at_most_four_ulps() {
    for &operator in Operator::ALL {
        let cases = cases(operator, 20_000, |_, x| point(x));
        for ([x, y], result) in cases.iter().zip(evaluate(operator, &cases)) {
            let bits = if operator.is_infix() { 2_200 } else { 200 };
            match reference(operator, &Float::with_val(bits, x.lo), &Float::with_val(53, y.lo)) {
                Some(exact) => assert!(
                    result.lo <= exact
                        && exact <= result.hi
                        && result.lo < INFINITY
                        && result.hi > -INFINITY
                        && result.ulps() <= 4,
                    "{operator:?} {x} {y} gave {result}"
                ),
                None => assert!(result.lo.is_nan() && result.hi.is_nan(), "{operator:?} {x} {y} gave {result}"),
            }
        }
    }
}

#[test]
fn intervals_give_enclosures_of_the_image() {
    for &operator in Operator::ALL {
        let cases = cases(operator, if operator == Operator::Pow { 1_000 } else { 4_000 }, interval_from);
        let is_periodic = matches!(operator, Operator::Sin | Operator::Cos | Operator::Tan);
        for (&[x, y], result) in cases.iter().zip(evaluate(operator, &cases)) {
            let seconds = if operator.arity() == 2 { probes(y, false) } else { vec![Float::new(2)] };
            let pairs = probes(x, is_periodic).into_iter().flat_map(|a| seconds.iter().map(move |b| (a.clone(), b)));
            let values: Vec<Float> = pairs.filter_map(|(a, b)| reference(operator, &a, b)).collect();
            let is_sound = match values.is_empty() {
                true => result.lo.is_nan() && result.hi.is_nan(),
                false => values.iter().all(|value| result.lo <= *value && *value <= result.hi),
            };
            assert!(is_sound && result.lo != INFINITY && result.hi != -INFINITY, "{operator:?} {x} {y} gave {result}");
        }
    }
}

#[test]
fn wide_operands_do_not_give_needlessly_wide_results() {
    let interval = |[lo, hi]: [f64; 2]| Bounds { lo, hi };
    for (operator, x, y, expected) in [
        (Operator::Mul, [0.0, 2.0], [1.0, INFINITY], [0.0, INFINITY]),
        (Operator::Div, [1.0, 2.0], [0.0, 4.0], [0.25, INFINITY]),
        (Operator::Div, [1.0, 2.0], [-4.0, 0.0], [-INFINITY, -0.25]),
        (Operator::Sqrt, [-1.0, 4.0], [0.0; 2], [0.0, 2.0]),
        (Operator::Sin, [0.5, 2.0], [0.0; 2], [0.479_425_538_604_203, 1.0]),
        (Operator::Cos, [0.5, 5.0], [0.0; 2], [-1.0, 0.877_582_561_890_372_8]),
        (Operator::Tan, [-1.0, 1.0], [0.0; 2], [-1.557_407_724_654_902_3, 1.557_407_724_654_902_3]),
        (Operator::Pow, [0.5, 4.0], [-1.0, 2.0], [0.25, 16.0]),
        (Operator::Pown, [-2.0, 3.0], [3.0; 2], [-8.0, 27.0]),
        (Operator::Pown, [-2.0, 3.0], [4.0; 2], [0.0, 81.0]),
    ] {
        let result = evaluate(operator, &[[interval(x), interval(y)]])[0];
        let slack = [interval([result.lo, expected[0]]).ulps(), interval([expected[1], result.hi]).ulps()];
        assert!(slack.iter().all(|&ulps| ulps <= 3), "{operator:?} {x:?} {y:?} gave {result}");
    }
}

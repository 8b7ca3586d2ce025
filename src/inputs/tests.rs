use rug::Rational;

use super::*;
use crate::{expression::parse, numeric::SimdPath};

fn sampler(text: &str, seed: u64, kernels: Option<FastKernels>) -> Result<Sampler, SampleError> {
    Sampler::new(&parse(text, "test").unwrap()[0], InputKind::Uniform, seed, kernels)
}

fn fast() -> Option<FastKernels> {
    Some(FastKernels::on(SimdPath::default()))
}

fn columns(text: &str, seed: u64, kernels: Option<FastKernels>, rows: usize) -> Vec<Vec<f64>> {
    let mut samples = Samples::default();
    sampler(text, seed, kernels).unwrap().fill(0, rows, &mut samples).unwrap();
    samples.columns
}

const CONSTRAINED: &str = "(FPCore (x y) :pre (and (<= -1 x 1) (<= -1 y 1) (< (+ x y) 0.1)) (sqrt (* x y)))";

#[test]
fn samples_depend_on_the_seed_and_the_meaning_alone() {
    let expected = columns(CONSTRAINED, 1, None, 500);
    for path in SimdPath::available() {
        assert_eq!(columns(CONSTRAINED, 1, Some(FastKernels::on(path)), 500), expected);
    }
    let respelled = "(FPCore (p q) :name \"other\" :pre (and (> 1/10 (+ p q)) (<= (fabs q) 1.0) (>= p -1) (<= p 1))
                       (let ([product (* p q)]) (sqrt product)))";
    assert_eq!(columns(respelled, 1, fast(), 500), expected);
    assert_eq!(columns(CONSTRAINED, 1, fast(), 5_000)[1][..500], expected[1]);
    assert_eq!(
        sampler(CONSTRAINED, 1, fast()).unwrap().inputs(499).unwrap(),
        [expected[0][499], expected[1][499]].map(Bounds::point)
    );
    assert_ne!(columns(CONSTRAINED, 2, fast(), 500), expected);
}

#[test]
fn samples_are_valid() {
    let [x, y] = columns(CONSTRAINED, 1, fast(), 5_000).try_into().unwrap();
    for (x, y) in x.into_iter().zip(y) {
        let sum = Rational::from_f64(x).unwrap() + Rational::from_f64(y).unwrap();
        assert!(x * y >= 0.0 && x.abs() <= 1.0 && y.abs() <= 1.0 && sum < Rational::from((1, 10)), "{x} {y}");
    }
    let overflowing = columns("(FPCore (x) :pre (<= 700 x 720) (* 0 (exp x)))", 1, fast(), 5_000);
    let largest = overflowing[0].iter().copied().fold(0.0, f64::max);
    assert!(709.7 < largest && largest < 709.782_712_893_385, "{largest}");
}

#[test]
fn samples_spread_evenly_over_a_range_or_over_the_doubles() {
    let share = |text, part: fn(f64) -> bool| {
        columns(text, 1, fast(), CHUNK)[0].iter().filter(|&&x| part(x)).count() as f64 / CHUNK as f64
    };
    let near = |share: f64, expected: f64| (share - expected).abs() < 0.02;
    assert!(near(share("(FPCore (x) :pre (<= -1 x 3) x)", |x| x < 0.0), 0.25));
    assert!(near(share("(FPCore (x) :pre (<= -1.7e308 x 1.7e308) x)", |x| x > 0.85e308), 0.25));
    assert!(near(share("(FPCore (x) x)", |x| (0.0..2.0).contains(&x)), 0.25));
    assert!(near(share("(FPCore (x) :pre (> x 1) x)", |x| x > 1.34e154), 0.5));
    assert!(near(share("(FPCore (x) :pre (<= -1 x 1) x)", |x| x.to_bits() % 2 == 1), 0.5));
}

#[test]
fn expressions_without_samples_are_refused() {
    let error = |text| sampler(text, 1, fast()).and_then(|mut sampler| sampler.trial()).unwrap_err().to_string();
    assert!(error("(FPCore (x) :pre (< 1 x 1) x)").contains("nothing is left for `x`"));
    assert!(error("(FPCore (x) :pre (== x 0.1) x)").contains("nothing is left for `x`"));
    assert!(error("(FPCore (x) :pre (> x 1e999) x)").contains("nothing is left for `x`"));
    assert!(error("(FPCore (x) :pre (and (<= 0 x 1) (> (* x x) 2)) x)").contains(":pre does not hold"));
    assert!(error("(FPCore (x) :pre (<= 1 x 2) (sqrt (- x)))").contains("undefined"));
    assert!(error("(FPCore (x) :pre (<= 1 x 2) (/ 1 (- (log (exp x)) x)))").contains("no precision"));
}

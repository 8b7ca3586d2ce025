//! Seeded octagons, and their closure in exact arithmetic.

use super::closure::{Closer, Constraint, Octagon, UpperArithmetic, cells, place};
use crate::{expression::fingerprint, inputs::Random, numeric::power_of_two, results::Algorithm};

/// Every bound is a multiple of `2^-FINEST`. Exact numbers count steps that are finer still, to
/// leave room for halves.
const FINEST: i32 = 70;
const STEP: f64 = power_of_two(-FINEST - 4);

/// Fractions with one denominator. Sums of a thousand bounds stay far below `2^127`.
pub(super) struct Exact;

impl UpperArithmetic for Exact {
    type Bound = i128;
    type Error = !;
    const NONE: i128 = i128::MAX;

    fn add(&mut self, left: &mut [i128], right: &[i128]) -> Result<(), !> {
        for (left, right) in left.iter_mut().zip(right) {
            *left += right;
        }
        Ok(())
    }

    fn halve(&mut self, bounds: &mut [i128]) -> Result<(), !> {
        assert!(bounds.iter().all(|bound| bound % 2 == 0), "a half is exact");
        for bound in bounds {
            *bound /= 2;
        }
        Ok(())
    }
}

/// Infinity becomes [`Exact::NONE`].
fn to_exact(bound: f64) -> i128 {
    (bound / STEP) as i128
}

/// The least double that is no smaller.
fn rounded_up(bound: i128) -> f64 {
    if bound == Exact::NONE {
        return f64::INFINITY;
    }
    let nearest = bound as f64;
    let above = if (nearest as i128) < bound {
        nearest.next_up()
    } else {
        nearest
    };
    above * STEP
}

/// An octagon that gains one constraint.
#[derive(Debug)]
pub(super) struct Instance {
    /// Its constraints as they were drawn.
    given: Octagon<f64>,
    /// Their exact closure, rounded up.
    closed: Octagon<f64>,
    pub constraint: Constraint<f64>,
    /// The exact closure with that constraint, rounded up. A sound result is nowhere below it.
    pub expected: Octagon<f64>,
}

impl Instance {
    /// `density` is the percentage of the possible constraints that it has. Each leaves some room
    /// around one hidden point, so they are consistent; the last leaves the least, so that it
    /// matters.
    pub(super) fn new(seed: u64, variables: usize, density: u64) -> Self {
        let mut random = Random::new(fingerprint(
            format!("{seed} {variables} {density}").as_bytes(),
        ));
        let point = Vec::from_iter((0..variables).map(|_| random.scaled(0..6) * random.sign()));
        let vertex = |index: usize| {
            if index.is_multiple_of(2) {
                point[index / 2]
            } else {
                -point[index / 2]
            }
        };
        let bound = |from, to, room: f64| {
            ((vertex(to) - vertex(from) + room) * power_of_two(FINEST)).ceil()
                * power_of_two(-FINEST)
        };

        let vertices = 2 * variables;
        let mut given = Octagon {
            vertices,
            entries: vec![f64::INFINITY; place(vertices, 0)],
        };
        for ((from, to), entry) in cells(vertices).zip(&mut given.entries) {
            let is_present = random.below(100) < density;
            let room = random.scaled(0..4);
            if from == to {
                *entry = 0.0;
            } else if is_present {
                *entry = bound(from, to, room);
            }
        }
        let from = random.below(vertices as u64) as usize;
        // Any vertex of another variable.
        let to = ((from | 1) + 1 + random.below(vertices as u64 - 2) as usize) % vertices;
        let constraint = Constraint {
            from,
            to,
            bound: bound(from, to, random.scaled(-6..-5)),
        };

        let mut closer = Closer::new(Exact);
        let mut closed = given.map(to_exact);
        let mut expected = closed.clone();
        let Ok(()) = closer.close(&mut closed);
        let Ok(()) =
            closer.add_and_close(Algorithm::FloydWarshall, &mut expected, exact(constraint));
        Self {
            given,
            closed: closed.map(rounded_up),
            constraint,
            expected: expected.map(rounded_up),
        }
    }

    /// What `algorithm` starts from.
    pub(super) fn start(&self, algorithm: Algorithm) -> Octagon<f64> {
        if algorithm == Algorithm::FloydWarshall {
            self.given.clone()
        } else {
            self.closed.clone()
        }
    }
}

fn exact(Constraint { from, to, bound }: Constraint<f64>) -> Constraint<i128> {
    Constraint {
        from,
        to,
        bound: to_exact(bound),
    }
}

#[cfg(test)]
mod tests {
    use rug::Rational;

    use super::*;

    #[test]
    fn the_three_algorithms_agree_in_exact_arithmetic() {
        let small = (0..300).map(|seed| (seed, 2 + seed as usize % 7, 5 + seed % 90));
        for (seed, variables, density) in small.chain([(1, 25, 10), (1, 50, 50), (1, 100, 90)]) {
            let (instance, mut closer) =
                (Instance::new(seed, variables, density), Closer::new(Exact));
            let results = Algorithm::ALL.map(|algorithm| {
                let mut octagon = instance.given.map(to_exact);
                if algorithm != Algorithm::FloydWarshall {
                    let Ok(()) = closer.close(&mut octagon);
                }
                let Ok(()) =
                    closer.add_and_close(algorithm, &mut octagon, exact(instance.constraint));
                octagon
            });
            assert!(
                results[0] == results[1] && results[0] == results[2],
                "{seed} {variables} {density}"
            );
            assert_ne!(instance.closed, instance.expected);
        }
    }

    /// The textbook's algorithm on the whole matrix, in GMP's fractions.
    #[test]
    fn the_expected_closure_is_that_of_plain_fractions() {
        for (seed, density) in (0..40).zip([5, 20, 50, 90].into_iter().cycle()) {
            let Instance {
                mut given,
                constraint: Constraint { from, to, bound },
                expected,
                ..
            } = Instance::new(seed, 6, density);
            given.entries[place(from, to)] = bound;
            let all = || (0..12).flat_map(|i| (0..12).map(move |j| (i, j)));
            let mut matrix =
                Vec::from_iter(all().map(|(i, j)| Rational::from_f64(given.entries[place(i, j)])));
            let relax = |matrix: &mut [Option<Rational>],
                         target: usize,
                         [first, second]: [usize; 2],
                         divisor: u8| {
                let sum = matrix[first]
                    .clone()
                    .zip(matrix[second].clone())
                    .map(|(a, b)| (a + b) / divisor);
                matrix[target] = matrix[target].take().into_iter().chain(sum).min();
            };
            for (via, (i, j)) in (0..12).flat_map(|via| all().map(move |cell| (via, cell))) {
                relax(&mut matrix, 12 * i + j, [12 * i + via, 12 * via + j], 1);
            }
            all().for_each(|(i, j)| {
                relax(
                    &mut matrix,
                    12 * i + j,
                    [12 * i + (i ^ 1), 12 * (j ^ 1) + j],
                    2,
                )
            });
            for ((i, j), exact) in all().zip(matrix) {
                let ours = expected.entries[place(i, j)];
                assert!(
                    exact.map_or(ours.is_infinite(), |exact| ours.next_down() < exact
                        && exact <= ours),
                    "{seed}"
                );
                assert!(i != j || ours == 0.0, "{seed} is not consistent");
            }
        }
    }
}

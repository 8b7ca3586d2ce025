//! Seeded queries whose ground truth is exact by construction.
//!
//! They are built on an integer grid. A collision is made by choosing where and when. A miss is
//! made by keeping the two primitives on either side of a plane at both ends of the motion, and so
//! all along. Neither changes under a common drift and an invertible linear map, which hide the
//! axes. Every coordinate stays below `2^53`, and so is a double.

use super::Query;
use crate::{
    expression::Contact,
    inputs::Random,
    numeric::{Bounds, power_of_two},
};

/// The grid has `2^BITS` steps to a unit of length.
const BITS: u32 = 44;
/// Times and places of collisions are multiples of one part in so many, and thus rarely the end of
/// a box.
const PARTS: i64 = 105;

type Point = [i64; 3];

/// How the two meet or miss.
#[derive(Clone, Copy, Debug)]
enum Scene {
    /// They collide at inner points.
    Hit,
    /// They touch at a border of one, often at the very start or end.
    Graze,
    /// The first stops this many grid steps short of the second's plane.
    StopShort(i64),
    /// The first crosses that plane this many steps beside the second.
    PassBy(i64),
}

/// `count` queries of each kind.
pub(crate) fn synthetic(seed: u64, count: usize) -> Vec<Query> {
    let mut random = Random::new(seed);
    let mut query = |contact| {
        // From far below the tolerance of a search to a sixteenth of a unit.
        let gap = 1 << random.below(u64::from(BITS) - 3);
        let scene = [
            Scene::Hit,
            Scene::Graze,
            Scene::StopShort(gap),
            Scene::PassBy(gap),
        ][random.below(4) as usize];
        let is_coplanar = random.below(5) == 0 && !matches!(scene, Scene::StopShort(_));
        let points = arrange(contact, scene, is_coplanar, &mut random);
        let points = drift_and_shear(points, is_coplanar, &mut random);
        let points = points.map(|point| {
            point.map(|steps| Bounds::point(steps as f64 * power_of_two(-(BITS as i32))))
        });
        Query {
            contact,
            points,
            collides: matches!(scene, Scene::Hit | Scene::Graze),
        }
    };
    (0..count)
        .flat_map(|_| Contact::ALL.map(&mut query))
        .collect()
}

/// A multiple of `PARTS²` of at most `2^bits` in size, so that taking two shares of it is exact.
fn length(random: &mut Random, bits: u32) -> i64 {
    let most = (1 << bits) / (PARTS * PARTS);
    (random.below(2 * most as u64) as i64 - most) * PARTS * PARTS
}

/// With all points in one plane a univariate search must try every instant, so such motions are
/// kept short.
fn reach(is_coplanar: bool) -> u32 {
    if is_coplanar { BITS - 9 } else { BITS - 1 }
}

fn arrange(contact: Contact, scene: Scene, is_coplanar: bool, random: &mut Random) -> [Point; 8] {
    let mut vector = |bits| {
        [0, 1, 2].map(|axis| {
            if is_coplanar && axis == 2 {
                0
            } else {
                length(random, bits)
            }
        })
    };
    let mut points = [(); 8].map(|()| vector(BITS));
    for point in 0..4 {
        let motion = vector(reach(is_coplanar));
        points[point + 4] = std::array::from_fn(|axis| points[point][axis] + motion[axis]);
    }
    // The points of the first primitive, at both times.
    let first_size = if contact == Contact::EdgeEdge { 2 } else { 1 };
    let is_first = |row: usize| row % 4 < first_size;
    let (axis, gap) = match scene {
        Scene::Hit | Scene::Graze => {
            let is_grazing = matches!(scene, Scene::Graze);
            let miss = gap_at(contact, &points, shares(contact, is_grazing, random));
            for row in (0..8).filter(|&row| is_first(row)) {
                points[row] = std::array::from_fn(|axis| points[row][axis] - miss[axis]);
            }
            return points;
        }
        Scene::StopShort(gap) => (2, gap),
        Scene::PassBy(gap) => (0, gap),
    };
    for (row, point) in points.iter_mut().enumerate() {
        // The parts that come as near as the gap: all of both at the end, or the first and an edge
        // of the second.
        let is_nearest = if axis == 2 {
            row >= 4
        } else {
            is_first(row) || row % 4 >= 2
        };
        let distance = if is_nearest { 0 } else { point[axis].abs() };
        point[axis] = if is_first(row) {
            gap + distance
        } else {
            -distance
        };
    }
    if axis == 0 && !is_coplanar {
        // Else the first would seldom reach the plane of the second.
        for row in (0..8).filter(|&row| is_first(row)) {
            points[row][2] += if row < 4 { 2 << BITS } else { -2 << BITS };
        }
    }
    points
}

/// The time and the two parameters of a contact, in parts.
fn shares(contact: Contact, is_grazing: bool, random: &mut Random) -> [i64; 3] {
    let mut inner = |limit: i64| 1 + random.below(limit as u64 - 1) as i64;
    let t = inner(PARTS);
    let u = inner(PARTS - 1);
    let most = if contact == Contact::VertexFace {
        PARTS - u
    } else {
        PARTS
    };
    let v = inner(most);
    let borders = [[t, u, most], [t, 0, v], [t, 0, 0], [0, u, v], [PARTS, u, 0]];
    let border = random.pick(&borders).expect("there are borders");
    if is_grazing { border } else { [t, u, v] }
}

/// From the second primitive's point to the first's, at a time and two parameters.
fn gap_at(contact: Contact, points: &[Point; 8], [t, u, v]: [i64; 3]) -> Point {
    std::array::from_fn(|axis| {
        let share = |from: i64, to: i64, parts: i64| (to - from) / PARTS * parts;
        let [a, b, c, d] = [0, 1, 2, 3]
            .map(|row| points[row][axis] + share(points[row][axis], points[row + 4][axis], t));
        match contact {
            Contact::VertexFace => a - (b + share(b, c, u) + share(b, d, v)),
            Contact::EdgeEdge => (a + share(a, b, u)) - (c + share(c, d, v)),
        }
    })
}

/// Adds a drift, and shears each axis by the next. That takes coordinates from under `2^48` to
/// under `2^51`.
fn drift_and_shear(mut points: [Point; 8], is_coplanar: bool, random: &mut Random) -> [Point; 8] {
    let drift = [(); 3].map(|()| length(random, reach(is_coplanar)));
    for point in &mut points[4..] {
        *point = std::array::from_fn(|axis| point[axis] + drift[axis]);
    }
    for axis in 0..3 {
        let slope = random.below(3) as i64 - 1;
        for point in &mut points {
            point[axis] += slope * point[(axis + 1) % 3];
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use rug::Rational;

    use super::*;

    fn exact(query: &Query) -> [[Rational; 3]; 8] {
        query
            .points
            .map(|point| point.map(|bounds| Rational::from_f64(bounds.lo).unwrap()))
    }

    /// The vectors from each corner of the second primitive to each of the first, at the time `t`.
    /// The two touch just if the origin is in their convex hull.
    fn differences(query: &Query, t: &Rational) -> Vec<[Rational; 3]> {
        let (points, first) = (
            exact(query),
            if query.contact == Contact::VertexFace {
                1
            } else {
                2
            },
        );
        let at = |row: usize, axis: usize| {
            (points[row + 4][axis].clone() - &points[row][axis]) * t + &points[row][axis]
        };
        (0..first)
            .flat_map(|a| (first..4).map(move |b| (a, b)))
            .map(|(a, b)| [0, 1, 2].map(|axis| at(a, axis) - at(b, axis)))
            .collect()
    }

    /// A miss is proven by a direction in which all those vectors are positive, at both ends of the
    /// motion.
    #[test]
    fn each_miss_has_a_separating_direction() {
        for query in synthetic(1, 100).iter().filter(|query| !query.collides) {
            let vectors = [0, 1]
                .map(|t| differences(query, &Rational::from(t)))
                .concat();
            let directions = (0..343).map(|code| [code % 7 - 3, code / 7 % 7 - 3, code / 49 - 3]);
            let is_along = |vector: &[Rational; 3], [x, y, z]: [i32; 3]| {
                vector[0].clone() * x + vector[1].clone() * y + vector[2].clone() * z > 0
            };
            assert!(
                directions
                    .into_iter()
                    .any(|direction| vectors.iter().all(|vector| is_along(vector, direction))),
                "{query:?}"
            );
        }
    }

    /// A collision is proven by a time and two parameters at which the gap is zero.
    #[test]
    fn each_collision_has_an_exact_root() {
        for query in synthetic(1, 40).iter().filter(|query| query.collides) {
            let is_root_time = |t: i64| {
                let vectors = differences(query, &Rational::from((t, PARTS)));
                let grid = |vector: &[Rational; 3]| {
                    vector
                        .each_ref()
                        .map(|x| ((x.clone() * PARTS) << BITS).numer().to_i128().unwrap())
                };
                let [origin, one, other] = [0, 1, 2].map(|corner| grid(&vectors[corner]));
                let mut parameters =
                    (0..=PARTS as i128).flat_map(|u| (0..=PARTS as i128).map(move |v| (u, v)));
                parameters.any(|(u, v)| {
                    let gap = |axis: usize| {
                        origin[axis] * PARTS as i128
                            + (one[axis] - origin[axis]) * u
                            + (other[axis] - origin[axis]) * v
                    };
                    (0..3).all(|axis| gap(axis) == 0)
                        && (query.contact == Contact::EdgeEdge || u + v <= PARTS as i128)
                })
            };
            assert!((0..=PARTS).any(is_root_time), "{query:?}");
        }
    }
}

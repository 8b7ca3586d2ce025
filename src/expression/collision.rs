//! The functions of the two interval root finders for continuous collision detection.
//!
//! Four points move in straight lines from `t = 0` to 1: a vertex and a triangle, or the ends of
//! two edges. The variables are the four points at `t = 0`, the four at `t = 1`, and then the
//! parameters.

use super::{Builder, Program};
use crate::operator::Operator;

/// What may collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "cli",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub(crate) enum Contact {
    /// The point p, and the triangle a, b, c.
    VertexFace,
    /// The edges a, b and c, d.
    EdgeEdge,
}

impl Contact {
    /// Both.
    pub(crate) const ALL: [Self; 2] = [Self::VertexFace, Self::EdgeEdge];

    /// Its name in folders and results.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::VertexFace => "vertex-face",
            Self::EdgeEdge => "edge-edge",
        }
    }

    /// One component of the gap between the two at `t`, `u` and `v`. A point is one variable here.
    pub(crate) fn gap(self) -> Program {
        let mut vectors = VectorBuilder::default();
        let [t, u, v] = [8, 9, 10].map(|variable| vectors.0.variable(variable));
        let root = match (self, vectors.positions::<1>(t)) {
            (Self::VertexFace, [p, a, b, c]) => {
                let ab = vectors.minus(b, a);
                let ac = vectors.minus(c, a);
                let along_ab = vectors.zip(Operator::Mul, [u], ab);
                let along_ac = vectors.zip(Operator::Mul, [v], ac);
                let partial = vectors.zip(Operator::Add, a, along_ab);
                let on_face = vectors.zip(Operator::Add, partial, along_ac);
                vectors.minus(p, on_face)
            }
            (Self::EdgeEdge, [a, b, c, d]) => {
                let second = vectors.between(c, d, v);
                let first = vectors.between(a, b, u);
                vectors.minus(second, first)
            }
        };
        vectors.0.finish(root[0])
    }

    /// Functions of `t` alone: one that is zero when the points are coplanar, and three whose signs
    /// then tell whether the two touch.
    pub(crate) fn coplanarity_and_sides(self) -> [Program; 4] {
        let mut vectors = VectorBuilder::default();
        let t = vectors.0.variable(24);
        let roots = match (self, vectors.positions::<3>(t)) {
            (Self::VertexFace, [p, a, b, c]) => {
                let offset = vectors.minus(p, a);
                let normal = vectors.normal([a, b], [a, c]);
                let sides = [[a, b, c], [b, a, c], [c, a, b]].map(|[q, r, s]| {
                    let [towards_p, towards_q] =
                        [p, q].map(|point| vectors.normal([r, s], [r, point]));
                    vectors.dot(towards_p, towards_q)
                });
                [vectors.dot(offset, normal), sides[0], sides[1], sides[2]]
            }
            (Self::EdgeEdge, [a, b, c, d]) => {
                let across = vectors.normal([a, b], [c, d]);
                let offset = vectors.minus(c, a);
                let normal = vectors.normal([a, b], [a, c]);
                let sides = [[b, c], [c, a], [a, b]].map(|[first, second]| {
                    let turn = vectors.normal([d, first], [d, second]);
                    vectors.dot(turn, normal)
                });
                [vectors.dot(across, offset), sides[0], sides[1], sides[2]]
            }
        };
        roots.map(|root| vectors.0.finish(root))
    }

    /// The programs of both, which get fused kernels.
    pub(crate) fn programs() -> Vec<Program> {
        Self::ALL
            .into_iter()
            .flat_map(|contact| {
                contact
                    .coplanarity_and_sides()
                    .into_iter()
                    .chain([contact.gap()])
            })
            .collect()
    }
}

/// Builds steps for vectors, which are arrays of steps.
#[derive(Default)]
struct VectorBuilder(Builder);

impl VectorBuilder {
    fn positions<const D: usize>(&mut self, t: usize) -> [[usize; D]; 4] {
        std::array::from_fn(|point| {
            let [start, end] = [point, point + 4]
                .map(|row| std::array::from_fn(|axis| self.0.variable(D * row + axis)));
            self.between(start, end, t)
        })
    }

    fn zip<const D: usize>(
        &mut self,
        operator: Operator,
        x: [usize; D],
        y: [usize; D],
    ) -> [usize; D] {
        std::array::from_fn(|axis| self.0.apply(operator, &[x[axis], y[axis]]))
    }

    fn minus<const D: usize>(&mut self, x: [usize; D], y: [usize; D]) -> [usize; D] {
        self.zip(Operator::Sub, x, y)
    }

    /// `(to - from) share + from`
    fn between<const D: usize>(
        &mut self,
        from: [usize; D],
        to: [usize; D],
        share: usize,
    ) -> [usize; D] {
        let way = self.minus(to, from);
        let part = self.zip(Operator::Mul, way, [share; D]);
        self.zip(Operator::Add, part, from)
    }

    /// The cross product of two arrows, each from its first point to its second.
    fn normal(&mut self, first: [[usize; 3]; 2], second: [[usize; 3]; 2]) -> [usize; 3] {
        let [x, y] = [first, second].map(|[from, to]| self.minus(to, from));
        let rising = self.zip(Operator::Mul, [x[1], x[2], x[0]], [y[2], y[0], y[1]]);
        let falling = self.zip(Operator::Mul, [x[2], x[0], x[1]], [y[1], y[2], y[0]]);
        self.minus(rising, falling)
    }

    fn dot(&mut self, x: [usize; 3], y: [usize; 3]) -> usize {
        let [first, second, third] = self.zip(Operator::Mul, x, y);
        let partial = self.0.apply(Operator::Add, &[first, second]);
        self.0.apply(Operator::Add, &[partial, third])
    }
}

//! Three ways to close an octagon, over any arithmetic of upper bounds.
//!
//! Variable `x` has the vertices `2x` for itself and `2x + 1` for its negative, and entry `(i, j)`
//! bounds vertex `j` minus vertex `i`. That is the same constraint as `(j ^ 1, i ^ 1)`, so only
//! half of the matrix is kept.

use crate::results::Algorithm;

/// Upper bounds, many at a time.
pub(super) trait UpperArithmetic {
    type Bound: Copy + PartialOrd;
    type Error;
    /// No bound at all. It is never an operand.
    const NONE: Self::Bound;

    /// Replaces each of `left` by a bound on its sum with the same of `right`.
    fn add(&mut self, left: &mut [Self::Bound], right: &[Self::Bound]) -> Result<(), Self::Error>;
    /// Replaces each by a bound on its half.
    fn halve(&mut self, bounds: &mut [Self::Bound]) -> Result<(), Self::Error>;
}

/// A difference-bound matrix.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Octagon<B> {
    pub vertices: usize,
    pub entries: Vec<B>,
}

/// Vertex `to` minus vertex `from` is at most `bound`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constraint<B> {
    pub from: usize,
    pub to: usize,
    pub bound: B,
}

/// Each kept entry's row and column, in order.
pub(super) fn cells(vertices: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..vertices).flat_map(|row| (0..=row | 1).map(move |column| (row, column)))
}

pub(super) fn place(row: usize, column: usize) -> usize {
    let (row, column) = if column > row | 1 {
        (column ^ 1, row ^ 1)
    } else {
        (row, column)
    };
    column + (row + 1) * (row + 1) / 2
}

impl<B: Copy> Octagon<B> {
    pub(super) fn map<C>(&self, convert: impl Fn(B) -> C) -> Octagon<C> {
        Octagon {
            vertices: self.vertices,
            entries: self.entries.iter().copied().map(convert).collect(),
        }
    }

    fn get(&self, row: usize, column: usize) -> B {
        self.entries[place(row, column)]
    }

    fn row(&self, row: usize) -> Vec<B> {
        (0..self.vertices)
            .map(|column| self.get(row, column))
            .collect()
    }

    fn column(&self, column: usize) -> Vec<B> {
        (0..self.vertices)
            .map(|row| self.get(row, column))
            .collect()
    }
}

/// Closes octagons with one arithmetic.
pub(super) struct Closer<A: UpperArithmetic> {
    pub arithmetic: A,
    /// The sums of a batch, and the entries that they may lower.
    places: Vec<usize>,
    left: Vec<A::Bound>,
    right: Vec<A::Bound>,
}

impl<A: UpperArithmetic> Closer<A> {
    pub(super) fn new(arithmetic: A) -> Self {
        Self {
            arithmetic,
            places: Vec::new(),
            left: Vec::new(),
            right: Vec::new(),
        }
    }

    /// Adds `constraint` to `octagon`, which an incremental algorithm needs closed, and closes it
    /// strongly.
    pub(super) fn add_and_close(
        &mut self,
        algorithm: Algorithm,
        octagon: &mut Octagon<A::Bound>,
        constraint: Constraint<A::Bound>,
    ) -> Result<(), A::Error> {
        if algorithm != Algorithm::Chawdhary {
            lower(
                &mut octagon.entries[place(constraint.from, constraint.to)],
                constraint.bound,
            );
        }
        match algorithm {
            Algorithm::FloydWarshall => return self.close(octagon),
            Algorithm::Mine => self.mine(octagon, constraint.from & !1)?,
            Algorithm::Chawdhary => self.chawdhary(octagon, constraint)?,
        }
        self.strengthen(octagon)
    }

    /// Floyd and Warshall's algorithm, and strengthening.
    pub(super) fn close(&mut self, octagon: &mut Octagon<A::Bound>) -> Result<(), A::Error> {
        for vertex in (0..octagon.vertices).step_by(2) {
            self.pivot(octagon, vertex)?;
        }
        self.strengthen(octagon)
    }

    /// Lets paths pass through both vertices of a variable. One at a time, the two halves of the
    /// matrix would differ.
    fn pivot(&mut self, octagon: &mut Octagon<A::Bound>, even: usize) -> Result<(), A::Error> {
        for vertex in [even, even + 1] {
            let mut ways_in = octagon.column(vertex);
            self.extend(
                &mut ways_in,
                &octagon.column(vertex ^ 1),
                octagon.get(vertex ^ 1, vertex),
            )?;
            self.connect(octagon, &ways_in, &octagon.row(vertex))?;
        }
        Ok(())
    }

    /// Miné's: all entries that have changed are in one variable's rows, or their mirror images. A
    /// path out of such a row needs one other vertex, since the rest is closed; first to the
    /// others, and then back. Then the variable is a pivot.
    fn mine(&mut self, octagon: &mut Octagon<A::Bound>, even: usize) -> Result<(), A::Error> {
        let others = Vec::from_iter((0..octagon.vertices).filter(|vertex| vertex & !1 != even));
        for ends in [&others[..], &[even, even + 1]] {
            for row in [even, even + 1] {
                for &via in &others {
                    for &end in ends {
                        self.propose(
                            place(row, end),
                            octagon.get(row, via),
                            octagon.get(via, end),
                        );
                    }
                }
            }
            self.settle(&mut octagon.entries)?;
        }
        self.pivot(octagon, even)
    }

    /// Chawdhary, Robbins and King's: a new path uses the new edge, its mirror image, or one and
    /// then the other. The ways to the ends of those two edges are found first, which leaves two
    /// sums for each entry.
    fn chawdhary(
        &mut self,
        octagon: &mut Octagon<A::Bound>,
        constraint: Constraint<A::Bound>,
    ) -> Result<(), A::Error> {
        let Constraint { from, to, bound } = constraint;
        let edges = [(from, to), (to ^ 1, from ^ 1)];
        let mut arrivals = edges.map(|_| vec![A::NONE; octagon.vertices]);
        for (arrivals, (start, _)) in arrivals.iter_mut().zip(edges) {
            self.extend(arrivals, &octagon.column(start), bound)?;
        }
        let by_one_edge = arrivals.clone();
        let onwards = edges.map(|(_, end)| octagon.row(end));
        for (edge, other_edge) in [(0, 1), (1, 0)] {
            let (start, _) = edges[edge];
            // From the end of the other edge to the end of this one.
            let mut detour = [A::NONE];
            self.extend(&mut detour, &[onwards[other_edge][start]], bound)?;
            self.extend(&mut arrivals[edge], &by_one_edge[other_edge], detour[0])?;
        }
        for (arrivals, onwards) in arrivals.iter().zip(&onwards) {
            self.connect(octagon, arrivals, onwards)?;
        }
        Ok(())
    }

    /// Bounds on two single variables bound their sum and difference.
    fn strengthen(&mut self, octagon: &mut Octagon<A::Bound>) -> Result<(), A::Error> {
        let mut halves =
            Vec::from_iter((0..octagon.vertices).map(|vertex| octagon.get(vertex, vertex ^ 1)));
        let mut finite = Vec::from_iter(halves.iter().copied().filter(|&bound| bound < A::NONE));
        if !finite.is_empty() {
            self.arithmetic.halve(&mut finite)?;
        }
        for (bound, half) in halves
            .iter_mut()
            .filter(|bound| **bound < A::NONE)
            .zip(finite)
        {
            *bound = half;
        }
        let mirrored = Vec::from_iter((0..halves.len()).map(|vertex| halves[vertex ^ 1]));
        self.connect(octagon, &halves, &mirrored)
    }

    /// Lowers each of `ways` to the same of `others` plus `last`.
    fn extend(
        &mut self,
        ways: &mut [A::Bound],
        others: &[A::Bound],
        last: A::Bound,
    ) -> Result<(), A::Error> {
        for (place, &other) in others.iter().enumerate() {
            self.propose(place, other, last);
        }
        self.settle(ways)
    }

    /// Lowers each entry to the sum of its row's way in and its column's way out.
    fn connect(
        &mut self,
        octagon: &mut Octagon<A::Bound>,
        ways_in: &[A::Bound],
        ways_out: &[A::Bound],
    ) -> Result<(), A::Error> {
        for (row, &way_in) in ways_in
            .iter()
            .enumerate()
            .filter(|&(_, &way_in)| way_in < A::NONE)
        {
            let first = place(row, 0);
            for (column, &way_out) in ways_out[..=row | 1].iter().enumerate() {
                self.propose(first + column, way_in, way_out);
            }
        }
        self.settle(&mut octagon.entries)
    }

    /// A missing bound costs no arithmetic, which is why a sparse octagon closes sooner.
    #[inline]
    fn propose(&mut self, place: usize, left: A::Bound, right: A::Bound) {
        if left < A::NONE && right < A::NONE {
            self.places.push(place);
            self.left.push(left);
            self.right.push(right);
        }
    }

    /// Computes the proposed sums in one batch, and lowers their entries to them.
    fn settle(&mut self, entries: &mut [A::Bound]) -> Result<(), A::Error> {
        let outcome = if self.places.is_empty() {
            Ok(())
        } else {
            self.arithmetic.add(&mut self.left, &self.right)
        };
        self.right.clear();
        for (&place, &sum) in self.places.iter().zip(&self.left) {
            lower(&mut entries[place], sum);
        }
        self.places.clear();
        self.left.clear();
        outcome
    }
}

/// A NaN, which only a faulty library gives, takes the entry's place and so is found out.
#[inline]
fn lower<B: PartialOrd>(entry: &mut B, bound: B) {
    let is_nan = bound.partial_cmp(&bound).is_none();
    if *entry > bound || is_nan {
        *entry = bound;
    }
}

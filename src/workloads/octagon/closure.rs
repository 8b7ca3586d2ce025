//! Three ways to close an octagon, over any arithmetic of upper bounds.
//!
//! Variable `x` has the vertices `2x` for itself and `2x + 1` for its negative, and entry `(i, j)` bounds vertex `j`
//! minus vertex `i`. That is the same constraint as `(j ^ 1, i ^ 1)`, so only half of the matrix is kept.

use crate::results::Algorithm;

/// Upper bounds, many at a time.
pub trait UpperArithmetic {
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
pub struct Octagon<B> {
    pub vertices: usize,
    pub entries: Vec<B>,
}

/// Vertex `to` minus vertex `from` is at most `bound`.
#[derive(Clone, Copy, Debug)]
pub struct Constraint<B> {
    pub from: usize,
    pub to: usize,
    pub bound: B,
}

/// Each kept entry's row and column, in order.
pub fn cells(vertices: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..vertices).flat_map(|row| (0..=row | 1).map(move |column| (row, column)))
}

pub fn place(row: usize, column: usize) -> usize {
    let (row, column) = if column > row | 1 { (column ^ 1, row ^ 1) } else { (row, column) };
    column + (row + 1) * (row + 1) / 2
}

impl<B: Copy> Octagon<B> {
    pub fn map<C>(&self, convert: impl Fn(B) -> C) -> Octagon<C> {
        Octagon { vertices: self.vertices, entries: self.entries.iter().copied().map(convert).collect() }
    }

    fn get(&self, row: usize, column: usize) -> B {
        self.entries[place(row, column)]
    }

    fn row(&self, row: usize) -> Vec<B> {
        (0..self.vertices).map(|column| self.get(row, column)).collect()
    }

    fn column(&self, column: usize) -> Vec<B> {
        (0..self.vertices).map(|row| self.get(row, column)).collect()
    }
}

/// Closes octagons with one arithmetic.
pub struct Closer<A: UpperArithmetic> {
    pub arithmetic: A,
    /// The sums of a batch, and the entries that they may lower.
    places: Vec<usize>,
    left: Vec<A::Bound>,
    right: Vec<A::Bound>,
}

impl<A: UpperArithmetic> Closer<A> {
    pub fn new(arithmetic: A) -> Self {
        Self { arithmetic, places: Vec::new(), left: Vec::new(), right: Vec::new() }
    }

    /// Adds `constraint` to `octagon`, which an incremental algorithm needs closed, and closes it strongly.
    pub fn add_and_close(
        &mut self,
        algorithm: Algorithm,
        octagon: &mut Octagon<A::Bound>,
        constraint: Constraint<A::Bound>,
    ) -> Result<(), A::Error> {
        if algorithm != Algorithm::Chawdhary {
            lower(&mut octagon.entries[place(constraint.from, constraint.to)], constraint.bound);
        }
        match algorithm {
            Algorithm::FloydWarshall => return self.close(octagon),
            Algorithm::Mine => self.mine(octagon, constraint.from & !1)?,
            Algorithm::Chawdhary => self.chawdhary(octagon, constraint)?,
        }
        self.strengthen(octagon)
    }

    /// Floyd and Warshall's algorithm, and strengthening.
    pub fn close(&mut self, octagon: &mut Octagon<A::Bound>) -> Result<(), A::Error> {
        (0..octagon.vertices).step_by(2).try_for_each(|vertex| self.pivot(octagon, vertex))?;
        self.strengthen(octagon)
    }

    /// Lets paths pass through both vertices of a variable. One at a time, the two halves of the matrix would differ.
    fn pivot(&mut self, octagon: &mut Octagon<A::Bound>, even: usize) -> Result<(), A::Error> {
        for vertex in [even, even + 1] {
            let mut ways_in = octagon.column(vertex);
            self.extend(&mut ways_in, &octagon.column(vertex ^ 1), octagon.get(vertex ^ 1, vertex))?;
            self.connect(octagon, &ways_in, &octagon.row(vertex))?;
        }
        Ok(())
    }

    /// Miné's: all entries that have changed are in one variable's rows, or their mirror images. A path out of such a
    /// row needs one other vertex, since the rest is closed; first to the others, and then back. Then the variable is a
    /// pivot.
    fn mine(&mut self, octagon: &mut Octagon<A::Bound>, even: usize) -> Result<(), A::Error> {
        let others = Vec::from_iter((0..octagon.vertices).filter(|vertex| vertex & !1 != even));
        for ends in [&others[..], &[even, even + 1]] {
            for (row, &via) in [even, even + 1].into_iter().flat_map(|row| others.iter().map(move |via| (row, via))) {
                ends.iter()
                    .for_each(|&end| self.propose(place(row, end), octagon.get(row, via), octagon.get(via, end)));
            }
            self.settle(&mut octagon.entries)?;
        }
        self.pivot(octagon, even)
    }

    /// Chawdhary, Robbins and King's: a new path uses the new edge, its mirror image, or one and then the other. The
    /// ways to the ends of those two edges are found first, which leaves two sums for each entry.
    fn chawdhary(&mut self, octagon: &mut Octagon<A::Bound>, constraint: Constraint<A::Bound>) -> Result<(), A::Error> {
        let Constraint { from, to, bound } = constraint;
        let (mut arrivals, edges) =
            ([(); 2].map(|()| vec![A::NONE; octagon.vertices]), [(from, to), (to ^ 1, from ^ 1)]);
        for (arrivals, (start, _)) in arrivals.iter_mut().zip(edges) {
            self.extend(arrivals, &octagon.column(start), bound)?;
        }
        let (once, onwards) = (arrivals.clone(), edges.map(|(_, end)| octagon.row(end)));
        for (edge, arrivals) in arrivals.iter_mut().enumerate() {
            let mut detour = [A::NONE];
            self.extend(&mut detour, &[onwards[1 - edge][edges[edge].0]], bound)?;
            self.extend(arrivals, &once[1 - edge], detour[0])?;
        }
        arrivals.iter().zip(&onwards).try_for_each(|(arrivals, onwards)| self.connect(octagon, arrivals, onwards))
    }

    /// Bounds on two single variables bound their sum and difference.
    fn strengthen(&mut self, octagon: &mut Octagon<A::Bound>) -> Result<(), A::Error> {
        let mut halves = Vec::from_iter((0..octagon.vertices).map(|vertex| octagon.get(vertex, vertex ^ 1)));
        let mut finite = Vec::from_iter(halves.iter().copied().filter(|&bound| bound < A::NONE));
        if !finite.is_empty() {
            self.arithmetic.halve(&mut finite)?;
        }
        halves.iter_mut().filter(|bound| **bound < A::NONE).zip(finite).for_each(|(bound, half)| *bound = half);
        self.connect(octagon, &halves, &Vec::from_iter((0..halves.len()).map(|vertex| halves[vertex ^ 1])))
    }

    /// Lowers each of `ways` to the same of `others` plus `last`.
    fn extend(&mut self, ways: &mut [A::Bound], others: &[A::Bound], last: A::Bound) -> Result<(), A::Error> {
        others.iter().enumerate().for_each(|(place, &other)| self.propose(place, other, last));
        self.settle(ways)
    }

    /// Lowers each entry to the sum of its row's way in and its column's way out.
    fn connect(
        &mut self,
        octagon: &mut Octagon<A::Bound>,
        ways_in: &[A::Bound],
        ways_out: &[A::Bound],
    ) -> Result<(), A::Error> {
        for (row, &way_in) in ways_in.iter().enumerate().filter(|&(_, &way_in)| way_in < A::NONE) {
            (place(row, 0)..)
                .zip(&ways_out[..=row | 1])
                .for_each(|(place, &way_out)| self.propose(place, way_in, way_out));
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

    fn settle(&mut self, entries: &mut [A::Bound]) -> Result<(), A::Error> {
        let outcome = if self.places.is_empty() { Ok(()) } else { self.arithmetic.add(&mut self.left, &self.right) };
        self.right.clear();
        self.places.drain(..).zip(self.left.drain(..)).for_each(|(place, sum)| lower(&mut entries[place], sum));
        outcome
    }
}

/// A NaN, which only a faulty library gives, takes the entry's place and so is found out.
#[inline]
fn lower<B: PartialOrd>(entry: &mut B, bound: B) {
    if *entry > bound || bound.partial_cmp(&bound).is_none() {
        *entry = bound;
    }
}

//! Continuous collision detection by interval root finding, as in section 4.5 of the paper.

mod file;
mod row;
mod search;
mod synthetic;

use rayon::ThreadPool;

use self::search::{Answer, Finder};
pub(crate) use self::{file::read, synthetic::synthetic};
use crate::{
    backends::{Backend, BackendError},
    expression::{Contact, fingerprint},
    numeric::{Bounds, SimdPath},
    parallel::in_order,
    results::{CollisionRow, Method},
};

/// The least and the most queries that are searched side by side, so that a call of a kernel has
/// many boxes.
const MIN_GROUP: usize = 32;
const MAX_GROUP: usize = 256;

/// Two moving primitives, and whether they touch at some time from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Query {
    /// What they are.
    pub contact: Contact,
    /// The four points at the start, and the four at the end. A coordinate that is no double is
    /// enclosed.
    pub points: [[Bounds; 3]; 8],
    /// The ground truth.
    pub collides: bool,
}

/// A hash of some queries, by which runs know whether they can be compared.
pub(crate) fn digest(queries: &[Query]) -> u64 {
    queries.iter().fold(
        0,
        |digest,
         Query {
             contact,
             points,
             collides,
         }| {
            let coordinates = points
                .as_flattened()
                .iter()
                .flat_map(|bounds| [bounds.lo, bounds.hi].map(f64::to_bits));
            hash(
                [digest, *contact as u64, (*collides).into()]
                    .into_iter()
                    .chain(coordinates),
            )
        },
    )
}

fn hash(words: impl Iterator<Item = u64>) -> u64 {
    fingerprint(&Vec::from_iter(words.flat_map(u64::to_le_bytes)))
}

/// How to search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// The boxes after which a query counts as a collision.
    pub max_boxes: u64,
    /// The SIMD path of our own backends.
    pub path: SimdPath,
}

/// Answers those of `queries` that are about `contact`, and calls `advance` with the size of each
/// group. Nothing if there are none, or `backend` lacks an operator.
pub(crate) fn run(
    backend: &Backend,
    (method, contact): (Method, Contact),
    queries: &[Query],
    options: Options,
    pool: &ThreadPool,
    advance: impl Fn(usize) + Sync,
) -> Result<Option<CollisionRow>, BackendError> {
    let queries = Vec::from_iter(queries.iter().filter(|query| query.contact == contact));
    if queries.is_empty() {
        return Ok(None);
    }
    // Each group takes queries from all over the list, so that slow ones spread over the threads.
    // The groups decide which boxes share a call, so they must not depend on the number of threads.
    let group_size = (queries.len() / 4).clamp(MIN_GROUP, MAX_GROUP);
    let count = queries.len().div_ceil(group_size);
    let groups = (0..count).map(|first| Vec::from_iter((first..queries.len()).step_by(count)));
    let mut finders = Vec::new();
    for _ in 0..pool.current_num_threads().min(count) {
        let Some(finder) = Finder::new(backend, method, contact, options)? else {
            return Ok(None);
        };
        finders.push(finder);
    }

    let mut row = CollisionRow {
        backend: backend.name.clone(),
        method,
        kind: contact,
        ..CollisionRow::BLANK
    };
    let mut boxes = 0;
    let mut seconds = 0.0;
    let mut digest = 0_u64;
    let work = |finder: &mut Finder, group: Vec<usize>| {
        let answered = finder.answer(&Vec::from_iter(group.iter().map(|&index| queries[index])));
        answered.map(|(answers, time)| (group, answers, time))
    };
    in_order(
        pool,
        &mut finders,
        groups,
        work,
        |(group, answers, time)| {
            for (&index, (answer, spent)) in group.iter().zip(answers) {
                let query = queries[index];
                row.false_positives += u64::from(answer != Answer::Apart && !query.collides);
                row.false_negatives += u64::from(answer == Answer::Apart && query.collides);
                row.capped += u64::from(answer == Answer::Capped);
                row.failed += u64::from(answer == Answer::Failed);
                boxes += spent;
                // A sum, on which the grouping has no influence.
                digest =
                    digest.wrapping_add(hash([index as u64, answer as u64, spent].into_iter()));
            }
            seconds += time.as_secs_f64();
            advance(group.len());
            Ok(())
        },
    )?;
    row.breaks_down = finders.iter().any(Finder::has_broken_down);
    let per_query = |total: f64| (total / queries.len() as f64 * 1e3).round() / 1e3;
    Ok(Some(CollisionRow {
        queries: queries.len() as u64,
        boxes_per_query: per_query(boxes as f64),
        us_per_query: per_query(seconds * 1e6),
        digest: format!("{digest:016x}"),
        ..row
    }))
}

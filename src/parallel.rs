//! Parallel work whose results are consumed in order, in bounded memory.

use std::{
    collections::BTreeMap,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Formulas are walked recursively, and a thread's stack may otherwise be as small as a megabyte.
pub(crate) const STACK_SIZE: usize = 16 << 20;
/// How many finished results may wait for an earlier one, for each thread.
const BACKLOG: usize = 4;

struct Sink<C, O, E> {
    consume: C,
    next: usize,
    waiting: BTreeMap<usize, Result<O, E>>,
    error: Option<E>,
    is_stopped: bool,
}

/// So many threads, or for 0 one for each core, with room on their stacks.
pub(crate) fn pool(threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_SIZE)
        .build()
}

/// Applies `work` to `items`, with one thread of `pool` for each of `states`, and gives the results
/// to `consume` in the order of the items. The first error in that order stops it.
pub(crate) fn in_order<S: Send, I, O: Send, E: Send>(
    pool: &ThreadPool,
    states: &mut [S],
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(&mut S, I) -> Result<O, E> + Sync,
    consume: impl FnMut(O) -> Result<(), E> + Send,
) -> Result<(), E> {
    let backlog = BACKLOG * states.len();
    let items = Mutex::new(items.fuse().enumerate());
    let sink = Mutex::new(Sink {
        consume,
        next: 0,
        waiting: BTreeMap::new(),
        error: None,
        is_stopped: false,
    });
    let progress = Condvar::new();
    let take = || lock(&items).next();
    let serve = |state: &mut S| {
        // Threads that wait for this one's result must not wait for ever if it panics.
        let _wake = scopeguard::guard_on_unwind((), |()| {
            lock(&sink).is_stopped = true;
            progress.notify_all();
        });
        while let Some((index, item)) = take() {
            let result = work(state, item);
            let mut sink = lock(&sink);
            sink.waiting.insert(index, result);
            sink.drain();
            progress.notify_all();
            let sink = progress.wait_while(sink, |sink| {
                !sink.is_stopped && sink.waiting.len() >= backlog
            });
            if sink.unwrap_or_else(PoisonError::into_inner).is_stopped {
                return;
            }
        }
    };
    match states {
        // On this thread, so that `work` of an outer call may make such a call.
        [only] => serve(only),
        _ => pool.scope(|scope| {
            for state in states {
                scope.spawn(|_| serve(state));
            }
        }),
    }
    let error = lock(&sink).error.take();
    match error {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

impl<C: FnMut(O) -> Result<(), E>, O, E> Sink<C, O, E> {
    fn drain(&mut self) {
        while !self.is_stopped
            && let Some(result) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            if let Err(error) = result.and_then(&mut self.consume) {
                self.error = Some(error);
                self.is_stopped = true;
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::{thread, time::Duration};

    use super::*;

    #[test]
    fn results_and_the_first_error_come_in_order() {
        let pool = pool(5).unwrap();
        let work = |_: &mut (), item: u64| {
            thread::sleep(Duration::from_micros(item % 7 * 300));
            if item < 200 { Ok(item) } else { Err(item) }
        };
        let mut consumed = Vec::new();
        let outcome = in_order(&pool, &mut [(); 5], 0.., work, |item| {
            consumed.push(item);
            Ok(())
        });
        assert_eq!((outcome, consumed), (Err(200), (0..200).collect()));
    }
}

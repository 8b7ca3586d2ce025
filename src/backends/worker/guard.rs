//! Calls into a library, through `native/guard.c`.

#![allow(unsafe_code, reason = "calling C")]

use std::{
    ffi::{c_int, c_uint},
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use super::{protocol::AfterRefusal, shared::Header};
use crate::{
    backends::library::{Kernel, Library, RawColumn},
    numeric::Operand,
};

/// The watchdog counts its own naps rather than the clock, so that a suspended machine does not look like a hang.
const NAP: Duration = Duration::from_millis(50);
/// How long one sample may take.
pub const SAMPLE_LIMIT: Duration = Duration::from_secs(2);
/// How long loading or setting up a library may take.
pub const START_LIMIT: Duration = Duration::from_secs(5);

unsafe extern "C" {
    safe fn ib_guard_reset();
    safe fn ib_guard_isolate() -> c_int;
    safe fn ib_guard_setup(setup: extern "C" fn()) -> c_int;
    fn ib_guard_each(
        kernel: Kernel,
        operands: *const RawColumn,
        lo: *mut f64,
        hi: *mut f64,
        count: usize,
        status: *mut u16,
        row: *mut usize,
        may_go_on: c_int,
    );
    fn ib_guard_all(
        kernel: Kernel,
        operands: *const RawColumn,
        lo: *mut f64,
        hi: *mut f64,
        count: usize,
        stride: usize,
    ) -> c_int;
    fn ib_guard_copy(seconds: c_uint) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Gives this thread, and those that it starts, the default floating-point environment. A library that is linked into
/// the program may have changed it before `main`.
pub fn reset_environment() {
    ib_guard_reset();
}

/// Runs `work` in a copy of this process, so that only what it writes to shared memory remains. Returns whether the
/// system can do that.
pub fn in_a_copy(work: impl FnOnce()) -> bool {
    // SAFETY: the only other thread is the watchdog, which takes no locks, and the copy never returns from here.
    match unsafe { ib_guard_copy(SAMPLE_LIMIT.as_secs() as c_uint) } {
        1 => {
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            _exit(0)
        }
        outcome => outcome == 0,
    }
}

/// How a kernel is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// In the calls that the samples' status gives, marking what goes wrong.
    Guarded(AfterRefusal),
    /// For one sample at a time, and nothing else.
    Single,
    /// For all samples at once.
    Batch,
}

/// The only way into a library's code.
pub struct Guard {
    watched: Arc<(Header, AtomicUsize)>,
    columns: Vec<RawColumn>,
}

impl Guard {
    /// Silences this process, and starts a thread that ends it if the library stops making progress. That also ends a
    /// worker that hangs after its parent has gone.
    pub fn new(header: Header) -> io::Result<Self> {
        if ib_guard_isolate() != 0 {
            return Err(io::Error::last_os_error());
        }
        let watched = Arc::new((header, AtomicUsize::new(usize::MAX)));
        let guard = Self { watched: Arc::clone(&watched), columns: Vec::new() };
        thread::Builder::new().spawn(move || {
            let (position, allowed) = (watched.0.position(), &watched.1);
            let (mut last, mut naps) = ((0, 0), 0);
            while naps < allowed.load(Relaxed) {
                thread::sleep(NAP);
                let now = (position.crossings.load(Relaxed), position.row.load(Relaxed));
                naps = if now == last && now.0 % 2 == 1 { naps + 1 } else { 0 };
                last = now;
            }
            position.hung.store(true, Relaxed);
            _exit(1)
        })?;
        Ok(guard)
    }

    /// Sets how long the library may take from now on without making progress.
    pub fn allow(&self, limit: Duration) {
        self.watched.1.store(limit.div_duration_f64(NAP) as usize, Relaxed);
    }

    /// Runs `call`, which enters the library, under the watchdog.
    pub fn watch<T>(&self, call: impl FnOnce() -> T) -> T {
        let crossings = &self.watched.0.position().crossings;
        // A copy that died in the library has left the count odd.
        let before = crossings.load(Relaxed).next_multiple_of(2);
        crossings.store(before + 1, Relaxed);
        let result = call();
        crossings.store(before + 2, Relaxed);
        result
    }

    /// Notes that all samples before `row` are finished.
    pub fn reach(&self, row: usize) {
        self.watched.0.position().tile.store(row, Relaxed);
    }

    /// Sets the library up, and returns whether loading it had changed the floating-point environment.
    pub fn set_up(&self, library: &Library) -> bool {
        self.watch(|| ib_guard_setup(library.setup) != 0)
    }

    /// Evaluates `kernel`, whose variables `operands` must cover. Guarded calls mark their `status`, and the others
    /// return whether they went well.
    pub fn call<'a>(
        &mut self,
        kernel: Kernel,
        operands: impl Iterator<Item = Operand<'a>>,
        [lo, hi]: [&mut [f64]; 2],
        status: &mut [u16],
        entry: Entry,
    ) -> bool {
        let count = lo.len();
        self.columns.clear();
        self.columns.extend(
            operands.map(|column| RawColumn { lo: column.lo[..count].as_ptr(), hi: column.hi[..count].as_ptr() }),
        );
        let (columns, lo, hi) = (self.columns.as_ptr(), lo.as_mut_ptr(), hi[..count].as_mut_ptr());
        let row = self.watched.0.position().row.as_ptr();
        let stride = if entry == Entry::Single { 1 } else { count };
        match entry {
            // SAFETY: slicing has checked that every array has `count` rows.
            Entry::Guarded(after) => self.watch(|| unsafe {
                ib_guard_each(
                    kernel,
                    columns,
                    lo,
                    hi,
                    count,
                    status[..count].as_mut_ptr(),
                    row,
                    (after == AfterRefusal::GoOn).into(),
                );
                true
            }),
            Entry::Single | Entry::Batch => {
                // SAFETY: as above.
                self.watch(|| unsafe { ib_guard_all(kernel, columns, lo, hi, count, stride) == 0 })
            }
        }
    }
}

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

/// The watchdog counts its own naps rather than the clock, so that a suspended machine does not
/// look like a hang.
const NAP: Duration = Duration::from_millis(50);
/// How long one sample may take.
pub(super) const SAMPLE_LIMIT: Duration = Duration::from_secs(2);
/// How long loading or setting up a library may take.
pub(super) const START_LIMIT: Duration = Duration::from_secs(5);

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

/// Gives this thread, and those that it starts, the default floating-point environment. A library
/// that is linked into the program may have changed it before `main`.
pub(crate) fn reset_environment() {
    ib_guard_reset();
}

/// Runs `work` in a copy of this process, so that only what it writes to shared memory remains.
/// Returns whether the system can do that.
pub(super) fn in_a_copy(work: impl FnOnce()) -> bool {
    // SAFETY: the only other thread is the watchdog, which takes no locks, and the copy never
    // returns from here.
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
pub(super) enum Entry {
    /// In the calls that the samples' status gives, marking what goes wrong.
    Guarded(AfterRefusal),
    /// For one sample at a time, and nothing else.
    Single,
    /// For all samples at once.
    Batch,
}

/// What the watchdog's thread shares with the one that calls the library.
struct Watchdog {
    header: Header,
    /// How long the library may go without progress.
    allowed_naps: AtomicUsize,
}

impl Watchdog {
    /// Waits until the library has hung, and ends the process.
    fn run(&self) -> ! {
        let position = self.header.position();
        let mut last_seen = (0, 0);
        let mut naps = 0;
        while naps < self.allowed_naps.load(Relaxed) {
            thread::sleep(NAP);
            let crossings = position.crossings.load(Relaxed);
            let seen = (crossings, position.row.load(Relaxed));
            let is_in_library = crossings % 2 == 1;
            naps = if is_in_library && seen == last_seen {
                naps + 1
            } else {
                0
            };
            last_seen = seen;
        }
        position.hung.store(true, Relaxed);
        _exit(1)
    }
}

/// The only way into a library's code.
pub(super) struct Guard {
    watchdog: Arc<Watchdog>,
    columns: Vec<RawColumn>,
}

impl Guard {
    /// Silences this process, and starts a thread that ends it if the library stops making
    /// progress. That also ends a worker that hangs after its parent has gone.
    pub(super) fn new(header: Header) -> io::Result<Self> {
        if ib_guard_isolate() != 0 {
            return Err(io::Error::last_os_error());
        }
        let watchdog = Arc::new(Watchdog {
            header,
            allowed_naps: AtomicUsize::new(usize::MAX),
        });
        let guard = Self {
            watchdog: Arc::clone(&watchdog),
            columns: Vec::new(),
        };
        thread::Builder::new().spawn(move || watchdog.run())?;
        Ok(guard)
    }

    /// Sets how long the library may take from now on without making progress.
    pub(super) fn allow(&self, limit: Duration) {
        self.watchdog
            .allowed_naps
            .store(limit.div_duration_f64(NAP) as usize, Relaxed);
    }

    /// Runs `call`, which enters the library, under the watchdog.
    pub(super) fn watch<T>(&self, call: impl FnOnce() -> T) -> T {
        let crossings = &self.watchdog.header.position().crossings;
        // A copy that died in the library has left the count odd.
        let before = crossings.load(Relaxed).next_multiple_of(2);
        crossings.store(before + 1, Relaxed);
        let result = call();
        crossings.store(before + 2, Relaxed);
        result
    }

    /// Notes that all samples before `row` are finished.
    pub(super) fn reach(&self, row: usize) {
        self.watchdog.header.position().tile.store(row, Relaxed);
    }

    /// Sets the library up, and returns whether loading it had changed the floating-point
    /// environment.
    pub(super) fn set_up(&self, library: &Library) -> bool {
        self.watch(|| ib_guard_setup(library.setup) != 0)
    }

    /// Evaluates `kernel`, whose variables `operands` must cover. Guarded calls mark their
    /// `status`, and the others return whether they went well.
    pub(super) fn call<'a>(
        &mut self,
        kernel: Kernel,
        operands: impl Iterator<Item = Operand<'a>>,
        [lo, hi]: [&mut [f64]; 2],
        status: &mut [u16],
        entry: Entry,
    ) -> bool {
        let count = lo.len();
        self.columns.clear();
        self.columns.extend(operands.map(|column| RawColumn {
            lo: column.lo[..count].as_ptr(),
            hi: column.hi[..count].as_ptr(),
        }));
        let columns = self.columns.as_ptr();
        let lo = lo.as_mut_ptr();
        let hi = hi[..count].as_mut_ptr();
        let row = self.watchdog.header.position().row.as_ptr();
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

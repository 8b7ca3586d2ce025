//! The machine that a run is made on.

use std::env;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::backends::RUNNER_VARIABLE;

/// What may make results differ from another machine's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Platform {
    /// Such as `linux`.
    pub os: String,
    /// Such as `x86_64`.
    pub architecture: String,
    /// Rust's name for the target.
    pub target: String,
    /// The processor's own name.
    pub cpu: String,
    /// The emulator, if there is one. Timings then say nothing about real machines.
    pub emulation: Option<String>,
    /// The C mathematics library, which some backends call.
    pub libm: String,
}

impl Platform {
    /// `OS-ARCHITECTURE`, and the label if there is one.
    pub fn name(&self, label: Option<&str>) -> String {
        Vec::from_iter([&*self.os, &*self.architecture].into_iter().chain(label)).join("-")
    }

    /// This machine.
    pub fn current() -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let cpu = system
            .ok()
            .and_then(|system| Some(system.cpus().first()?.brand().trim().to_owned()));
        Self {
            os: env::consts::OS.into(),
            architecture: env::consts::ARCH.into(),
            target: env!("INTERVALBENCH_TARGET").into(),
            cpu: cpu
                .filter(|brand| !brand.is_empty())
                .unwrap_or_else(|| "unknown".into()),
            emulation: emulation(),
            libm: libm(),
        }
    }
}

/// The emulator that the user names, or else that starts our workers, or else Wine.
fn emulation() -> Option<String> {
    let named = env::var("INTERVALBENCH_EMULATION")
        .ok()
        .filter(|name| !name.is_empty());
    let runner = env::var(RUNNER_VARIABLE)
        .ok()
        .and_then(|runner| Some(runner.split_whitespace().next()?.rsplit('/').next()?.into()));
    // Wine sets this variable in each of its processes.
    named.or(runner).or_else(|| {
        (cfg!(windows) && env::var_os("WINECONFIGDIR").is_some()).then(|| "wine".into())
    })
}

#[allow(unsafe_code, reason = "calling C")]
fn libm() -> String {
    cfg_select! {
        all(target_os = "linux", target_env = "gnu") => {
            unsafe extern "C" {
                safe fn gnu_get_libc_version() -> *const std::ffi::c_char;
            }
            // SAFETY: glibc returns a static C string.
            let version = unsafe { std::ffi::CStr::from_ptr(gnu_get_libc_version()) };
            format!("glibc {}", version.to_string_lossy())
        }
        windows => "MinGW-w64".into(),
        target_env = "musl" => "musl".into(),
        _ => format!("that of {}", System::long_os_version().unwrap_or_else(|_| env::consts::OS.into())),
    }
}

//! Generates the fused kernels from `expressions/`, and compiles them with each native library that is installed.

#[allow(dead_code, unused_imports, unused_macros, reason = "the build uses a part of the library's modules")]
#[path = "src/expression/mod.rs"]
mod expression;

#[allow(dead_code, reason = "the build uses a part of the library's modules")]
#[path = "src/backends/native"]
mod native {
    pub mod codegen;
    pub mod installed;
    pub mod table;
}

#[path = "src/backends/build/adapters.rs"]
mod adapters;
#[path = "src/backends/build/rust_kernels.rs"]
mod rust_kernels;

use std::{env, error::Error, fs, path::PathBuf, process::Command};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() {
    if let Err(error) = build() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

fn build() -> Result<()> {
    println!("cargo::rerun-if-changed=native");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut programs = expression::Contact::programs();
    for (suite, text) in expression::BUILT_IN_SUITES {
        let expressions =
            expression::parse(text, suite).map_err(|error| format!("expressions/{suite}.fpcore:{error}"))?;
        programs.extend(expressions.into_iter().map(|expression| expression.program));
    }
    let kernels = native::codegen::kernels(&programs);
    fs::write(out.join("rust_kernels.rs"), rust_kernels::source(&kernels))?;
    fs::write(out.join("linked.rs"), adapters::compile_all(&out, &kernels)?)?;
    cc::Build::new().file("native/guard.c").opt_level(2).try_compile("guard")?;
    describe_rust()
}

/// Tells the manifest how the Rust backends were built.
fn describe_rust() -> Result<()> {
    let version = Command::new(env::var("RUSTC")?).arg("--version").output()?.stdout;
    println!("cargo::rustc-env=INTERVALBENCH_RUSTC={}", String::from_utf8(version)?.trim());
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?.replace('\x1f', " ");
    println!("cargo::rustc-env=INTERVALBENCH_RUSTFLAGS=-Copt-level={} {flags}", env::var("OPT_LEVEL")?);
    println!("cargo::rustc-env=INTERVALBENCH_TARGET={}", env::var("TARGET")?);
    let lock = fs::read_to_string("Cargo.lock")?;
    for name in ["maryada", "inari"] {
        let mut lines = lock.lines().skip_while(|line| *line != format!("name = \"{name}\""));
        let version =
            lines.nth(1).and_then(|line| line.split('"').nth(1)).ok_or("Cargo.lock lacks a backend's crate")?;
        println!("cargo::rustc-env=INTERVALBENCH_VERSION_{name}={version}");
    }
    Ok(())
}

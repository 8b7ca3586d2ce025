//! The `intervalbench` program.

fn main() -> std::process::ExitCode {
    intervalbench::internals::main()
}

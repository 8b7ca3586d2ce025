//! `search`.

use serde_json::Value;

use crate::support::{Outcome, Sandbox, float};

/// The exit status, and the result for `subject`.
fn search(sandbox: &Sandbox, subject: &str, arguments: &str) -> (i32, Value) {
    let outcome = Outcome::from(
        sandbox
            .command(&format!("search --json {arguments}"))
            .output()
            .unwrap(),
    );
    let object: Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    (outcome.status, object["results"][subject].clone())
}

/// On how many of ten seeds it finds a miss, which `explain` must confirm.
fn successes(sandbox: &Sandbox, backend: &str, arguments: &str) -> usize {
    let succeeds = |seed: &u64| {
        let (status, result) = search(
            sandbox,
            backend,
            &format!("--for miss --backend {backend} --seed {seed} {arguments}"),
        );
        let command = result["miss"]["command"].as_str();
        assert_eq!(status, i32::from(command.is_some()));
        command
            .inspect(|command| {
                assert_ne!(
                    sandbox.json(command)["backends"][backend]["verdict"],
                    "enclosed"
                )
            })
            .is_some()
    };
    (1..=10).filter(succeeds).count()
}

#[test]
fn the_control_is_caught_and_our_backends_are_not() {
    let sandbox = Sandbox::new();
    assert_eq!(successes(&sandbox, "rust-naive", "doppler1"), 10);
    for backend in ["rust-fast", "rust-tight"] {
        let (status, result) = search(
            &sandbox,
            backend,
            &format!("random-1 --for miss --backend {backend} --budget 2e4"),
        );
        assert!(
            status == 0 && result["evaluations"] == 20_000 && result["suspect"].is_null(),
            "{result}"
        );
    }
}

#[test]
fn the_rare_fault_of_bias_is_found() {
    let sandbox = Sandbox::new();
    if sandbox.has("bias") {
        assert!(successes(&sandbox, "bias", "random-1 --budget 100000") >= 8);
    }
}

#[test]
fn planted_rare_faults_are_found_where_random_search_fails() {
    let sandbox = Sandbox::new();
    if !sandbox.can_compile() {
        return;
    }
    sandbox.write(
        "f.fpcore",
        r#"(FPCore (x y) :name "f" :pre (and (<= 1 x 1000) (<= 1 y 1000)) (sqrt (- x y)))"#,
    );
    // Both need the difference to cancel: to some size, and to some width.
    for (name, condition) in [
        ("small", "x.lo > 1e-8 && x.lo < 2e-8"),
        ("narrow", "x.hi - x.lo < 1e-22 && x.lo > 0"),
    ] {
        sandbox.plant(
            name,
            "f.fpcore",
            &format!("'-DBEFORE=if ({condition}) result.hi = result.lo'"),
        );
        let arguments = format!("f --suite f.fpcore --plugin {name}.so --budget 5e4");
        assert!(successes(&sandbox, name, &arguments) >= 9, "{name}");
        assert_eq!(
            successes(&sandbox, name, &format!("{arguments} --strategy random")),
            0,
            "{name}"
        );
    }
}

#[test]
fn records_meet_the_precondition_repeat_and_replay() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.fpcore",
        r#"(FPCore (x) :name "f" :pre (and (<= 1 x 3) (> (* x x) 2.001)) (- (* x x) 2))"#,
    );
    for strategy in ["lsga", "genetic", "random"] {
        let arguments = format!(
            "f --suite f.fpcore --for width --backend rust-tight --budget 2e4 --strategy {strategy}"
        );
        let (_, result) = search(&sandbox, "rust-tight", &arguments);
        assert_eq!(
            result,
            search(
                &sandbox,
                "rust-tight",
                &format!("{arguments} --simd portable")
            )
            .1
        );
        assert_ne!(
            result,
            search(&sandbox, "rust-tight", &format!("{arguments} --seed 2")).1
        );
        assert!(float(result["record"]["inputs"]["x"].as_str().unwrap()).powi(2) > 2.001);
        // One ulp of 2 is 2^11 of those of 0.001.
        assert_eq!(result["ulps"], 2_048, "{strategy}");
        assert_eq!(
            sandbox.json(result["record"]["command"].as_str().unwrap())["backends"]["rust-tight"]["ulps"],
            2_048
        );
    }
}

#[test]
fn a_cancellation_at_one_double_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.fpcore",
        r#"(FPCore (x) :name "f" :pre (<= 0.001 x 1000) (- (* x x) 2))"#,
    );
    let (status, result) = search(&sandbox, "doubles", "f --suite f.fpcore --for error");
    let x = float(result["record"]["inputs"]["x"].as_str().unwrap());
    assert!(
        status == 0 && (x - std::f64::consts::SQRT_2).abs() < 1e-15,
        "{result}"
    );
    let step = &sandbox.json(result["record"]["command"].as_str().unwrap())["steps"][1];
    assert!(
        (step["error_bits"].as_f64().unwrap() - result["ulps"].as_f64().unwrap().log2()).abs()
            < 1e-9
    );
}

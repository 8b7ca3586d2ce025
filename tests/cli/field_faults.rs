//! The kinds of fault that users report are caught by a default run, on inputs that the paper does
//! not have.

use std::collections::BTreeSet;

use crate::support::{Outcome, Row, Sandbox, number};

/// A run with the default inputs and the given `fault`. Returns its exit status.
fn run(sandbox: &Sandbox, plugin: &str, fault: &str) -> i32 {
    let options = "--suite basic --suite operators --samples 5000 --timing off --queries 0";
    let arguments = format!(
        "run {options} --plugin {plugin}.so --backend {plugin} --require {plugin} --out {fault}"
    );
    Outcome::from(
        sandbox
            .command(&arguments)
            .env("FAULT", fault)
            .output()
            .unwrap(),
    )
    .status
}

/// The expressions and kinds of inputs that have a sample with one of `verdicts`.
fn marked(sandbox: &Sandbox, folder: &str, verdicts: &[&str]) -> BTreeSet<String> {
    let rows = sandbox.table(&format!("{folder}/correctness.csv"));
    let is_marked = |row: &&Row| verdicts.iter().any(|verdict| number(row, verdict) > 0);
    rows.iter()
        .filter(is_marked)
        .map(|row| format!("{} {}", row["expression"], row["inputs"]))
        .collect()
}

fn field_library() -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    sandbox
        .can_compile()
        .then(|| sandbox.build("field", "field.hpp", "--suite operators", "-O2"))?;
    Some(sandbox)
}

#[test]
fn wrong_results_are_caught_and_the_sound_library_passes() {
    let Some(sandbox) = field_library() else {
        return;
    };
    assert_eq!(run(&sandbox, "field", "none"), 0);
    assert_eq!(
        marked(
            &sandbox,
            "none",
            &["missed", "empty", "failed", "undecided"]
        ),
        BTreeSet::new()
    );
    for (fault, place) in [
        ("period", "cos wide"),
        ("pole", "tan wide"),
        ("infinite", "multiplication edge"),
        ("overflow", "multiplication edge"),
        ("underflow", "multiplication edge"),
        ("hard-to-round", "exp edge"),
        ("literal", "constant-tiny-literal uniform"),
    ] {
        let (status, wrong) = (
            run(&sandbox, "field", fault),
            marked(&sandbox, fault, &["missed", "empty"]),
        );
        assert!(status == 1 && wrong.contains(place), "{fault}: {wrong:?}");
    }
}

#[test]
fn failures_excess_width_and_a_changed_environment_are_shown() {
    let Some(sandbox) = field_library() else {
        return;
    };
    // Both fail on operands that are ordinary, if huge or only near a pole.
    for (fault, place) in [("huge-angle", "cos edge"), ("exception", "tan wide")] {
        assert_eq!(run(&sandbox, "field", fault), 1, "{fault}");
        assert!(
            marked(&sandbox, fault, &["failed"]).contains(place),
            "{fault}"
        );
    }

    ["none", "loose", "below-zero", "environment"]
        .into_iter()
        .for_each(|fault| _ = run(&sandbox, "field", fault));
    let width = |folder: &str, expression| {
        sandbox.row_with(&format!("{folder}/width.csv"), expression, "edge", "field")
    };
    assert!(number(&width("none", "multiplication"), "excess_max") <= 2);
    assert!(number(&width("loose", "multiplication"), "excess_max") >= 1_000);
    assert!(
        number(&width("below-zero", "sqrt"), "tightest")
            < number(&width("none", "sqrt"), "tightest")
    );
    assert!(
        sandbox
            .read("environment/report.html")
            .contains("left the floating-point environment changed")
    );
    assert!(
        !sandbox
            .read("none/report.html")
            .contains("left the floating-point environment changed")
    );
}

#[test]
fn a_library_without_results_on_one_kind_of_inputs_does_not_pass() {
    let sandbox = Sandbox::new();
    if sandbox.can_compile() {
        sandbox.plant("points", "basic", "'-DBEFORE=if (x.lo != x.hi) throw 1'");
        let options = "--expr sqrt --plugin points.so --backend points --require points --samples 300 \
             --timing off";
        assert!(
            sandbox
                .expect(1, &format!("run {options}"))
                .stderr
                .contains("refuses an ordinary operation")
        );
    }
}

#[test]
fn what_the_compiler_folds_or_merges_is_caught() {
    let sandbox = Sandbox::new();
    if !sandbox.can_compile() {
        return;
    }
    let suites = "--suite basic --suite operators";
    for (name, options, flags, expected) in [
        ("plain", "", "-O0 -frounding-math", &[][..]),
        ("folding", "", "-O2", &["constant-quotient uniform"]),
        (
            "merging",
            "--visible-points",
            "-O2",
            &[
                "constant-quotient uniform",
                "division edge",
                "division uniform",
            ],
        ),
    ] {
        sandbox.build(name, "switching.hpp", &format!("{suites} {options}"), flags);
        assert_eq!(
            run(&sandbox, name, name),
            i32::from(!expected.is_empty()),
            "{name}"
        );
        let mut wrong = marked(&sandbox, name, &["missed", "empty"]);
        wrong.retain(|place| !place.starts_with("arithmetic-"));
        assert_eq!(Vec::from_iter(wrong), expected, "{name}");
    }
}

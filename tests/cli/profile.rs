//! `explain` without a sample.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn profile(sandbox: &Sandbox, name: &str, options: &str) -> Value {
    sandbox.write(
        "set.fpcore",
        include_str!("../data/precision-specific.fpcore"),
    );
    sandbox.json(&format!(
        "explain {name} --suite set.fpcore --backend rust-tight {options}"
    ))
}

fn bits(step: &Value, kind: &str, figure: &str) -> f64 {
    step[kind][figure].as_f64().unwrap()
}

#[test]
fn it_shows_where_the_one_is_lost_and_where_the_error_appears() {
    let sandbox = Sandbox::new();
    let steps = &profile(&sandbox, "plain-lost-one", "--samples 9000")["steps"];
    assert!(
        steps[0]["absorbed"][1].as_u64().unwrap() > 8_800 && bits(&steps[0], "local", "max") == 0.0,
        "{steps}"
    );
    assert!(
        bits(&steps[1], "local", "mean") > 60.0 && bits(&steps[1], "accumulated", "max") < 62.0,
        "{steps}"
    );
    assert_eq!(bits(&steps[0]["growth"], "rust-tight", "mean"), 1.0);
    let text = sandbox
        .expect(0, "explain plain-lost-one --suite set.fpcore")
        .stdout;
    assert!(
        text.contains("1 is lost on") && text.contains("Most error appears at #2"),
        "{text}"
    );
}

#[test]
fn samples_on_which_a_backend_fails_are_counted() {
    let sandbox = Sandbox::new();
    if sandbox.can_compile() {
        sandbox.plant("shy", "programs", "-DBELOW=1e300 '-DFAULT=throw 1'");
        let text = sandbox
            .expect(
                0,
                "explain sqrt --plugin shy.so --backend shy,rust-fast --samples 9",
            )
            .stdout;
        assert!(
            text.contains("Left out: 9 samples on which shy has no result")
                && text.matches("Left out").count() == 1
        );
    }
}

#[test]
fn an_inherited_error_is_not_local() {
    let last = &profile(&Sandbox::new(), "plain-derivative", "")["steps"][4];
    assert!(
        bits(last, "local", "max") <= 2.0 && bits(last, "accumulated", "mean") > 20.0,
        "{last}"
    );
}

#[test]
fn a_step_that_is_meant_to_round_is_corrected_on_request_alone() {
    let sandbox = Sandbox::new();
    let [plain, fixed] =
        ["", "--fix-precision"].map(|option| profile(&sandbox, "meant-fraction", option));
    assert_eq!(fixed["meant_to_round"], json!(["#1", "#2", "#3"]));
    assert!(
        bits(&fixed["steps"][2], "accumulated", "mean") > 60.0
            && plain["steps"][2]["corrected"].is_null()
    );
    assert_eq!(bits(&fixed["steps"][2], "corrected", "max"), 0.0);
    assert_eq!(plain["steps"][2]["growth"], fixed["steps"][2]["growth"]);

    let ordinary = &profile(&sandbox, "plain-roots", "--fix-precision")["steps"][3];
    assert!(
        ordinary["corrected"] == ordinary["accumulated"]
            && bits(ordinary, "corrected", "mean") > 20.0
    );
    // Over the reals it is x, and a verdict is about the reals.
    let sample = sandbox
        .json("explain meant-nearest-integer --suite set.fpcore --at x=3.75 --backend rust-naive");
    assert_eq!(sample["backends"]["rust-naive"]["verdict"], "missed");
}

/// The figures of `docs/method.md`.
#[test]
fn precision_and_recall_on_the_labelled_set() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "set.fpcore",
        include_str!("../data/precision-specific.fpcore"),
    );
    // For each rule, the flagged among those that are meant to round, and among the others.
    let (mut totals, mut ours, mut inflation_alone) = ([0; 2], [0; 2], [0; 2]);
    for expression in sandbox
        .json("list expressions --suite set.fpcore")
        .as_array()
        .unwrap()
    {
        let name = expression["name"].as_str().unwrap();
        let (class, profile) = (
            usize::from(name.starts_with("plain")),
            profile(&sandbox, name, ""),
        );
        let any = |test: &dyn Fn(&Value) -> bool| {
            i32::from(profile["steps"].as_array().unwrap().iter().any(test))
        };
        totals[class] += 1;
        ours[class] += any(&|step| step["precision_specific"] == true);
        inflation_alone[class] += any(&|step| {
            2 * step["inflated"].as_u64().unwrap() > profile["points"].as_u64().unwrap()
        });
    }
    assert_eq!(
        (totals, ours, inflation_alone),
        ([14, 16], [12, 2], [14, 13])
    );
}

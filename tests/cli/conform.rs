//! `conform`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, shared};

const FILE: &str = "testcase mine {
    add [1, 2] [3, 4] = [4, 6];
    sqrt [-1, 4] = [0, 2];
    exp [1] = [0x1.5bf0a8b145769p1, 0x1.5bf0a8b14576ap1];
    exp [0] = [1];
    sqrt [-2, -1] = [empty];
    add [1, 2]_com [3, 4]_com = [4, 6]_com;
    fma [1] [1] [1] = [2];
}";

#[test]
fn results_are_counted_and_gated_on() {
    let sandbox = Sandbox::new();
    sandbox.write("my tests.itl", FILE);
    let records = sandbox.json("conform 'my tests.itl' --backend rust-tight,rust-fast,rust-naive")
        ["backends"]
        .take();
    let skipped = json!({"other_operator": 1, "decorations": 1});
    assert_eq!(
        records["rust-tight"]["total"],
        json!({"tightest": 5, "wider": 0, "wrong": 0, "failed": 0, "skipped": skipped})
    );
    assert!(records["rust-fast"]["operations"]["exp"]["wider"].as_u64() >= Some(1));
    assert_eq!(records["rust-naive"]["total"]["wrong"], 3);
    assert_eq!(
        records["rust-naive"]["findings"][0]["place"],
        "my tests.itl:2"
    );

    sandbox.expect(
        0,
        "conform 'my tests.itl' --backend rust-naive --require rust-fast",
    );
    let text = sandbox
        .expect(
            1,
            "conform 'my tests.itl' --backend rust-fast --require rust-naive",
        )
        .stdout;
    assert!(
        text.contains("my tests.itl:3: sqrt [-0x1.0p0, 0x1.0p2]")
            && text.contains("operator: fma 1"),
        "{text}"
    );

    sandbox.write("others.itl", "testcase t { fma [1] [1] [1] = [2]; }");
    assert!(
        sandbox
            .expect(1, "conform others.itl --require rust-tight")
            .stderr
            .contains("no verdict")
    );
}

#[test]
fn a_files_mistake_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("typo.itl", "testcase t {\n add [1] [2] = [4];\n}");
    let outcome = sandbox.expect(
        1,
        "conform typo.itl --backend rust-tight --require rust-tight",
    );
    assert!(
        outcome.stderr.contains(
            "typo.itl:2: the file's answer counts, but the tightest is [0x1.8p1, 0x1.8p1]"
        )
    );
    for (text, problem) in [
        ("testcase t {\n add [1] = [4]; }", "bad.itl:2:2: expected 2"),
        ("// nothing", "no statement"),
    ] {
        sandbox.write("bad.itl", text);
        assert!(
            sandbox
                .expect(2, "conform bad.itl")
                .stderr
                .contains(problem),
            "{text}"
        );
    }
    assert!(
        sandbox
            .expect(2, "conform absent.itl")
            .stderr
            .contains("cannot read absent.itl")
    );
}

#[test]
fn refusals_of_a_plugin_count_as_failed() {
    let sandbox = Sandbox::new();
    if sandbox.can_compile() {
        sandbox.write("tests.itl", FILE);
        sandbox.plant("strict", "basic", "-DFAULT=abort()");
        let record = sandbox.json("conform tests.itl --plugin strict.so --backend strict")["backends"]["strict"].take();
        assert_eq!(
            (
                &record["total"]["failed"],
                &record["total"]["skipped"]["unsupported"]
            ),
            (&json!(2), &json!(2))
        );
    }
}

/// The notes on standard error would be the answers that our oracle disputes.
#[test]
fn the_published_files_agree_with_the_oracle_and_with_our_backends() {
    let Some(file) = shared("itf1788/libieeep1788_elem.itl") else {
        return;
    };
    let files = fs::read_dir(file.parent().unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("conform --json --backend rust-tight,rust-fast");
    let outcome = Outcome::from(
        command
            .args(files.filter(|file| file.extension().is_some_and(|kind| kind == "itl")))
            .output()
            .unwrap(),
    );
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    let records: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let count = |backend: &str, column: &str| {
        records["backends"][backend]["total"][column]
            .as_u64()
            .unwrap()
    };
    assert!(count("rust-tight", "tightest") >= 2_555);
    assert_eq!(
        ["wider", "wrong", "failed"].map(|column| count("rust-tight", column)),
        [0; 3]
    );
    assert_eq!(
        count("rust-fast", "tightest") + count("rust-fast", "wider"),
        count("rust-tight", "tightest")
    );
}

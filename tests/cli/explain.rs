//! `explain` and `list`.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_point_is_explained() {
    let sandbox = Sandbox::new();
    let command = "explain division --at a=1 --at b=0x1.8p1 --backend rust-fast --backend rust-naive";
    let explained = sandbox.json(command);
    assert_eq!(explained["tightest"], json!(["0x1.5555555555555p-2", "0x1.5555555555556p-2"]));
    assert_eq!(explained["backends"]["rust-fast"]["lo"], "0x1.5555555555555p-2");
    assert_eq!(explained["backends"]["rust-fast"]["verdict"], "enclosed");
    assert_eq!(explained["backends"]["rust-naive"]["verdict"], "missed");
    let text = sandbox.expect(0, command).stdout;
    assert!(
        text.contains("division: a / b") && text.contains("enclosed, 1 ulp wide") && text.contains("missed by 1 ulp"),
        "{text}"
    );
}

#[test]
fn a_point_outside_the_ranges_is_explained_with_a_note() {
    let outcome = Sandbox::new().expect(0, "explain exp --at a=710 --backend rust-fast");
    assert!(outcome.stderr.contains("uniform inputs would not have this point") && outcome.stdout.contains("enclosed"));
}

#[test]
fn a_late_sample_is_the_one_that_the_run_used() {
    let sandbox = Sandbox::new();
    sandbox.run("--expr NMSE-problem-3-3-1 --backend rust-naive --samples 40000 --out out");
    let rows = sandbox.table("out/violations.csv");
    let worst = rows.iter().find(|row| row["witness"] == "worst").unwrap();
    let replayed = sandbox.json(&worst["replay"]);
    assert_eq!(replayed["inputs"]["a"], worst["point"]);
    assert_eq!(replayed["backends"]["rust-naive"]["ulps_missed"].to_string(), worst["ulps_missed"]);
}

#[test]
fn lists_show_what_there_is() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("list expressions").as_array().unwrap().len(), 132 + 25);
    assert_eq!(sandbox.json("list expressions --suite basic")[3]["name"], "division");
    let text = sandbox.expect(0, "list backends").stdout;
    for backend in sandbox.json("list backends").as_array().unwrap() {
        let facts: &[&str] = if backend["available"] == true { &["version", "compiler", "flags"] } else { &["reason"] };
        assert!(facts.iter().all(|fact| text.contains(backend[fact].as_str().unwrap())), "{backend}");
    }
}

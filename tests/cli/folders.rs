//! No result is ever lost or mixed up with another.

use std::{env::consts, fs, process::Stdio, thread, time::Duration};

use crate::support::Sandbox;

const SMALL: &str = "--expr addition --backend rust-fast --samples 10";
const LONG: &str = "--suite basic --backend rust-fast,rust-naive --samples 20000";

#[test]
fn an_earlier_run_is_moved_aside() {
    let sandbox = Sandbox::new();
    let folder = format!("results/{}-{}-mine", consts::OS, consts::ARCH);
    for seed in 1..=3 {
        sandbox.run(&format!("{SMALL} --label mine --seed {seed}"));
    }
    for (suffix, seed) in [(".old-1", 1), (".old-2", 2), ("", 3)] {
        assert_eq!(sandbox.manifest(&format!("{folder}{suffix}"))["seed"], seed);
    }
}

#[test]
fn a_strangers_folder_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("site/manifest.json", r#"{"format_version": 1, "name": "a web page"}"#);
    for option in ["", "--resume"] {
        assert!(sandbox.expect(2, &format!("run {SMALL} --out site {option}")).stderr.contains("left alone"));
    }
    assert_eq!(fs::read_dir(sandbox.path("site")).unwrap().count(), 1);
    assert!(sandbox.read("site/manifest.json").contains("a web page"));
}

#[test]
fn a_killed_run_resumes_to_the_same_files() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{LONG} --out unbroken"));

    let mut child = sandbox
        .command(&format!("run --timing off --inputs uniform {LONG} --out broken"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let judged = || sandbox.manifest("broken")["progress"]["judged"].as_u64().unwrap();
    while !sandbox.path("broken/manifest.json").exists() || judged() < 3 {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(20));
    }
    for option in ["", "--resume"] {
        assert!(
            sandbox
                .expect(2, &format!("run --timing off --inputs uniform {LONG} --out broken {option}"))
                .stderr
                .contains("another run")
        );
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(sandbox.manifest("broken")["complete"], false);
    assert!(sandbox.table("broken/correctness.csv").len() as u64 >= 2 * judged());

    // As if it had died in the middle of a row.
    sandbox.write("broken/width.csv", sandbox.read("broken/width.csv") + "half a \"row");
    for (other, cause) in
        [("--seed 2", "--seed was 1"), ("--backend maryada", "maryada"), ("--expr sin", "expression 1")]
    {
        assert!(
            sandbox
                .expect(2, &format!("run --timing off --inputs uniform {LONG} {other} --out broken --resume"))
                .stderr
                .contains(cause)
        );
    }
    for _ in 0..2 {
        assert!(sandbox.run(&format!("{LONG} --jobs 1 --out broken --resume")).stderr.contains("resuming after"));
        sandbox.assert_same_results("unbroken", "broken");
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_cannot_write_any_more_resumes_to_the_same_files() {
    use crate::support::{Outcome, PROGRAM};

    let sandbox = Sandbox::new();
    let options = "--backend rust-fast --samples 5000 --queries 0";
    sandbox.run(&format!("{options} --out whole"));

    // A limit on the size of files makes a write fail half way, as a full disk does.
    let script = format!(
        "trap '' XFSZ; ulimit -f 100; exec $INTERVALBENCH_RUNNER \"$0\" run {options} --timing off --inputs uniform --out full"
    );
    let mut shell = std::process::Command::new("bash");
    let outcome = Outcome::from(shell.args(["-c", &script, PROGRAM]).current_dir(sandbox.path("")).output().unwrap());
    assert!(outcome.status == 2 && outcome.stderr.contains("--resume"), "{}", outcome.stderr);
    assert!(sandbox.manifest("full")["progress"]["judged"].as_u64().unwrap() > 10);
    sandbox.run(&format!("{options} --out full --resume"));
    sandbox.assert_same_results("whole", "full");
}

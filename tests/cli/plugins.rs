//! Plugins as the manual describes them.

use std::process::Command;

use crate::support::{Sandbox, compiler, has_cgal, number};

/// The code block of the manual's page on plugins that starts with this line.
fn example(first_line: &str) -> String {
    let page = include_str!("../../docs/plugins.md").replace("\r\n", "\n");
    let start = page.find(first_line).unwrap();
    page[start..].split("```").next().unwrap().into()
}

#[test]
fn the_cgal_example_works() {
    let sandbox = Sandbox::new();
    if !has_cgal() || !sandbox.can_compile() {
        return;
    }
    sandbox.write("cgal.hpp", example("// cgal.hpp"));
    let commands = example("intervalbench plugin build cgal.hpp");
    let [build, run] = Vec::from_iter(
        commands
            .lines()
            .map(|line| line.trim_start_matches("intervalbench ")),
    )
    .try_into()
    .unwrap();
    sandbox.expect(0, &format!("{build} --suite basic"));
    sandbox.expect(
        0,
        &format!("{run} --inputs uniform --samples 500 --timing off --out out"),
    );
    assert_eq!(
        number(
            &sandbox.row("out/width.csv", "division", "cgal"),
            "ulps_max"
        ),
        1
    );
    assert_eq!(
        number(
            &sandbox.row("out/correctness.csv", "doppler1", "cgal"),
            "enclosed"
        ),
        500
    );
    let manifest = sandbox.manifest("out");
    let record = manifest["backends"].as_array().unwrap().last().unwrap();
    assert!(
        record["flags"]
            .as_str()
            .unwrap()
            .contains("-frounding-math")
            && record["compiler"] != "",
        "{record}"
    );
}

/// Compiles the manual's C example after `edit`, with nothing but the printed header.
fn build_by_hand(sandbox: &Sandbox, name: &str, edit: (&str, &str)) {
    sandbox.write("intervalbench.h", sandbox.expect(0, "plugin header").stdout);
    sandbox.write("tiny.c", example("/* tiny.c").replace(edit.0, edit.1));
    let arguments = [
        "-x", "c", "-Wall", "-Werror", "-shared", "-fPIC", "tiny.c", "-o", name,
    ];
    let output = Command::new(compiler())
        .args(arguments)
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn a_plugin_can_be_written_against_the_header_alone() {
    let sandbox = Sandbox::new();
    if !sandbox.can_compile() {
        return;
    }
    build_by_hand(&sandbox, "tiny.so", ("", ""));
    sandbox.expect(
        0,
        "run --plugin tiny.so --backend tiny --require tiny --samples 500 --timing off --out out",
    );
    for (expression, inputs) in [
        ("addition", "edge"),
        ("addition", "wide"),
        ("test02-sum8", "uniform"),
    ] {
        assert_eq!(
            number(
                &sandbox.row_with("out/correctness.csv", expression, inputs, "tiny"),
                "enclosed"
            ),
            500
        );
    }
    for (edit, problem) in [
        (
            ("IB_ABI_VERSION", "99"),
            "version 99 of the interface, not 1",
        ),
        (
            ("return &library", "return library.name ? NULL : &library"),
            "returns null",
        ),
        (
            ("intervalbench_plugin", "other"),
            "does not export intervalbench_plugin",
        ),
        (("\"tiny\"", "\"=tiny\""), "a name has letters"),
    ] {
        build_by_hand(&sandbox, "bad.so", edit);
        let stderr = sandbox.expect(2, "list backends --plugin bad.so").stderr;
        assert!(
            stderr.contains("cannot load the plugin bad.so") && stderr.contains(problem),
            "{stderr}"
        );
    }
}

/// `drand48` stands for a function of a library that the program links too.
#[test]
fn a_plugin_calls_its_own_functions_rather_than_the_programs() {
    let sandbox = Sandbox::new();
    if sandbox.can_compile() {
        let own = "double drand48(void) { return 0; }\nstatic int add(const ib_column *x, double *lo, \
             double *hi, size_t begin, size_t end) {\n  if (drand48() != 0) return 1;";
        build_by_hand(
            &sandbox,
            "own.so",
            (example("static int add(").lines().next().unwrap(), own),
        );
        sandbox.run("--expr addition --plugin own.so --backend tiny --samples 100 --out out");
        assert_eq!(
            number(
                &sandbox.row("out/correctness.csv", "addition", "tiny"),
                "enclosed"
            ),
            100
        );
    }
}

#[test]
fn the_header_names_every_operator() {
    let header = Sandbox::new().expect(0, "plugin header").stdout;
    for operator in intervalbench::internals::Operator::ALL {
        assert!(
            header.contains(&format!(" {}(interval", operator.name())),
            "{operator:?}"
        );
    }
}

#[test]
fn visible_points_change_the_verdict_on_boost() {
    let sandbox = Sandbox::new();
    if !sandbox.has("boost") || !sandbox.can_compile() {
        return;
    }
    sandbox.write(
        "s.fpcore",
        "(FPCore (a b) :name \"sum\" :pre (and (<= 1 a 2) (<= 1 b 2)) (+ a b))",
    );
    for (name, option) in [("hidden", ""), ("visible", "--visible-points")] {
        sandbox.expect(
            0,
            &format!(
                "plugin build boost --name {name} --suite s.fpcore --flags=-O2 {option} -o \
                 {name}.so"
            ),
        );
    }
    sandbox.run(
        "--suite s.fpcore --plugin hidden.so --plugin visible.so --backend rust-tight \
             --samples 1000 --out out",
    );
    let missed = |backend| {
        number(
            &sandbox.row("out/correctness.csv", "sum", backend),
            "missed",
        )
    };
    assert!(
        missed("hidden") == 0 && missed("visible") > 400,
        "{} and {}",
        missed("hidden"),
        missed("visible")
    );
}

//! Users' files mean what they say.

use serde_json::Value;

use crate::support::{Sandbox, float, number};

/// The real value of `name` in `f.fpcore` at `x`, which is a double, once our backend is seen to
/// enclose it.
fn value(sandbox: &Sandbox, name: &str, x: &str) -> f64 {
    let explained = sandbox.json(&format!(
        "explain {name} --suite f.fpcore --at x={x} --backend rust-tight"
    ));
    assert_eq!(
        explained["backends"]["rust-tight"]["verdict"], "enclosed",
        "{explained}"
    );
    assert_eq!(
        explained["tightest"][0], explained["tightest"][1],
        "{explained}"
    );
    float(explained["tightest"][0].as_str().unwrap())
}

fn value_of(body: &str, x: &str) -> f64 {
    let sandbox = Sandbox::new();
    sandbox.write("f.fpcore", format!("(FPCore (x) :name \"f\" {body})"));
    value(&sandbox, "f", x)
}

#[test]
fn a_name_that_the_file_defines_wins() {
    let sandbox = Sandbox::new();
    for (file, name, expected) in [
        ("shadowed-operator.fpcore", "uses-own-exp", 3.0),
        ("calls.fpcore", "uses-square", 5.0),
    ] {
        sandbox.copy_user_file(file);
        sandbox.write("f.fpcore", sandbox.read(file));
        assert_eq!(value(&sandbox, name, "2"), expected);
    }
    sandbox.write(
        "f.fpcore",
        "(FPCore early (x) (Sin x)) (FPCore Sin (t) (* 3 t)) (FPCore If (a b c) (+ a b c)) (FPCore keyword (x) (If x 1 2))
         (FPCore sqrt (x) (sqrt (* 8 x))) (FPCore same-case (x) (sqrt x)) (FPCore folded (x) (FABS x))
         (FPCore minus (x y) (- x y)) (FPCore swapped (x) (let ([y 7]) (minus y x)))
         (FPCore Exp (x) (Exp x)) (FPCore leaks (x) (free 1)) (FPCore free (y) x) (FPCore variable (x Log) (Log x))",
    );
    for (name, expected) in [
        ("early", 6.0),
        ("keyword", 5.0),
        ("sqrt", 4.0),
        ("same-case", 4.0),
        ("folded", 2.0),
        ("swapped", 5.0),
    ] {
        assert_eq!(value(&sandbox, name, "2"), expected, "{name}");
    }
    for (name, problem) in [
        ("Exp", "recursion"),
        ("leaks", "unknown variable `x`"),
        ("variable", "is a variable"),
    ] {
        assert!(
            sandbox
                .expect(2, &format!("explain {name} --suite f.fpcore"))
                .stderr
                .contains(problem),
            "{name}"
        );
    }
}

#[test]
fn ranges_are_read_through_annotations_names_and_calls() {
    let sandbox = Sandbox::new();
    sandbox.copy_user_file("annotated-pre.fpcore");
    let more = r#"(FPCore (x) :name "cast" :pre (and (cast (<= -3 x)) (not (! :round toZero (> x 5)))) (* x x))
        (FPCore (x) :name "named" :pre (let ([ok (<= -3 x 5)]) ok) (* x x))
        (FPCore (x) :name "called" :pre (<= (fabs (identity x)) 5) :pre (>= x -3) (* x x))
        (FPCore identity (x) :pre (<= 0 x 1) x)"#;
    sandbox.write("f.fpcore", sandbox.read("annotated-pre.fpcore") + more);
    sandbox.run("--suite f.fpcore --backend rust-fast --samples 100 --out out");
    let digests = Vec::from_iter(
        sandbox
            .table("out/inputs.csv")
            .into_iter()
            .map(|row| row["digest"].clone()),
    );
    assert_eq!(digests[..5], [(); 5].map(|()| digests[0].clone()));
}

#[test]
fn a_comparison_with_an_undefined_side_is_false_and_so_is_its_negation() {
    for (condition, at_minus_one, at_a_half) in [
        ("(< (log x) 0)", false, true),
        ("(>= (log x) 0)", false, false),
        ("(not (< (log x) 0))", false, false),
        ("(not (not (< (log x) 0)))", false, true),
        ("(!= (/ 1 (+ x 1)) 7)", false, true),
        ("(or (> (sqrt x) 9) (< x 0))", true, false),
        ("(not (and (< (log x) 0) (< x 0)))", false, true),
        ("(not (and (< (log x) 0) (> x 0)))", true, false),
        ("(not (< -9 (log x) -8))", false, true),
        (
            "(let ([y (log x)]) (and (> x -5) (< (+ y 1) 1)))",
            false,
            true,
        ),
        ("(let ([c (> (log x) 0)]) (not c))", false, true),
        ("(< (if (< x 0) (sqrt x) x) 1)", false, true),
    ] {
        let body = format!("(if {condition} 1 0)");
        assert_eq!(
            [value_of(&body, "-1"), value_of(&body, "0.5")],
            [at_minus_one, at_a_half].map(f64::from),
            "{condition}"
        );
    }
    assert_eq!(
        value_of("(while (> (log x) -9) ([x x (- x 1)]) x)", "2.5"),
        -0.5
    );
}

#[test]
fn no_library_is_blamed_for_an_undefined_side() {
    let sandbox = Sandbox::new();
    // In the second, intervals for the difference reach above zero although it is negative.
    sandbox.write(
        "f.fpcore",
        r#"(FPCore (x) :name "f" :pre (<= -2 x 2) (if (< (log x) 0) 1 2))
           (FPCore (x) :name "g" :pre (<= 1 x 2) (if (< (sqrt (- (- (* (/ x 3) 3) x) 1e-30)) 5) 1 2))"#,
    );
    let strict = if sandbox.has("filibpp-pred-succ") {
        ",filibpp-pred-succ"
    } else {
        ""
    };
    for oracle in ["two-tier", "exact"] {
        sandbox.run(&format!(
            "--backend rust-fast,maryada{strict} --suite f.fpcore --inputs wide --samples 200 \
             --oracle {oracle} --out {oracle}"
        ));
    }
    sandbox.assert_same_results("two-tier", "exact");
    for row in sandbox.table("exact/correctness.csv") {
        assert_eq!(number(&row, "missed") + number(&row, "empty"), 0, "{row:?}");
        let is_plain = row["expression"] == "f" && row["inputs"] == "uniform";
        assert!(!is_plain || number(&row, "enclosed") == 200, "{row:?}");
    }
}

#[test]
fn any_base_has_a_power_with_any_integer_literal() {
    for (exponent, expected) in [
        ("3000000000", 1.0),
        ("3000000001", -1.0),
        ("-2147483648", 1.0),
        ("-2147483649", -1.0),
        ("1e30", 1.0),
    ] {
        assert_eq!(
            value_of(&format!("(pow x {exponent})"), "-1"),
            expected,
            "{exponent}"
        );
    }
    assert_eq!(value_of("(pow x 3000000001)", "0"), 0.0);
}

#[test]
fn comments_and_suffixes_of_itl_files_are_read() {
    let sandbox = Sandbox::new();
    sandbox.copy_user_file("comments.itl");
    let total = &sandbox.json("conform comments.itl --backend rust-tight")["backends"]["rust-tight"]
        ["total"];
    assert!(
        total["tightest"] == 3 && total["wrong"] == 0 && total["skipped"] == serde_json::json!({}),
        "{total}"
    );
}

#[test]
fn a_label_of_a_query_may_have_any_signs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "q.txt",
        "interval<double>: 0 <= 1 <= 2\n # a: 2 <= 1 <= 0\nC#: 2 <= 1 <= 3 # b: too high\n",
    );
    let stdout = sandbox.expect(1, "verify q.txt").stdout;
    assert!(
        stdout.contains("q.txt:3: C#: the lower") && stdout.contains("interval<double>  1     0"),
        "{stdout}"
    );
}

#[test]
fn coordinates_may_be_written_as_a_spreadsheet_saves_them() {
    let sandbox = Sandbox::new();
    // A vertex that falls through a triangle, in quarters.
    let points = [
        [1, 1, 2],
        [0, 0, 0],
        [4, 0, 0],
        [0, 4, 0],
        [1, 1, -2],
        [0, 0, 0],
        [4, 0, 0],
        [0, 4, 0],
    ];
    let run = |write: &dyn Fn(f64) -> String, separator: &str, status| {
        let row = |point: [i32; 3]| {
            point.map(|quarters| write(quarters.into())).join(separator) + separator + "1\n"
        };
        sandbox.write("vertex-face.csv", points.map(row).concat());
        sandbox.expect(
            status,
            "ccd vertex-face.csv --backend rust-fast --json --out out",
        )
    };
    let inputs = |write: &dyn Fn(f64) -> String, separator| -> Value {
        run(write, separator, 0);
        serde_json::from_str::<Value>(&sandbox.read("out/ccd.manifest.json")).unwrap()["inputs"]
            .take()
    };
    let clean = inputs(&|quarters| format!("{quarters},4"), ",");
    assert_eq!(
        inputs(&|quarters| format!("{quarters:.2}E+00,4E+00"), ","),
        clean
    );
    assert_eq!(
        inputs(&|quarters| format!("{},1.0", quarters / 4.0), ","),
        clean
    );
    assert_eq!(
        inputs(&|quarters| format!("{}", quarters / 4.0), " "),
        clean
    );
    for separator in [";", "\t"] {
        assert_eq!(
            inputs(
                &|quarters| format!("{:.2}", quarters / 4.0).replace('.', ","),
                separator
            ),
            clean
        );
    }
    assert_eq!(
        inputs(
            &|quarters| format!("\"{:.2}\"", quarters / 4.0).replace('.', ","),
            ","
        ),
        clean
    );
    assert!(
        run(&|_| "6.0048E+15,4".into(), ",", 2)
            .stderr
            .contains("`6.0048E+15` has been rounded")
    );
    assert!(
        run(&|_| "1,024".into(), ";", 2)
            .stderr
            .contains("may be a decimal point")
    );
}

//! Against the data that comes with the paper, and values computed elsewhere.

use std::{collections::HashMap, fs, iter::Peekable};

use intervalbench::{
    internals::{
        Certainty, Condition, Expression, FastKernels, Oracle, Overflow, TILE, Tile, load, parse,
    },
    interval::{Bounds, SimdPath},
};

use crate::support::{Row, Sandbox, float, shared};

fn built_in() -> HashMap<String, (String, Expression)> {
    load(&[], &[])
        .unwrap()
        .into_iter()
        .map(|entry| {
            (
                entry.expression.name.clone(),
                (entry.suite, entry.expression),
            )
        })
        .collect()
}

/// An infix formula or comparison of the table as FPCore.
fn prefix(infix: &str) -> String {
    fn level<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, depth: usize) -> String {
        let Some(operators) = [[">", ">=", "<="], ["+", "-", ""], ["*", "/", ""]].get(depth) else {
            return match tokens.next().unwrap() {
                "(" => (level(tokens, 0), tokens.next()).0,
                name if name == "-" || tokens.peek() == Some(&"(") => {
                    format!("({name} {})", level(tokens, depth))
                }
                atom => atom.into(),
            };
        };
        let mut left = level(tokens, depth + 1);
        while let Some(operator) = tokens.next_if(|token| operators.contains(token)) {
            left = format!("({operator} {left} {})", level(tokens, depth + 1));
        }
        left
    }
    let spaced = infix
        .replace('(', " ( ")
        .replace(')', " ) ")
        .replace(" -", " - ");
    level(
        &mut spaced
            .strip_prefix('-')
            .map_or(spaced.clone(), |rest| format!("- {rest}"))
            .split_whitespace()
            .peekable(),
        0,
    )
}

#[test]
fn the_suites_are_the_papers_table() {
    let Some(path) = shared("paper-suite.tsv") else {
        return;
    };
    let mut ours = built_in();
    for row in csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(path)
        .unwrap()
        .deserialize::<Row>()
    {
        let row = row.unwrap();
        let (mut variables, mut conditions) = (Vec::new(), Vec::new());
        for range in row["ranges"].split("; ") {
            let [name, _, lo, hi] = range
                .split([' ', '[', ']', ','])
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()[..]
            else {
                panic!()
            };
            variables.push(name);
            conditions.push(format!("(<= {lo} {name} {hi})"));
        }
        conditions.extend(row["conditions"].split_terminator("; ").map(prefix));
        let text = format!(
            "(FPCore ({}) :pre (and {}) {})",
            variables.join(" "),
            conditions.join(" "),
            prefix(&row["formula"])
        );
        let theirs = parse(&text, "table").unwrap().remove(0);
        let (suite, expression) = ours.remove(&row["name"]).unwrap();
        assert_eq!(
            (suite.as_str(), expression.group.name()),
            (row["suite"].as_str(), row["group"].as_str())
        );
        assert_eq!(
            expression.precondition.to_string(),
            theirs.precondition.to_string(),
            "{}",
            row["name"]
        );
        assert_eq!(
            (expression.variables, expression.program),
            (theirs.variables, theirs.program),
            "{}",
            row["name"]
        );
    }
    assert!(ours.values().all(|(suite, _)| suite == "operators"));
}

#[test]
fn the_oracle_gives_the_tightest_values() {
    let Some(path) = shared("tightest.csv") else {
        return;
    };
    let (expressions, mut checked, mut bracketed) = (built_in(), 0, 0);
    for row in csv::Reader::from_path(path)
        .unwrap()
        .deserialize::<Row>()
        .map(Result::unwrap)
    {
        let expression = &expressions[&row["expression"]].1;
        let point: Vec<f64> = row["inputs"].split(' ').map(float).collect();
        let tightest = Bounds {
            lo: float(&row["lo"]),
            hi: float(&row["hi"]),
        };
        for path in SimdPath::available() {
            let mut oracle = Oracle::new(
                &expression.program,
                &Condition::ALWAYS,
                Overflow::Refused,
                Some(FastKernels::on(path)),
            );
            let truth = oracle
                .refine(
                    &Vec::from_iter(point.iter().copied().map(Bounds::point)),
                    |_| false,
                )
                .unwrap();
            assert!(
                truth.is_settled() && truth.outer == tightest,
                "{row:?}: {truth:?}"
            );

            let screening = oracle.screen(&Vec::from_iter(
                point.iter().map(|&input| Tile([input; TILE])),
            ));
            let bracket = Bounds {
                lo: screening.brackets[0].0[0],
                hi: screening.brackets[1].0[0],
            };
            assert!(
                screening.valid[0] == Certainty::Unknown || bracket.covers(tightest),
                "{row:?}: {bracket}"
            );
            bracketed +=
                usize::from(path.name() == "portable" && screening.valid[0] == Certainty::Yes);
        }
        checked += 1;
    }
    assert!(
        checked == 2_640 && bracketed > 2_600,
        "{checked} {bracketed}"
    );
}

#[test]
fn verify_finds_exactly_the_false_lines_of_the_papers_queries() {
    let (Some(queries), Some(false_lines)) = (
        shared("paper-queries.txt"),
        shared("paper-queries.false-lines.txt"),
    ) else {
        return;
    };
    let (sandbox, text) = (Sandbox::new(), fs::read_to_string(queries).unwrap());
    let expected = fs::read_to_string(false_lines).unwrap();
    sandbox.write("clean.txt", &text);
    sandbox.write(
        "windows.txt",
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
    );
    sandbox.write("returns.txt", text.replace('\n', "\r"));
    for file in ["clean.txt", "windows.txt", "returns.txt"] {
        let stdout = sandbox.expect(1, &format!("verify {file} --jobs 3")).stdout;
        let found: Vec<&str> = stdout
            .lines()
            .filter_map(|line| line.strip_prefix(file)?.split(':').nth(1))
            .collect();
        assert_eq!(found, Vec::from_iter(expected.split_whitespace()));
        let counted = |line: &str| {
            line.split_whitespace()
                .rev()
                .take(3)
                .map(|count| count.parse::<usize>().unwrap_or(0))
                .sum::<usize>()
        };
        assert_eq!(
            stdout
                .lines()
                .filter(|line| !line.starts_with(file))
                .map(counted)
                .sum::<usize>(),
            556
        );
    }
}

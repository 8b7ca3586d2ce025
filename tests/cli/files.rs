//! Files as people save them give the result of a clean one.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};

use crate::{support::Sandbox, workloads::falling_vertex};

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// Checks that `result` is the same for `clean` as for `respelt`, and for each way of saving it.
fn assert_alike(
    name: &str,
    [clean, respelt, comment]: [&str; 3],
    result: impl Fn(&Sandbox, &str) -> String,
) {
    let (head, tail) = clean.split_at(clean.len() / 2);
    let versions = [
        ("respelt", respelt.into()),
        ("CRLF", clean.replace('\n', "\r\n").into_bytes()),
        ("CR", clean.replace('\n', "\r").into()),
        ("byte-order mark", format!("\u{feff}{clean}").into()),
        ("UTF-16", utf16(&clean.replace('\n', "\r\n"))),
        ("tabs", clean.replace(' ', "\t").into()),
        (
            "blank lines",
            format!("\n{}", clean.replace('\n', "\n \n\n")).into(),
        ),
        ("no final newline", clean.trim_end().into()),
        (
            "comments",
            format!("{comment} 注释 — примечание: 1 <= 0\n{clean}").into(),
        ),
        (
            "a comment in Latin-1",
            [comment.as_bytes(), b" caf\xe9\n", clean.as_bytes()].concat(),
        ),
        ("gzip in two parts", [gzip(head), gzip(tail)].concat()),
    ];
    let outcome = |bytes: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("my files/{name}"), bytes);
        result(&sandbox, &format!("'my files/{name}'"))
    };
    let expected = outcome(clean.as_bytes());
    versions
        .iter()
        .for_each(|(how, bytes)| assert_eq!(outcome(bytes), expected, "{how}"));
}

#[test]
fn fpcore() {
    let clean = "(FPCore (x)\n :name \"f\"\n :pre (<= 0.5 x 1000)\n (/ (sqrt x) 0.25))\n";
    let respelt = "(fpcore [x] :NAME f :pre (and (>= 1E+3 x) (>= x 1/2)) (/ (Sqrt x) +0x1p-2))";
    assert_alike("f.fpcore", [clean, respelt, ";"], |sandbox, path| {
        sandbox.run(&format!(
            "--suite {path} --backend rust-fast --samples 50 --out out"
        ));
        sandbox.read("out/digests.csv")
    });
}

#[test]
fn queries() {
    let clean = "a: 1/4 <= sin(1/3) <= 1/2\na: 1/2 <= sin(1/3) <= 1\nb: -Infinity <= exp(2) <= 8\n";
    let respelt =
        "a : +.25<=Sin[1/3]<=0x1p-1 # fine\na: 5*^-1 <= SIN(1/3) <= 1.\nb: -inf <= E^2 <= 0.8E+1";
    assert_alike("q.txt", [clean, respelt, "#"], |sandbox, path| {
        let stdout = sandbox.expect(1, &format!("verify {path}")).stdout;
        stdout.split_once(": a: ").unwrap().1.into()
    });
}

#[test]
fn itl() {
    let clean = "testcase t {\n add [1.0, 2.0] [0.5, 0.5] = [1.5, 2.5];\n sqrt [4.0, infinity] = [2.0, infinity];\n}\n";
    let respelt = "TestCase t{ADD [1,2] [0x1p-1]=[15e-1,+2.5];sqrt [4,]=[2,Inf];}";
    assert_alike("t.itl", [clean, respelt, "//"], |sandbox, path| {
        sandbox
            .expect(0, &format!("conform {path} --backend rust-tight"))
            .stdout
    });
}

#[test]
fn collisions() {
    let clean = falling_vertex(-1, 1) + &falling_vertex(1, 0);
    let rows = clean
        .replace(",1\n", ",TRUE;;\n")
        .replace("1,4,1,3", "+2,8.0,\"1\",3")
        .replace(',', "; ");
    let respelt = format!("x num;x den;y num;y den;z num;z den;collides\n{rows};;;;;;\n");
    assert_alike(
        "Vertex_Face.csv",
        [&clean, &respelt, "#"],
        |sandbox, path| {
            sandbox.expect(0, &format!("ccd {path} --backend rust-fast --out out"));
            format!(
                "{} {}",
                sandbox.table("out/ccd.csv")[0]["digest"],
                sandbox
                    .read("out/ccd.manifest.json")
                    .split("checksum")
                    .next()
                    .unwrap()
            )
        },
    );
}

#[test]
fn a_gzipped_file_in_a_folder_counts_and_one_that_is_cut_short_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("vertex-face/a.CSV.gz", gzip(&falling_vertex(-1, 1)));
    sandbox.write("vertex-face/b.csv", falling_vertex(1, 0));
    assert_eq!(
        sandbox.json("ccd vertex-face --backend rust-fast")[0]["queries"],
        2
    );
    let whole = gzip(&"a: 0 <= 1 <= 2\n".repeat(100));
    sandbox.write("q.gz", &whole[..whole.len() - 6]);
    assert!(
        sandbox
            .expect(2, "verify q.gz")
            .stderr
            .contains("cannot verify q.gz")
    );
}

#[test]
fn results_that_a_windows_shell_saved_again_still_compare() {
    let sandbox = Sandbox::new();
    sandbox.write("vertex-face.csv", falling_vertex(-1, 1));
    sandbox.run("--expr exp --backend rust-naive --samples 50 --out out");
    sandbox.expect(0, "ccd vertex-face.csv --backend rust-naive --out out");
    for entry in fs::read_dir(sandbox.path("out"))
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let text = fs::read_to_string(entry.path())
            .unwrap()
            .replace('\n', "\r\n");
        sandbox.write(
            &format!("marked/{}", entry.file_name().display()),
            format!("\u{feff}{text}"),
        );
        sandbox.write(
            &format!("wide/{}", entry.file_name().display()),
            utf16(&text),
        );
    }
    sandbox.expect(0, "compare out marked wide");
}

#[test]
fn awkward_names_do_not_reach_generated_code_or_commands() {
    let sandbox = Sandbox::new();
    let names = [
        "../x",
        "<script>",
        "=SUM(1)",
        r#"a\"; b"#,
        "*/ #error",
        "twice",
        "twice",
    ];
    let form = |(index, name)| {
        format!("(FPCore ($x) :name \"{name}\" :pre (<= 1 $x 2) (sqrt (+ $x {index})))\n")
    };
    sandbox.write(
        "names.fpcore",
        String::from_iter(names.iter().enumerate().map(form)),
    );
    if sandbox.can_compile() {
        sandbox.plant("mine", "names.fpcore", "");
        sandbox.run("--suite names.fpcore --plugin mine.so --require mine --samples 20 --out out");
        assert_eq!(
            fs::read_dir(sandbox.path("out/queries")).unwrap().count(),
            names.len()
        );
    }
    let found = sandbox
        .expect(
            1,
            r#"search 'a"; b' --suite names.fpcore --for miss --backend rust-naive"#,
        )
        .stdout;
    assert_eq!(
        sandbox.json(found.lines().last().unwrap().trim())["expression"],
        r#"a"; b"#
    );
}

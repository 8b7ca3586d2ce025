//! The modules depend on one another as `docs/architecture.md` says.

use std::{collections::HashMap, fs, path::Path};

use walkdir::WalkDir;

/// The modules that `source` names after `crate::`, alone or in braces. Its tests do not count.
fn used_by(source: &str) -> Vec<&str> {
    let word = |text| str::split(text, |next: char| !next.is_alphanumeric() && next != '_').next().unwrap();
    let mut names = Vec::new();
    for path in source.split("#[cfg(test)]").next().unwrap().split("crate::").skip(1) {
        names.push(word(path));
        let mut depth = 0;
        for (index, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (0, _) => break,
                (1, '{' | ',') => names.push(word(path[index + 1..].trim_start())),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_module_uses_only_those_in_earlier_rows() {
    let rows = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| `"));
    let cells = rows.map_while(|row| row.split('|').nth(1)).enumerate();
    let row_of: HashMap<&str, usize> =
        cells.flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |module| (module, row))).collect();
    let (root, mut uses) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        let module = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        // The crate of the build script has modules of its own.
        let is_apart = ["lib", "main", "testing"].contains(&module) || file.starts_with(root.join("backends/build"));
        if !is_apart && !file.ends_with("tests.rs") {
            for used in used_by(&fs::read_to_string(&file).unwrap()).into_iter().filter(|&used| used != module) {
                assert!(row_of[used] < row_of[module], "{} uses {used}", file.display());
                uses += 1;
            }
        }
    }
    assert!(uses > 200, "{uses}");
}

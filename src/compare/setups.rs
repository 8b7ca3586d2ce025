//! What differs in the machines and the builds.

use serde::Serialize;

use super::distinct;
use crate::results::{BackendRecord, Results};

/// A fact that is not the same on all platforms.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct SetupDifference {
    /// Such as `libm` or `compiler`.
    pub fact: &'static str,
    /// The backends that it is about; none if it is about the machine.
    pub backends: Vec<String>,
    /// Its value on each platform that has one.
    pub values: Vec<Option<String>>,
}

pub(super) fn differences(runs: &[Results], backends: &[&str]) -> Vec<SetupDifference> {
    let mut found: Vec<SetupDifference> = Vec::new();
    let mut add = |fact, backend: Option<&str>, values: Vec<Option<String>>| {
        if distinct(values.iter().flatten()).len() < 2 {
            return;
        }
        let backend = backend.map(String::from);
        match found
            .iter_mut()
            .find(|earlier| earlier.fact == fact && earlier.values == values)
        {
            Some(earlier) => earlier.backends.extend(backend),
            None => found.push(SetupDifference {
                fact,
                backends: Vec::from_iter(backend),
                values,
            }),
        }
    };
    let machines: Vec<_> = runs
        .iter()
        .map(|run| run.manifest.machine_facts())
        .collect();
    for (index, (fact, _)) in machines[0].iter().enumerate() {
        add(
            fact,
            None,
            machines
                .iter()
                .map(|facts| Some(facts[index].1.clone()))
                .collect(),
        );
    }
    add(
        "SIMD path",
        None,
        runs.iter()
            .map(|run| Some(run.manifest.settings.simd.clone()))
            .collect(),
    );
    type Reader = fn(&BackendRecord) -> Option<String>;
    let backend_facts: [(&str, Reader); 3] = [
        ("version", |record| record.version.clone()),
        ("compiler", |record| record.compiler.clone()),
        ("flags", flags_without_mode),
    ];
    for (fact, read) in backend_facts {
        for &backend in backends {
            let records = runs.iter().map(|run| {
                run.manifest
                    .backend(backend)
                    .filter(|record| record.selected)
            });
            add(
                fact,
                Some(backend),
                records.map(|record| record.and_then(read)).collect(),
            );
        }
    }
    found
}

/// The macro that picks a library's mode is the same everywhere, and would keep like backends
/// apart.
fn flags_without_mode(record: &BackendRecord) -> Option<String> {
    let flags: Vec<&str> = record
        .flags
        .as_ref()?
        .split(' ')
        .filter(|flag| !flag.contains("_ROUNDING="))
        .collect();
    Some(flags.join(" "))
}

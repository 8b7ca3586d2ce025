//! Faults planted in the fast tier must stop a run.

use super::*;
use crate::{
    expression::Operator,
    inputs::{DEFAULT_SEED, InputKind},
    numeric::{Ports, StepFunction, power_of_two},
    results::{OracleMode, Results},
    suite,
};

struct Silent;

impl Observer for Silent {
    fn begin(&self, _: &'static str, _: u64) {}
    fn advance(&self, _: &str, _: u64) {}
}

/// The outcome of a run of `expression` with this arithmetic, and whether its folder says that it is complete.
fn run(expression: &str, step: StepFunction<3>) -> (Result<(), RunError>, bool) {
    let path = SimdPath::default();
    let plan = Plan {
        entries: suite::load(&[], &[expression.into()]).unwrap(),
        backends: Backend::built_in().into_iter().filter(|backend| backend.name == "rust-fast").collect(),
        settings: Settings {
            seed: DEFAULT_SEED,
            samples: 100_000,
            inputs: vec![InputKind::Uniform],
            hard_samples: 0,
            loop_samples: None,
            timing: TimingMode::Off,
            queries: 0,
            oracle: OracleMode::TwoTier,
            simd: path.name().into(),
            label: None,
        },
        path,
        kernels: Some(FastKernels { path, step }),
        jobs: 2,
    };
    let out = tempfile::tempdir().unwrap();
    let (folder, _) = Folder::create(out.path(), plan.manifest(&plan.backends)).unwrap();
    (plan.execute(folder, &Silent), Results::load(out.path()).is_ok())
}

fn sound(path: SimdPath, operator: Operator, ports: &mut Ports<3>) {
    (FastKernels::on(path).step)(path, operator, ports);
}

fn is_stopped_by_the_audit(outcome: (Result<(), RunError>, bool)) -> bool {
    matches!(outcome, (Err(RunError::Expression(_, SampleError::Audit(_))), false))
}

#[test]
fn a_sound_fast_tier_passes_the_audit() {
    std::assert_matches!(run("exp", sound), (Ok(()), true));
}

#[test]
fn an_error_of_a_thousandth_of_an_ulp_on_a_tenth_of_the_samples_is_caught() {
    assert!(is_stopped_by_the_audit(run("exp", |path, operator, ports| {
        sound(path, operator, ports);
        let Ports { operands, target: [hi, lo, _] } = ports;
        for lane in (0..hi.len()).filter(|&lane| operands[0][0][lane] > 560.0) {
            lo[lane] += hi[lane] * power_of_two(-62);
        }
    })));
}

#[test]
fn rejecting_valid_samples_is_caught() {
    // The sum under the root gets the wrong sign for some inputs, so that they look undefined.
    assert!(is_stopped_by_the_audit(run("hypot", |path, operator, ports| {
        sound(path, operator, ports);
        if operator == Operator::Add {
            ports.target[0].iter_mut().filter(|sum| **sum > 9_000.0).for_each(|sum| *sum = -*sum);
        }
    })));
}

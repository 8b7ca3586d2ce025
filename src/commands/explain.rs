//! `intervalbench explain`

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use serde_json::json;

use super::{
    Ending,
    options::{Backends, Suites, note_precisions, parse_count},
    print,
    terminal::{note, table},
};
use crate::{
    explain::Answer,
    expression::{Expression, MAX_ROUNDS, nearest_double, suggestion},
    inputs::{DEFAULT_SEED, InputKind, Sampler},
    numeric::{Bounds, Hex},
    oracle::{FastKernels, Oracle, Overflow, Truth},
    queries::Template,
    results::counted,
};

/// Show one sample in full: the real value, and each backend's interval and verdict
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench explain cos --sample 0 --backend boost
  intervalbench explain tan --at 'a=[1,2]'
  intervalbench explain division --at a=1 --at b=0x1.8p1 --backend all --json")]
pub struct Explain {
    /// The name of an expression
    #[arg(value_name = "EXPR")]
    name: String,

    /// A variable's value, in decimal or hexadecimal; it is rounded to the nearest double. An interval is [LOWER,UPPER].
    /// Give one for each
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "sample")]
    at: Vec<String>,

    /// The index of a run's sample, from 0 [default: 0]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    sample: Option<u64>,

    /// That run's seed
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,

    /// That run's kind of inputs
    #[arg(long, value_name = "KIND", default_value = "uniform", ignore_case = true)]
    inputs: InputKind,

    #[command(flatten)]
    suites: Suites,

    #[command(flatten)]
    backends: Backends,

    /// Print a JSON object, with floats as hexadecimal strings
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub(super) fn execute(self) -> Result<Ending> {
        let expression = match <[_; 1]>::try_from(self.suites.load(std::slice::from_ref(&self.name))?) {
            Ok([entry]) => {
                note_precisions(std::slice::from_ref(&entry));
                entry.expression
            }
            Err(several) => bail!("`{}` matches {} expressions: name one", self.name, several.len()),
        };
        let backends = self.backends.select(&self.backends.plugins.known_backends()?, &[])?;
        let point = self.point(&expression).with_context(|| format!("expression `{}`", expression.name))?;
        let truth = self.truth(&expression, &point)?;
        let mut answers = Vec::new();
        for backend in &backends {
            let answer = Answer::of(backend, &expression, &point, truth, self.backends.path());
            answers.push((backend.name.as_str(), answer.with_context(|| format!("backend `{}`", backend.name))?));
        }
        let render = if self.json { as_json } else { as_text };
        print(render(&expression, &point, truth, &answers))?;
        Ok(Ending::Done)
    }

    fn truth(&self, expression: &Expression, inputs: &[Bounds]) -> Result<Truth> {
        let oracle = |overflow| Oracle::new(&expression.program, &expression.precondition, overflow, None);
        let mut judge = oracle(if self.at.is_empty() { self.inputs.overflow() } else { Overflow::Allowed });
        let truth = judge.refine(inputs, |_| false);
        let truth = truth.with_context(|| format!("`{}` has no value at those inputs", expression.name))?;
        match Bounds::points(inputs) {
            None if !judge.has_exact_ranges() => {
                note("the real values are those at some corners and inner points, and the range may be wider")
            }
            Some(point) if !self.at.is_empty() => {
                if let Err(invalid) = oracle(Overflow::Refused).validate(&point) {
                    note(format_args!("uniform inputs would not have this point: {invalid}"));
                }
            }
            _ => {}
        }
        Ok(truth)
    }

    fn point(&self, expression: &Expression) -> Result<Vec<Bounds>> {
        if self.at.is_empty() {
            let kernels = Some(FastKernels::on(self.backends.path()));
            let mut sampler = Sampler::new(expression, self.inputs, self.seed, kernels)?;
            sampler.trial()?;
            return Ok(sampler.inputs(self.sample.unwrap_or(0))?);
        }
        let variables = || expression.variables.iter().map(String::as_str);
        let mut point = vec![None; expression.variables.len()];
        for setting in &self.at {
            let (name, text) =
                setting.rsplit_once('=').with_context(|| format!("expected --at NAME=VALUE, not `{setting}`"))?;
            let (name, text) = (name.trim(), text.trim());
            let slot = variables().position(|variable| variable == name);
            let slot = slot.with_context(|| format!("it has no variable `{name}`{}", suggestion(name, variables())))?;
            let value = input(text).with_context(|| format!("--at {setting}"))?;
            if point[slot].replace(value).is_some() {
                bail!("`{name}` is given twice");
            }
        }
        variables()
            .zip(point)
            .map(|(name, value)| value.ok_or_else(|| anyhow!("`{name}` needs a value: add --at {name}=...")))
            .collect()
    }
}

/// Reads a number, or an interval in brackets.
fn input(text: &str) -> Result<Bounds> {
    let bounds = match text.strip_prefix('[').and_then(|text| text.strip_suffix(']')?.split_once(',')) {
        Some((lo, hi)) => Bounds { lo: nearest_double(lo.trim())?, hi: nearest_double(hi.trim())? },
        None => Bounds::point(nearest_double(text)?),
    };
    ensure!(bounds.lo <= bounds.hi, "the lower bound is above the upper");
    ensure!(bounds.holds_a_real(), "it is past the largest double");
    Ok(bounds)
}

fn as_json(expression: &Expression, point: &[Bounds], truth: Truth, answers: &[(&str, Option<Answer>)]) -> String {
    let inputs = expression.variables.iter().zip(point).map(|(name, &Bounds { lo, hi })| {
        (name.clone(), if lo == hi { json!(Hex(lo)) } else { json!([Hex(lo), Hex(hi)]) })
    });
    let answered = answers.iter().filter_map(|(name, answer)| Some((name.to_string(), json!(answer.as_ref()?))));
    let unsupported = answers.iter().filter(|(_, answer)| answer.is_none()).map(|(name, _)| name);
    let object = json!({
        "expression": expression.name,
        "inputs": serde_json::Map::from_iter(inputs),
        "tightest": [Hex(truth.outer.lo), Hex(truth.outer.hi)],
        "settled": truth.is_settled(),
        "backends": serde_json::Map::from_iter(answered),
        "unsupported": Vec::from_iter(unsupported),
    });
    format!("{object:#}")
}

fn as_text(expression: &Expression, point: &[Bounds], truth: Truth, answers: &[(&str, Option<Answer>)]) -> String {
    let formula = Template::formula(expression);
    let inputs = expression.variables.iter().zip(point).map(|(name, &input @ Bounds { lo, hi })| {
        let decimal = if lo == hi { format!("{lo:?}") } else { format!("{lo:?} to {hi:?}") };
        format!("  {name} = {} ({decimal})\n", input.as_input())
    });
    let (lo, hi) = (truth.outer.lo, truth.outer.hi);
    let (title, about) = match Bounds::points(point) {
        _ if truth.is_cut_off() => ("real value", format!("none: its loops are cut off after {MAX_ROUNDS} rounds")),
        Some(_) if !truth.outer.is_finite() => ("real value", "beyond the largest double".into()),
        Some(_) => ("real value", format!("about {lo:?}")),
        None => ("real values", format!("about {lo:?} to {hi:?}")),
    };
    let about = if truth.is_settled() || truth.is_cut_off() { about } else { "as far as the oracle can tell".into() };
    let real = [title.into(), Hex(lo).to_string(), Hex(hi).to_string(), about];
    let rows = answers.iter().map(|(name, answer)| {
        let bound = |bound: Option<Hex>| bound.map_or("-".into(), |bound| bound.to_string());
        match answer {
            Some(answer) => [name.to_string(), bound(answer.lo), bound(answer.hi), outcome(answer)],
            None => [name.to_string(), bound(None), bound(None), "unsupported".into()],
        }
    });
    let table = table(["", "lower", "upper", ""], [real].into_iter().chain(rows));
    format!(
        "{}: {}\n{}\n{table}",
        expression.name,
        formula.as_deref().unwrap_or("(too long to show)"),
        String::from_iter(inputs)
    )
}

fn outcome(answer: &Answer) -> String {
    let details = [
        answer.ulps.map(|ulps| format!(", {} wide", counted(ulps, "ulp"))),
        answer.ulps_missed.map(|ulps| format!(" by {}", counted(ulps, "ulp"))),
        answer.cause.as_ref().map(|cause| format!(": {cause}")),
        answer.changed_environment.then(|| "; left the floating-point environment changed".into()),
    ];
    format!("{}{}", answer.verdict, String::from_iter(details.into_iter().flatten()))
}

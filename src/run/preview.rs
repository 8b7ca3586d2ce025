//! A look at the first samples of each trial, before anything is written.

use super::{Plan, RunError};
use crate::{
    inputs::Samples,
    numeric::Bounds,
    parallel::{in_order, pool},
    queries::Template,
    suite::Entry,
};

/// What that look shows.
#[derive(Debug, Default)]
pub(crate) struct Preview {
    /// About how large the queries will be.
    pub query_bytes: f64,
    /// The expressions that are too long to be written as queries.
    pub without_queries: Vec<String>,
    /// Those that are given values of ordinary size, for want of valid samples among all doubles.
    pub moderated: Vec<String>,
    /// Those with candidates whose validity even the exact tier cannot tell, and what may help.
    pub beyond_the_oracle: Vec<(String, String)>,
}

impl Plan {
    /// Checks quickly that each trial has valid samples.
    pub(crate) fn preview(&self) -> Result<Preview, RunError> {
        let pool = pool(self.jobs)?;
        let mut all = Preview::default();
        in_order(
            &pool,
            &mut vec![(); self.jobs],
            0..self.entries.len(),
            |(), index| self.preview_one(index),
            |one| {
                all.query_bytes += one.query_bytes;
                all.without_queries.extend(one.without_queries);
                all.moderated.extend(one.moderated);
                all.beyond_the_oracle.extend(one.beyond_the_oracle);
                Ok(())
            },
        )?;
        Ok(all)
    }

    fn preview_one(&self, index: usize) -> Result<Preview, RunError> {
        let entry @ Entry { expression, .. } = &self.entries[index];
        let mut preview = Preview::default();
        let template = Template::new(&expression.program);
        if template.is_none() && expression.program.is_straight() {
            preview.without_queries.push(expression.name.clone());
        }
        for trial in self.trials(index) {
            let name = trial.inputs.qualify(&expression.name);
            let mut sampler = self.sampler(trial)?;
            let (samples, effort) = sampler
                .trial()
                .map_err(|error| RunError::Expression(name.clone(), error))?;
            if sampler.is_moderated {
                preview.moderated.push(name.clone());
            }
            if effort.of_unknown_validity > 0 {
                preview.beyond_the_oracle.push((name, sampler.advice()));
            }
            if let Some(template) = &template {
                let queries = self.settings.queries.min(trial.samples);
                preview.query_bytes +=
                    self.bytes_for_each(entry, template, &samples) * queries as f64;
            }
        }
        Ok(preview)
    }

    /// The mean size of the queries of one of `samples`.
    fn bytes_for_each(&self, entry: &Entry, template: &Template, samples: &Samples) -> f64 {
        let able = self
            .backends
            .iter()
            .filter(|backend| backend.kernel_for(&entry.expression.program).is_some());
        let names = Vec::from_iter(able.map(|backend| backend.name.as_str()));
        let mut text = Vec::new();
        for row in 0..samples.rows() {
            if let Some(point) = Bounds::points(&samples.inputs(row)) {
                template.write(
                    &mut text,
                    &point,
                    names.iter().map(|&name| (name, samples.brackets.get(row))),
                );
            }
        }
        text.len() as f64 / samples.rows() as f64
    }
}

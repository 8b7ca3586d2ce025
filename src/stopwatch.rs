//! Timing in rounds. Subjects take turns, so that a drift of the machine's speed meets them all
//! alike.

/// How often each subject is timed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounds {
    /// The first rounds, which do not count.
    pub warm_up: usize,
    /// Those that do.
    pub measured: usize,
}

impl Rounds {
    /// The median, minimum, mean and standard deviation of each subject's times, to six digits;
    /// nothing for one that once has no time. `time` is told whether a round is for warming up.
    pub(crate) fn take_turns<C, E>(
        self,
        subjects: &mut [C],
        mut time: impl FnMut(&mut C, bool) -> Result<Option<f64>, E>,
    ) -> Result<Vec<Option<[f64; 4]>>, E> {
        let mut all = vec![(self.measured > 0).then(Vec::new); subjects.len()];
        for round in 0..self.warm_up + self.measured {
            for (subject, times) in subjects.iter_mut().zip(&mut all) {
                let Some(so_far) = times else { continue };
                match time(subject, round < self.warm_up)? {
                    Some(time) => so_far.push(time),
                    None => *times = None,
                }
            }
        }
        let summary =
            |mut times: Vec<f64>| statistics(&mut times[self.warm_up..]).map(to_six_digits);
        Ok(all.into_iter().map(|times| times.map(summary)).collect())
    }
}

fn to_six_digits(figure: f64) -> f64 {
    format!("{figure:.5e}").parse().expect("it is a number")
}

fn statistics(times: &mut [f64]) -> [f64; 4] {
    times.sort_by(f64::total_cmp);
    let count = times.len();
    let median = times[(count - 1) / 2].midpoint(times[count / 2]);
    let mean = times.iter().sum::<f64>() / count as f64;
    let variance =
        times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1).max(1) as f64;
    [median, times[0], mean, variance.sqrt()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warming_up_does_not_count_and_a_failure_ends_a_subject() {
        let mut subjects = [
            vec![99.0, 12.0, 2.0, 4.0, 3.0, 4.0].into_iter(),
            vec![1.0, 1.0].into_iter(),
        ];
        let times = Rounds {
            warm_up: 1,
            measured: 5,
        }
        .take_turns(&mut subjects, |times, _| Ok::<_, ()>(times.next()));
        assert_eq!(times, Ok(vec![Some([4.0, 2.0, 5.0, 4.0]), None]));
    }
}

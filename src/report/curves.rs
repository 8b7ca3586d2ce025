//! The figures of the workloads: curves that are named at their ends, and bars.

use plotters::{prelude::*, style::text_anchor::HPos};

use super::plots::{Axis, GRID, PlotError, Subject, figure, rows, text};
use crate::results;

/// What a curve is about, and its points from left to right.
pub type Curve = (Subject, Vec<[f64; 2]>);

/// The share of a figure's width that is left for the names of its curves.
const ROOM: f64 = 0.45;
const LINE: i32 = 16;

/// Widths by the number of steps.
pub fn growth(mut curves: Vec<Curve>) -> Result<String, PlotError> {
    curves.iter_mut().for_each(|(_, points)| points.sort_by(|a, b| a[0].total_cmp(&b[0])));
    let axis = Axis::logarithmic(coordinates(&curves, 0).into_iter(), "steps");
    draw(&curves, axis, f64::log10, "ulps")
}

/// Times by density.
pub fn by_density(curves: Vec<Curve>) -> Result<String, PlotError> {
    let ticks = (0..=10).map(|tenth| (f64::from(10 * tenth), format!("{}%", 10 * tenth))).collect();
    draw(&curves, Axis(0.0..100.0, ticks, "density"), |density| density, "ms")
}

fn coordinates(curves: &[Curve], axis: usize) -> Vec<f64> {
    curves.iter().flat_map(|(_, points)| points).map(|point| point[axis]).collect()
}

/// The vertical axis is logarithmic.
fn draw(curves: &[Curve], mut axis: Axis, position: fn(f64) -> f64, unit: &str) -> Result<String, PlotError> {
    let span = axis.0.clone();
    axis.0.end += ROOM * (span.end - span.start);
    let Axis(heights, ticks, _) = Axis::logarithmic(coordinates(curves, 1).into_iter(), "");
    let ticks = Vec::from_iter(
        ticks.iter().step_by(ticks.len().div_ceil(10).max(1)).map(|(at, label)| (*at, format!("{label} {unit}"))),
    );
    let height = (LINE * (curves.len() as i32 + 1)).max(260);
    figure(height as u32, axis, (heights, ticks.clone()), |area, plane| {
        ticks
            .iter()
            .try_for_each(|&(at, _)| plane.draw(&PathElement::new([(span.start, at), (span.end, at)], GRID)))?;
        let mut ends = Vec::new();
        for (subject, points) in curves {
            let points = Vec::from_iter(points.iter().map(|&[x, y]| (position(x), y.log10())));
            plane.draw(&PathElement::new(&points[..], subject.colour().stroke_width(2)))?;
            points.iter().try_for_each(|&point| plane.draw(&Circle::new(point, 3, subject.colour().filled())))?;
            ends.extend(points.last().map(|last| (plane.map_coordinate(last), subject)));
        }
        // Names keep the order of the ends, a line apart, and all within the figure.
        ends.sort_by_key(|&((_, y), _)| y);
        let (left, mut level) = (plane.map_coordinate(&(span.end, 0.0)).0 + 30, -LINE / 2);
        for (below, (end, subject)) in (0..ends.len() as i32).rev().zip(ends) {
            level = end.1.max(level + LINE).min(height - LINE / 2 - below * LINE);
            area.draw(&PathElement::new([end, (left - 4, level)], GRID))?;
            text(area, &subject.label(), (left, level), HPos::Left)?;
        }
        Ok(())
    })
}

/// A bar for each figure, which stands in its label too.
pub fn bars(bars: &[(Subject, f64)], title: &'static str) -> Result<String, PlotError> {
    let label = |value: f64| if value.fract() == 0.0 { value.to_string() } else { results::figure(value) };
    let labelled = bars
        .iter()
        .map(|(subject, value)| (Subject { name: format!("{}: {}", subject.name, label(*value)), ..*subject }, *value));
    let most = bars.iter().map(|&(_, value)| value).fold(1.0, f64::max);
    let step = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10f64.powf((most / 8.0).log10().floor().max(0.0)));
    let step = step.into_iter().find(|step| most / step <= 8.0).unwrap_or(most);
    let ticks = (0..=(most / step) as u32).map(|count| f64::from(count) * step).map(|at| (at, label(at))).collect();
    rows(&Vec::from_iter(labelled), Axis(0.0..most, ticks, title), |plane, base, subject, &value| {
        plane.draw(&Rectangle::new([(0.0, base + 0.1), (value, base + 0.7)], subject.colour().filled()))
    })
}

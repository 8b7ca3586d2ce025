//! The figures of the workloads: curves that are named at their ends, and bars.

use plotters::{prelude::*, style::text_anchor::HPos};

use super::plots::{Axis, GRID, PlotError, Subject, figure, rows, text};
use crate::results;

/// What a curve is about, and its points from left to right.
pub(super) type Curve = (Subject, Vec<[f64; 2]>);

/// The share of a figure's width that is left for the names of its curves.
const ROOM: f64 = 0.45;
const LINE: i32 = 16;

/// Widths by the number of steps.
pub(super) fn growth(mut curves: Vec<Curve>) -> Result<String, PlotError> {
    for (_, points) in &mut curves {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    }
    let axis = Axis::logarithmic(coordinates(&curves, 0).into_iter(), "steps");
    draw(&curves, axis, f64::log10, "ulps")
}

/// Times by density.
pub(super) fn by_density(curves: Vec<Curve>) -> Result<String, PlotError> {
    let ticks = (0..=10)
        .map(|tenth| (f64::from(10 * tenth), format!("{}%", 10 * tenth)))
        .collect();
    let axis = Axis {
        range: 0.0..100.0,
        ticks,
        title: "density",
    };
    draw(&curves, axis, |density| density, "ms")
}

fn coordinates(curves: &[Curve], axis: usize) -> Vec<f64> {
    curves
        .iter()
        .flat_map(|(_, points)| points)
        .map(|point| point[axis])
        .collect()
}

/// The vertical axis is logarithmic.
fn draw(
    curves: &[Curve],
    mut axis: Axis,
    position: fn(f64) -> f64,
    unit: &str,
) -> Result<String, PlotError> {
    let span = axis.range.clone();
    axis.range.end += ROOM * (span.end - span.start);
    let vertical = Axis::logarithmic(coordinates(curves, 1).into_iter(), "");
    let stride = vertical.ticks.len().div_ceil(10).max(1);
    let ticks: Vec<_> = vertical
        .ticks
        .iter()
        .step_by(stride)
        .map(|(at, label)| (*at, format!("{label} {unit}")))
        .collect();
    let height = (LINE * (curves.len() as i32 + 1)).max(260);
    figure(
        height as u32,
        axis,
        (vertical.range, ticks.clone()),
        |area, plane| {
            for &(at, _) in &ticks {
                plane.draw(&PathElement::new([(span.start, at), (span.end, at)], GRID))?;
            }
            let mut ends = Vec::new();
            for (subject, points) in curves {
                let points = Vec::from_iter(points.iter().map(|&[x, y]| (position(x), y.log10())));
                plane.draw(&PathElement::new(
                    &points[..],
                    subject.colour().stroke_width(2),
                ))?;
                for &point in &points {
                    plane.draw(&Circle::new(point, 3, subject.colour().filled()))?;
                }
                if let Some(last) = points.last() {
                    ends.push((plane.map_coordinate(last), subject));
                }
            }
            // Names keep the order of the ends, a line apart, and all within the figure.
            ends.sort_by_key(|&((_, y), _)| y);
            let left = plane.map_coordinate(&(span.end, 0.0)).0 + 30;
            let mut level = -LINE / 2;
            for (index, &(end, subject)) in ends.iter().enumerate() {
                let names_below = (ends.len() - 1 - index) as i32;
                let lowest = height - LINE / 2 - names_below * LINE;
                level = end.1.max(level + LINE).min(lowest);
                area.draw(&PathElement::new([end, (left - 4, level)], GRID))?;
                text(area, &subject.label(), (left, level), HPos::Left)?;
            }
            Ok(())
        },
    )
}

/// A bar for each figure, which stands in its label too.
pub(super) fn bars(bars: &[(Subject, f64)], title: &'static str) -> Result<String, PlotError> {
    let label = |value: f64| {
        if value.fract() == 0.0 {
            value.to_string()
        } else {
            results::figure(value)
        }
    };
    let mut labelled = Vec::new();
    for (subject, value) in bars {
        let name = format!("{}: {}", subject.name, label(*value));
        labelled.push((
            Subject {
                name,
                is_wrong: subject.is_wrong,
            },
            *value,
        ));
    }
    let most = bars.iter().map(|&(_, value)| value).fold(1.0, f64::max);
    // The least round step that needs no more than eight ticks.
    let power_of_ten = 10f64.powf((most / 8.0).log10().floor().max(0.0));
    let round_steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power_of_ten);
    let step = round_steps
        .into_iter()
        .find(|step| most / step <= 8.0)
        .unwrap_or(most);
    let ticks = (0..=(most / step) as u32)
        .map(|count| f64::from(count) * step)
        .map(|at| (at, label(at)))
        .collect();
    rows(
        &labelled,
        Axis {
            range: 0.0..most,
            ticks,
            title,
        },
        |plane, base, subject, &value| {
            plane.draw(&Rectangle::new(
                [(0.0, base + 0.1), (value, base + 0.7)],
                subject.colour().filled(),
            ))
        },
    )
}

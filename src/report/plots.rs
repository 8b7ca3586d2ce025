//! The figures, as SVG.
//!
//! Rows and points are labelled where they stand, and a backend that is not correct has a mark of
//! its own, so nothing rests on telling colours apart. The page's style sheet swaps these colours
//! for those of a dark theme.

use std::ops::Range;

use plotters::{
    coord::{Shift, types::RangedCoordf64},
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

const INK: RGBColor = RGBColor(0x1c, 0x21, 0x28);
pub(super) const GRID: RGBColor = RGBColor(0xd0, 0xd7, 0xde);
/// Okabe and Ito's blue and vermilion.
const SOUND: RGBColor = RGBColor(0x00, 0x72, 0xb2);
const WRONG: RGBColor = RGBColor(0xd5, 0x5e, 0x00);

const WIDTH: u32 = 900;
const ROW: u32 = 24;
const FONT_SIZE: u32 = 15;
/// About the width of a character.
const CHARACTER: u32 = 7;
const AXIS: u32 = 44;

pub(super) type PlotError = DrawingAreaErrorKind<std::io::Error>;
type Plane<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// What a row or a point is about.
#[derive(Clone, Debug)]
pub(super) struct Subject {
    pub name: String,
    pub is_wrong: bool,
}

impl Subject {
    pub(super) fn label(&self) -> String {
        format!("{}{}", if self.is_wrong { "✗ " } else { "" }, self.name)
    }

    pub(super) fn colour(&self) -> RGBColor {
        if self.is_wrong { WRONG } else { SOUND }
    }
}

/// An axis of a figure.
pub(super) struct Axis {
    pub range: Range<f64>,
    /// The position and the label of each tick.
    pub ticks: Vec<(f64, String)>,
    /// Only that of a horizontal axis is drawn.
    pub title: &'static str,
}

impl Axis {
    /// The logarithms of `values`, with ticks at round numbers.
    pub(super) fn logarithmic(
        values: impl Iterator<Item = f64> + Clone,
        title: &'static str,
    ) -> Self {
        let least = values.clone().fold(f64::MAX, f64::min).log10() - 0.1;
        let most = values.fold(0.0, f64::max).log10() + 0.1;
        let steps: &[f64] = match most - least {
            ..0.8 => &[1.0, 1.2, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0],
            ..2.5 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let range = least..most;
        let mut ticks = Vec::new();
        for power in least.floor() as i32..=most as i32 {
            for step in steps {
                // Parsing gives the double nearest to a round number, which a product may not.
                let scientific = format!("{step}e{power}");
                let value: f64 = scientific.parse().expect("it is a number");
                if range.contains(&value.log10()) {
                    let label = if value < 1e6 {
                        value.to_string()
                    } else {
                        scientific
                    };
                    ticks.push((value.log10(), label));
                }
            }
        }
        Self {
            range,
            ticks,
            title,
        }
    }
}

pub(super) fn text(
    area: &DrawingArea<SVGBackend, Shift>,
    text: &str,
    at: (i32, i32),
    side: HPos,
) -> Result<(), PlotError> {
    let style = ("sans-serif", FONT_SIZE)
        .into_text_style(area)
        .color(&INK)
        .pos(Pos::new(side, VPos::Center));
    area.draw_text(text, &style, at)
}

/// A figure with `x` along the bottom and a label at each of the `rows` on the left; `draw` fills
/// it.
pub(super) fn figure(
    height: u32,
    Axis {
        range: x,
        ticks,
        title,
    }: Axis,
    (y, rows): (Range<f64>, Vec<(f64, String)>),
    draw: impl FnOnce(&DrawingArea<SVGBackend, Shift>, &Plane) -> Result<(), PlotError>,
) -> Result<String, PlotError> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height + AXIS)).into_drawing_area();
        let longest_label = rows
            .iter()
            .map(|(_, label)| label.chars().count() as u32)
            .max()
            .unwrap_or(0);
        let margin = (longest_label * CHARACTER + 16).min(WIDTH / 2);
        let pixels = (margin as i32..WIDTH as i32 - 20, height as i32..4);
        let plane = area.apply_coord_spec(Cartesian2d::<RangedCoordf64, RangedCoordf64>::new(
            x.clone(),
            y.clone(),
            pixels,
        ));
        for (at, label) in ticks {
            plane.draw(&PathElement::new([(at, y.start), (at, y.end)], GRID))?;
            let (column, _) = plane.map_coordinate(&(at, y.start));
            text(&area, &label, (column, height as i32 + 12), HPos::Center)?;
        }
        text(
            &area,
            title,
            ((margin + WIDTH) as i32 / 2, (height + AXIS) as i32 - 10),
            HPos::Center,
        )?;
        for (at, label) in rows {
            let (_, level) = plane.map_coordinate(&(x.start, at));
            text(&area, &label, (margin as i32 - 8, level), HPos::Right)?;
        }
        draw(&area, &plane)?;
        area.present()?;
    }
    Ok(svg)
}

/// A figure with a row for each subject, from the top down. `draw` gets the height of each row's
/// base line.
pub(super) fn rows<T>(
    rows: &[(Subject, T)],
    axis: Axis,
    draw: impl Fn(&Plane, f64, &Subject, &T) -> Result<(), PlotError>,
) -> Result<String, PlotError> {
    let base = |index: usize| (rows.len() - 1 - index) as f64;
    let labels = rows
        .iter()
        .enumerate()
        .map(|(index, (subject, _))| (base(index) + 0.4, subject.label()))
        .collect();
    figure(
        rows.len() as u32 * ROW + 4,
        axis,
        (0.0..rows.len() as f64, labels),
        |_, plane| {
            for (index, (subject, data)) in rows.iter().enumerate() {
                draw(plane, base(index), subject, data)?;
            }
            Ok(())
        },
    )
}

/// The paper's Figures 2 and 4: a histogram of widths in each row, given as the least width and the
/// count of each bin.
pub(super) fn distributions(
    histograms: &[(Subject, Vec<(u64, u64)>)],
) -> Result<String, PlotError> {
    // Bins are drawn equally wide: one for each width below 8, and one for each power of two from
    // there on.
    let position = |ulps: u64| {
        f64::from(if ulps < 8 {
            ulps as u32
        } else {
            ulps.ilog2() + 5
        })
    };
    let last = histograms
        .iter()
        .flat_map(|(_, bins)| bins)
        .map(|&(ulps, _)| position(ulps) as u32)
        .fold(8, u32::max);
    let label = |bin: u32| match bin {
        ..8 => bin.to_string(),
        8..=15 => (1u32 << (bin - 5)).to_string(),
        _ => format!("2^{}", bin - 5),
    };
    let ticks = (0..=last)
        .step_by(last.div_ceil(12) as usize)
        .map(|bin| (f64::from(bin) + 0.5, label(bin)))
        .collect();
    let axis = Axis {
        range: 0.0..f64::from(last + 1),
        ticks,
        title: "width in ulps",
    };
    rows(histograms, axis, |plane, base, subject, bins| {
        let total = bins.iter().map(|&(_, count)| count).sum::<u64>() as f64;
        let tallest = bins.iter().map(|&(_, count)| count).max().unwrap_or(0) as f64;
        let mut outline: Vec<(f64, f64)> = Vec::new();
        // Rarer bins would not show.
        for &(ulps, count) in bins
            .iter()
            .filter(|&&(_, count)| count as f64 > total / 1e4)
        {
            let left = position(ulps);
            let top = base + 0.05 + 0.8 * count as f64 / tallest;
            // Between adjacent bins the outline does not go down to the base.
            let adjoins_previous = outline.last().is_some_and(|&(right, _)| right == left);
            if adjoins_previous {
                outline.pop();
            } else {
                outline.push((left, base));
            }
            outline.extend([(left, top), (left + 1.0, top), (left + 1.0, base)]);
        }
        plane.draw(&Polygon::new(outline, subject.colour()))
    })
}

/// The paper's Figure 3: a stroke for each expression's time in each row.
pub(super) fn timings(times: &[(Subject, Vec<f64>)]) -> Result<String, PlotError> {
    let axis = Axis::logarithmic(
        times.iter().flat_map(|(_, times)| times.iter().copied()),
        "nanoseconds for one evaluation",
    );
    rows(times, axis, |plane, base, subject, times| {
        let style = subject.colour().mix(0.6).stroke_width(2);
        for time in times {
            let at = time.log10();
            plane.draw(&PathElement::new(
                [(at, base + 0.1), (at, base + 0.7)],
                style,
            ))?;
        }
        Ok(())
    })
}

/// A point for each subject's time and width.
pub(super) fn speed_against_width(points: &[(Subject, [f64; 2])]) -> Result<String, PlotError> {
    let mut axis = Axis::logarithmic(
        points.iter().map(|(_, [time, _])| *time),
        "mean nanoseconds for one evaluation",
    );
    // Room for the last label.
    axis.range.end += 0.25 * (axis.range.end - axis.range.start);
    let span = axis.range.clone();
    let widths = Axis::logarithmic(points.iter().map(|(_, [_, width])| *width), "");
    let ticks = widths
        .ticks
        .iter()
        .map(|(at, label)| (*at, format!("{label} ulps")))
        .collect();
    figure(360, axis, (widths.range.clone(), ticks), |area, plane| {
        for &(at, _) in &widths.ticks {
            plane.draw(&PathElement::new([(span.start, at), (span.end, at)], GRID))?;
        }
        let mut placed: Vec<_> = points
            .iter()
            .map(|(subject, [time, width])| {
                (
                    subject,
                    plane.map_coordinate(&(time.log10(), width.log10())),
                )
            })
            .collect();
        placed.sort_by_key(|&(_, (x, y))| (y, x));
        let mut taken: Vec<(Range<i32>, i32)> = placed
            .iter()
            .map(|&(_, (x, y))| (x - 6..x + 6, y))
            .collect();
        for (subject, (x, y)) in placed {
            let extent = x + 12..x + 12 + (subject.name.chars().count() as u32 * CHARACTER) as i32;
            let level = free_level(&taken, &extent, y);
            area.draw(&PathElement::new([(x, y), (extent.start - 2, level)], GRID))?;
            if subject.is_wrong {
                area.draw(&Cross::new((x, y), 5, WRONG.stroke_width(3)))?;
            } else {
                area.draw(&Circle::new((x, y), 5, SOUND.filled()))?;
            }
            text(area, &subject.name, (extent.start, level), HPos::Left)?;
            taken.push((extent, level));
        }
        Ok(())
    })
}

/// The level nearest to `wanted` at which a label over the columns `extent` is clear of all that is
/// `taken`.
fn free_level(taken: &[(Range<i32>, i32)], extent: &Range<i32>, wanted: i32) -> i32 {
    let is_taken = |level: i32| {
        taken.iter().any(|(other, other_level)| {
            let shares_columns = other.start < extent.end && extent.start < other.end;
            shares_columns && (other_level - level).abs() < 14
        })
    };
    let mut distance = 0;
    loop {
        for level in [wanted + distance, wanted - distance] {
            if level > 8 && !is_taken(level) {
                return level;
            }
        }
        distance += 15;
    }
}

//! The figures, as SVG.
//!
//! Rows and points are labelled where they stand, and a backend that is not correct has a mark of its own, so nothing
//! rests on telling colours apart. The page's style sheet swaps these colours for those of a dark theme.

use std::ops::Range;

use plotters::{
    coord::{Shift, types::RangedCoordf64},
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

const INK: RGBColor = RGBColor(0x1c, 0x21, 0x28);
pub const GRID: RGBColor = RGBColor(0xd0, 0xd7, 0xde);
/// Okabe and Ito's blue and vermilion.
const SOUND: RGBColor = RGBColor(0x00, 0x72, 0xb2);
const WRONG: RGBColor = RGBColor(0xd5, 0x5e, 0x00);

const WIDTH: u32 = 900;
const ROW: u32 = 24;
const FONT_SIZE: u32 = 15;
/// About the width of a character.
const CHARACTER: u32 = 7;
const AXIS: u32 = 44;

pub type PlotError = DrawingAreaErrorKind<std::io::Error>;
type Plane<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// What a row or a point is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    pub is_wrong: bool,
}

impl Subject {
    pub fn label(&self) -> String {
        format!("{}{}", if self.is_wrong { "✗ " } else { "" }, self.name)
    }

    pub fn colour(&self) -> RGBColor {
        if self.is_wrong { WRONG } else { SOUND }
    }
}

/// A horizontal axis: its range, its ticks and its title.
pub struct Axis(pub Range<f64>, pub Vec<(f64, String)>, pub &'static str);

impl Axis {
    /// The logarithms of `values`, with ticks at round numbers.
    pub fn logarithmic(values: impl Iterator<Item = f64> + Clone, title: &'static str) -> Self {
        let (least, most) =
            (values.clone().fold(f64::MAX, f64::min).log10() - 0.1, values.fold(0.0, f64::max).log10() + 0.1);
        let steps: &[f64] = match most - least {
            ..0.8 => &[1.0, 1.2, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0],
            ..2.5 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let round = (least.floor() as i32..=most as i32)
            .flat_map(|power| steps.iter().map(move |step| format!("{step}e{power}")));
        let ticks = round.filter_map(|text| {
            text.parse::<f64>().ok().map(|value| (value.log10(), if value < 1e6 { value.to_string() } else { text }))
        });
        Self(least..most, ticks.filter(|(at, _)| (least..most).contains(at)).collect(), title)
    }
}

pub fn text(area: &DrawingArea<SVGBackend, Shift>, text: &str, at: (i32, i32), side: HPos) -> Result<(), PlotError> {
    area.draw_text(
        text,
        &("sans-serif", FONT_SIZE).into_text_style(area).color(&INK).pos(Pos::new(side, VPos::Center)),
        at,
    )
}

/// A figure with `x` along the bottom and a label at each of the `rows` on the left; `draw` fills it.
pub fn figure(
    height: u32,
    Axis(x, ticks, title): Axis,
    (y, rows): (Range<f64>, Vec<(f64, String)>),
    draw: impl FnOnce(&DrawingArea<SVGBackend, Shift>, &Plane) -> Result<(), PlotError>,
) -> Result<String, PlotError> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height + AXIS)).into_drawing_area();
        let margin = (rows.iter().map(|(_, label)| label.chars().count() as u32).max().unwrap_or(0) * CHARACTER + 16)
            .min(WIDTH / 2);
        let pixels = (margin as i32..WIDTH as i32 - 20, height as i32..4);
        let plane =
            area.apply_coord_spec(Cartesian2d::<RangedCoordf64, RangedCoordf64>::new(x.clone(), y.clone(), pixels));
        for (at, label) in ticks {
            plane.draw(&PathElement::new([(at, y.start), (at, y.end)], GRID))?;
            text(&area, &label, (plane.map_coordinate(&(at, y.start)).0, height as i32 + 12), HPos::Center)?;
        }
        text(&area, title, ((margin + WIDTH) as i32 / 2, (height + AXIS) as i32 - 10), HPos::Center)?;
        for (at, label) in rows {
            text(&area, &label, (margin as i32 - 8, plane.map_coordinate(&(x.start, at)).1), HPos::Right)?;
        }
        draw(&area, &plane)?;
        area.present()?;
    }
    Ok(svg)
}

/// A figure with a row for each subject, from the top down. `draw` gets the height of each row's base line.
pub fn rows<T>(
    rows: &[(Subject, T)],
    axis: Axis,
    draw: impl Fn(&Plane, f64, &Subject, &T) -> Result<(), PlotError>,
) -> Result<String, PlotError> {
    let base = |index: usize| (rows.len() - 1 - index) as f64;
    let labels = rows.iter().enumerate().map(|(index, (subject, _))| (base(index) + 0.4, subject.label())).collect();
    figure(rows.len() as u32 * ROW + 4, axis, (0.0..rows.len() as f64, labels), |_, plane| {
        rows.iter().enumerate().try_for_each(|(index, (subject, data))| draw(plane, base(index), subject, data))
    })
}

/// The paper's Figures 2 and 4: a histogram of widths in each row, given as the least width and the count of each bin.
pub fn distributions(histograms: &[(Subject, Vec<(u64, u64)>)]) -> Result<String, PlotError> {
    // Bins are drawn equally wide: one for each width below 8, and one for each power of two from there on.
    let position = |ulps: u64| f64::from(if ulps < 8 { ulps as u32 } else { ulps.ilog2() + 5 });
    let last = histograms.iter().flat_map(|(_, bins)| bins).map(|&(ulps, _)| position(ulps) as u32).fold(8, u32::max);
    let label = |bin: u32| match bin {
        ..8 => bin.to_string(),
        8..=15 => (1u32 << (bin - 5)).to_string(),
        _ => format!("2^{}", bin - 5),
    };
    let ticks = (0..=last).step_by(last.div_ceil(12) as usize).map(|bin| (f64::from(bin) + 0.5, label(bin))).collect();
    rows(histograms, Axis(0.0..f64::from(last + 1), ticks, "width in ulps"), |plane, base, subject, bins| {
        let total = bins.iter().map(|&(_, count)| count).sum::<u64>() as f64;
        let tallest = bins.iter().map(|&(_, count)| count).max().unwrap_or(0) as f64;
        let mut outline: Vec<(f64, f64)> = Vec::new();
        // Rarer bins would not show.
        for &(ulps, count) in bins.iter().filter(|&&(_, count)| count as f64 > total / 1e4) {
            let (left, top) = (position(ulps), base + 0.05 + 0.8 * count as f64 / tallest);
            if outline.pop_if(|&mut (right, _)| right == left).is_none() {
                outline.push((left, base));
            }
            outline.extend([(left, top), (left + 1.0, top), (left + 1.0, base)]);
        }
        plane.draw(&Polygon::new(outline, subject.colour()))
    })
}

/// The paper's Figure 3: a stroke for each expression's time in each row.
pub fn timings(times: &[(Subject, Vec<f64>)]) -> Result<String, PlotError> {
    let axis =
        Axis::logarithmic(times.iter().flat_map(|(_, times)| times.iter().copied()), "nanoseconds for one evaluation");
    rows(times, axis, |plane, base, subject, times| {
        let stroke = |time: &f64| {
            PathElement::new(
                [(time.log10(), base + 0.1), (time.log10(), base + 0.7)],
                subject.colour().mix(0.6).stroke_width(2),
            )
        };
        times.iter().try_for_each(|time| plane.draw(&stroke(time)))
    })
}

/// A point for each subject's time and width.
pub fn speed_against_width(points: &[(Subject, [f64; 2])]) -> Result<String, PlotError> {
    let mut axis = Axis::logarithmic(points.iter().map(|(_, [time, _])| *time), "mean nanoseconds for one evaluation");
    // Room for the last label.
    axis.0.end += 0.25 * (axis.0.end - axis.0.start);
    let Axis(widths, ticks, _) = Axis::logarithmic(points.iter().map(|(_, [_, width])| *width), "");
    let ticks = ticks.into_iter().map(|(at, label)| (at, format!("{label} ulps"))).collect::<Vec<_>>();
    let (levels, span) = (Vec::from_iter(ticks.iter().map(|(at, _)| *at)), axis.0.clone());
    figure(360, axis, (widths, ticks), |area, plane| {
        levels.iter().try_for_each(|&at| plane.draw(&PathElement::new([(span.start, at), (span.end, at)], GRID)))?;
        let mut placed: Vec<_> = points
            .iter()
            .map(|(subject, [time, width])| (subject, plane.map_coordinate(&(time.log10(), width.log10()))))
            .collect();
        placed.sort_by_key(|&(_, (x, y))| (y, x));
        let mut taken: Vec<(Range<i32>, i32)> = placed.iter().map(|&(_, (x, y))| (x - 6..x + 6, y)).collect();
        for (subject, (x, y)) in placed {
            let extent = x + 12..x + 12 + (subject.name.chars().count() as u32 * CHARACTER) as i32;
            let is_free = |level: &i32| {
                !taken
                    .iter()
                    .any(|(other, at)| other.start < extent.end && extent.start < other.end && (at - level).abs() < 14)
            };
            let level = (0..)
                .flat_map(|step| [y + 15 * step, y - 15 * step])
                .filter(|&level| level > 8)
                .find(is_free)
                .unwrap_or(y);
            area.draw(&PathElement::new([(x, y), (extent.start - 2, level)], GRID))?;
            match subject.is_wrong {
                true => area.draw(&Cross::new((x, y), 5, WRONG.stroke_width(3)))?,
                false => area.draw(&Circle::new((x, y), 5, SOUND.filled()))?,
            }
            text(area, &subject.name, (extent.start, level), HPos::Left)?;
            taken.push((extent, level));
        }
        Ok(())
    })
}

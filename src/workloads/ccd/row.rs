//! One row of a file of queries, as people and spreadsheets write it.

use rug::{Float, Integer, Rational, float::Round};

use crate::{literal::Constant, numeric::Bounds, oracle::Real};

/// From this size on, a spreadsheet saves a whole number with an exponent and only its first
/// digits.
const SHORTENED_FROM: u64 = 100_000_000_000;

/// The fields of a line, without the empty ones that a spreadsheet leaves at its end.
pub(super) fn fields(line: &str) -> Vec<String> {
    let line = line
        .trim_end_matches(|last: char| last.is_whitespace() || ",;".contains(last))
        .trim_start();
    // Beside a semicolon or a tab, a comma is a decimal point.
    let has_bare_tabs = line.contains('\t') && !line.contains(",\t") && !line.contains("\t,");
    let separator = if line.contains(';') {
        b';'
    } else if line.contains(',') && !has_bare_tabs {
        b','
    } else {
        return line
            .split_whitespace()
            .map(|field| field.trim_matches('"').into())
            .collect();
    };
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator)
        .buffer_capacity(line.len())
        .from_reader(line.as_bytes());
    let record = reader
        .records()
        .next()
        .and_then(Result::ok)
        .unwrap_or_default();
    record
        .iter()
        .map(|field| field.trim().trim_matches('"').into())
        .collect()
}

/// The point in a row, and the ground truth.
pub(super) fn read(fields: &[String]) -> Result<([Bounds; 3], bool), String> {
    let (point, truth) = match fields {
        [x, y, z, truth] => ([number(x)?, number(y)?, number(z)?], truth),
        [x, x_under, y, y_under, z, z_under, truth] => (
            [
                fraction(x, x_under)?,
                fraction(y, y_under)?,
                fraction(z, z_under)?,
            ],
            truth,
        ),
        _ => {
            let count = fields.len();
            return Err(format!(
                "expected 7 columns (three fractions and the ground truth) or 4, not {count}"
            ));
        }
    };
    let collides = ground_truth(truth)?;
    let point = point.map(|value| {
        let [lo, hi] = [Round::Down, Round::Up]
            .map(|way| Float::with_val_round(53, &value, way).0.to_f64_round(way));
        Bounds { lo, hi }
    });
    if point.iter().all(|bounds| bounds.is_finite()) {
        Ok((point, collides))
    } else {
        Err("a coordinate is past the largest double".into())
    }
}

fn ground_truth(field: &str) -> Result<bool, String> {
    if let Ok(collides) = field.to_ascii_lowercase().parse::<bool>() {
        return Ok(collides);
    }
    match number(field) {
        Ok(value) if value == 0 => Ok(false),
        Ok(value) if value == 1 => Ok(true),
        _ => Err(format!("the ground truth is `{field}`, not 0 or 1")),
    }
}

fn fraction(numerator: &str, denominator: &str) -> Result<Rational, String> {
    let (numerator, denominator) = (number(numerator)?, number(denominator)?);
    if denominator.is_zero() {
        Err("a denominator is zero".into())
    } else {
        Ok(numerator / denominator)
    }
}

/// The exact value of a field. The ground truth holds only for exact coordinates, so one that has
/// been cut is refused.
fn number(field: &str) -> Result<Rational, String> {
    let digits = field.strip_prefix(['+', '-']).unwrap_or(field);
    if digits.bytes().all(|byte| byte.is_ascii_digit())
        && let Ok(integer) = field.parse::<Integer>()
    {
        return Ok(integer.into());
    }
    if let Some((whole, fraction)) = digits.split_once(',')
        && (1..=3).contains(&whole.len())
        && fraction.len() == 3
        && !whole.starts_with('0')
    {
        return Err(format!(
            "the comma in `{field}` may be a decimal point or part thousands: write it with a \
             point or without"
        ));
    }
    let value = Constant::parse(&field.replace(',', "."))
        .map_err(|error| format!("`{field}` is {error}"))?;
    let Real::Rational(value) = Real::from(&value) else {
        unreachable!("a literal is a fraction")
    };
    if has_lost_digits(digits, &value) {
        return Err(format!(
            "`{field}` has been rounded, as a spreadsheet does to long numbers: save the column \
             as text"
        ));
    }
    Ok(value)
}

/// Whether a whole number is written with an exponent in place of its last digits, or has more than
/// a double keeps. One digit and an exponent is taken for a round number.
fn has_lost_digits(digits: &str, value: &Rational) -> bool {
    let is_decimal = digits
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b".,eE+-".contains(&byte));
    if !is_decimal || !value.is_integer() || *value.as_abs() < SHORTENED_FROM {
        return false;
    }
    let significand = digits
        .split(['e', 'E'])
        .next()
        .unwrap_or(digits)
        .replace(['.', ','], "");
    let length = value.numer().as_abs().to_string().len();
    let is_round = significand.trim_matches('0').len() == 1;
    let is_cut_short = significand.trim_start_matches('0').len() < length;
    let is_too_long = length > f64::DIGITS as usize;
    !is_round && (is_cut_short || is_too_long)
}

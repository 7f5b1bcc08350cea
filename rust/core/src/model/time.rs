//! Recorded times, as microseconds since 1970 in UTC.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::io::json::Value;

pub type Micros = i64;

/// Years 1970 to 9998, which every consumer can hold.
fn plausible(micros: Micros) -> Option<Micros> {
    (0..253_370_764_800_000_000).contains(&micros).then_some(micros)
}

pub fn from_civil(time: DateTime, offset_seconds: i32) -> Option<Micros> {
    plausible(Offset::from_seconds(offset_seconds).ok()?.to_timestamp(time).ok()?.as_microsecond())
}

/// The one spelling that nearly every record uses, read without the general parser.
fn from_common(text: &[u8]) -> Option<Micros> {
    let text: &[u8; 24] = text.try_into().ok()?;
    if [text[4], text[7], text[10], text[13], text[16], text[19], text[23]] != *b"--T::.Z" {
        return None;
    }
    let number = |from: usize, to: usize| {
        let add =
            |sum, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0'));
        text[from..to].iter().try_fold(0, add)
    };
    let two = |from: usize| number(from, from + 2).map(|n| n as i8);
    let (year, nanos) = (number(0, 4)? as i16, number(20, 23)? * 1_000_000);
    from_civil(DateTime::new(year, two(5)?, two(8)?, two(11)?, two(14)?, two(17)?, nanos).ok()?, 0)
}

/// Reads RFC 3339 (UTC if it names no zone), epoch seconds or epoch milliseconds.
pub fn read(value: Value) -> Option<Micros> {
    if !value.is_string() {
        let number = value.float()?;
        return plausible((number * if number < 1e11 { 1e6 } else { 1e3 }) as Micros);
    }
    from_common(value.raw()).or_else(|| {
        let text = value.text();
        match text.parse::<jiff::Timestamp>() {
            Ok(time) => plausible(time.as_microsecond()),
            Err(_) => from_civil(text.parse().ok()?, 0),
        }
    })
}

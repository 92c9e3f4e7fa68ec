//! Resource quantities, such as `500m` and `1.5Gi`.

/// What a quantity's text means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// Thousandths, rounded away from zero as the API server rounds them.
    Milli(i128),
    /// Well formed as far as we know, but left for the API server to judge.
    Unusual,
    Malformed,
}

/// Reads a JSON string or number.
pub fn parse(json: &str) -> Quantity {
    if json == "null" {
        return Quantity::Unusual;
    }
    let text = json.trim_matches('"').trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = unsigned.strip_suffix(suffix).unwrap_or_default();
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if text.is_empty() || fraction.contains('.') {
        return Quantity::Malformed;
    }
    let Some(scale) = Scale::of(suffix) else {
        return Quantity::Malformed;
    };
    match milli(whole, fraction, scale) {
        Some(milli) if text.starts_with('-') => Quantity::Milli(-i128::from(milli)),
        Some(milli) => Quantity::Milli(milli.into()),
        None => Quantity::Unusual,
    }
}

/// What a suffix multiplies its number by.
#[derive(Clone, Copy)]
enum Scale {
    PowerOfTwo(u32),
    PowerOfTen(i64),
}

impl Scale {
    fn of(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "n" => Self::PowerOfTen(-9),
            "u" => Self::PowerOfTen(-6),
            "m" => Self::PowerOfTen(-3),
            "" => Self::PowerOfTen(0),
            "k" => Self::PowerOfTen(3),
            "M" => Self::PowerOfTen(6),
            "G" => Self::PowerOfTen(9),
            "T" => Self::PowerOfTen(12),
            "P" => Self::PowerOfTen(15),
            "E" => Self::PowerOfTen(18),
            "Ki" => Self::PowerOfTwo(10),
            "Mi" => Self::PowerOfTwo(20),
            "Gi" => Self::PowerOfTwo(30),
            "Ti" => Self::PowerOfTwo(40),
            "Pi" => Self::PowerOfTwo(50),
            "Ei" => Self::PowerOfTwo(60),
            _ => Self::PowerOfTen(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        })
    }
}

/// The digits `whole.fraction`, scaled, in thousandths. `None` if any step overflows.
fn milli(whole: &str, fraction: &str, scale: Scale) -> Option<u64> {
    let mut value = 0u128;
    for digit in whole.bytes().chain(fraction.bytes()) {
        value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
    }
    // The digits were read as if they had no point, so each one after it costs a power of ten.
    // Thousandths add three.
    let mut exponent = 3 - i64::try_from(fraction.len()).ok()?;
    match scale {
        Scale::PowerOfTwo(power) => value = value.checked_mul(1 << power)?,
        Scale::PowerOfTen(power) => exponent = exponent.checked_add(power)?,
    }
    let factor = 10u128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
    let milli = if exponent < 0 {
        value.div_ceil(factor)
    } else {
        value.checked_mul(factor)?
    };
    milli.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::{Quantity::*, *};

    #[test]
    fn reads_what_the_api_server_reads() {
        for (json, expected) in [
            ("1", Milli(1000)),
            ("0.5", Milli(500)),
            (r#""500m""#, Milli(500)),
            (r#""1.5Ki""#, Milli(1_536_000)),
            (r#""1e3""#, Milli(1_000_000)),
            (r#""100u""#, Milli(1)),
            (r#""-2""#, Milli(-2000)),
            (r#"" 1k ""#, Milli(1_000_000)),
            (r#""9Ei""#, Unusual),
            (r#""1e999999""#, Unusual),
            (r#""512MB""#, Malformed),
            (r#""1.2.3""#, Malformed),
            (r#""""#, Malformed),
            ("true", Malformed),
        ] {
            assert_eq!(parse(json), expected, "{json}");
        }
    }
}

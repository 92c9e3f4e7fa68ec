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
    let (number, suffix) = unsigned.split_at(
        unsigned
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(unsigned.len()),
    );
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let Some((twos, tens)) = scale(suffix).filter(|_| !text.is_empty() && !fraction.contains('.'))
    else {
        return Quantity::Malformed;
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    milli(whole, fraction, twos, tens).map_or(Quantity::Unusual, |milli| {
        Quantity::Milli(sign * i128::from(milli))
    })
}

/// A suffix as powers of two and of ten.
fn scale(suffix: &str) -> Option<(u32, i64)> {
    let power_in = |suffixes: &[&str]| {
        (0..)
            .zip(suffixes)
            .find(|(_, s)| **s == suffix)
            .map(|(n, _): (u8, _)| n)
    };
    let decimal = power_in(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"])
        .map(|n| (0, 3 * i64::from(n) - 9));
    let binary =
        || power_in(&["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|n| (10 * u32::from(n), 0));
    decimal
        .or_else(binary)
        .or_else(|| Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))
}

fn milli(whole: &str, fraction: &str, twos: u32, tens: i64) -> Option<u64> {
    let mut digits = whole.bytes().chain(fraction.bytes());
    let value = digits.try_fold(0u128, |value, digit| {
        value.checked_mul(10)?.checked_add((digit - b'0').into())
    })?;
    let value = value.checked_mul(1 << twos)?;
    let tens = tens.checked_add(3 - i64::try_from(fraction.len()).ok()?)?;
    let factor = 10u128.checked_pow(tens.unsigned_abs().try_into().ok()?)?;
    if tens < 0 {
        value.div_ceil(factor)
    } else {
        value.checked_mul(factor)?
    }
    .try_into()
    .ok()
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

//! What an unquoted scalar means to kubectl, whose YAML is version 1.1.

use serde_json::Value;

pub fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let text = text.replace('_', "");
    if let Some(integer) = integer(&text) {
        return Some(integer.into());
    }
    // Rust also reads `-inf` and `1e400`, which JSON cannot hold, so they stay text.
    let float: f64 = text.parse().ok()?;
    if float.is_finite() {
        Some(from_float(float))
    } else {
        None
    }
}

fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    // `from_str_radix` would accept a second sign, as in `--1`.
    if digits.starts_with(['+', '-']) {
        return None;
    }
    let magnitude = i64::from_str_radix(digits, radix).ok()?;
    if text.starts_with('-') {
        Some(-magnitude)
    } else {
        Some(magnitude)
    }
}

/// kubectl sends `60.0` as `60`.
pub fn from_float(float: f64) -> Value {
    if float.fract() == 0.0 && float.abs() < 1e18 {
        (float as i64).into()
    } else {
        float.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn scalars_resolve_as_in_kubectl() {
        for (text, value) in [
            ("yes", json!(true)),
            ("0644", json!(420)),
            ("-0x1F", json!(-31)),
            ("1_000", json!(1000)),
            ("08", json!(8)),
            ("1e1", json!(10)),
            (".5", json!(0.5)),
        ] {
            assert_eq!(resolve(text), value, "{text}");
        }
        for text in [
            "tRuE",
            "1e400",
            "2027-01-01",
            "12:30",
            "1.2.3",
            "--1",
            "-inf",
            "0x",
            "500m",
        ] {
            assert_eq!(resolve(text), text);
        }
    }
}

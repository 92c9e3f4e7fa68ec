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
    let text = text
        .starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        .then(|| text.replace('_', ""))?;
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (digits, radix) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&magnitude[2..], 16),
        [b'0', b'o' | b'O', ..] => (&magnitude[2..], 8),
        [b'0', b'b' | b'B', ..] => (&magnitude[2..], 2),
        [b'0', ..] => (magnitude, 8),
        _ => (magnitude, 10),
    };
    match i64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with(['+', '-']))
    {
        Some(integer) => Some(
            if text.starts_with('-') {
                -integer
            } else {
                integer
            }
            .into(),
        ),
        None => text
            .parse()
            .ok()
            .filter(|float: &f64| float.is_finite())
            .map(from_float),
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

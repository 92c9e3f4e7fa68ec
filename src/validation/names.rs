//! Kubernetes' rules for names, labels and annotation keys. Each returns what is wrong, if any.

/// Whether `text` starts and ends with an `edge` byte, and has only those and `inner` between.
fn is_word(text: &str, edge: impl Fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(&edge)
        && bytes.last().is_some_and(&edge)
        && bytes.iter().all(|byte| edge(byte) || inner.contains(byte))
}

fn is_dns_word(text: &str) -> bool {
    is_word(
        text,
        |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(),
        b"-",
    )
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && is_word(text, u8::is_ascii_alphanumeric, b"-_.")
}

/// An RFC 1123 label, such as a container's name.
pub fn dns_label(text: &str) -> Option<&'static str> {
    if text.len() <= 63 && is_dns_word(text) {
        return None;
    }
    Some(
        "must be at most 63 lower-case letters, digits and '-', and start and end with a letter or digit",
    )
}

/// An RFC 1123 subdomain, such as most objects' names.
pub fn dns_subdomain(text: &str) -> Option<&'static str> {
    if text.len() <= 253 && text.split('.').all(is_dns_word) {
        return None;
    }
    Some(
        "must be at most 253 lower-case letters, digits, '-' and '.', each part starting and ending with a letter or digit",
    )
}

/// The key of a label, or of an annotation once it is in lower case.
pub fn qualified_name(text: &str) -> Option<&'static str> {
    let valid = match text.split_once('/') {
        Some((prefix, name)) => dns_subdomain(prefix).is_none() && is_label_word(name),
        None => is_label_word(text),
    };
    if valid {
        return None;
    }
    Some(
        "a key must be at most 63 letters, digits, '-', '_' and '.', start and end with a letter or digit, and may follow a DNS prefix and '/'",
    )
}

/// The value of a label.
pub fn label_value(text: &str) -> Option<&'static str> {
    if text.is_empty() || is_label_word(text) {
        return None;
    }
    Some(
        "a label value must be at most 63 letters, digits, '-', '_' and '.', and start and end with a letter or digit; an annotation takes any text",
    )
}

/// A key of a Secret or ConfigMap.
pub fn data_key(text: &str) -> Option<&'static str> {
    let is_file_name = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    // A key becomes a file in a volume, where the kubelet keeps names that start with ".." for itself.
    let is_reserved = text == "." || text.starts_with("..");
    if text.len() <= 253 && is_file_name && !is_reserved {
        return None;
    }
    Some("a key must be a file name of at most 253 letters, digits, '-', '_' and '.'")
}

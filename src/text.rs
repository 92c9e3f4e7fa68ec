//! Small helpers for text that came from users.

use std::borrow::Cow;

/// The most characters of a user's value that a message repeats.
const ECHO_LIMIT: usize = 80;

/// Cuts `text` to `limit` characters, marking the cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// A user's value, shortened, escaped and in double quotes.
pub fn quote(value: &str) -> String {
    format!("{:?}", shorten(value, ECHO_LIMIT))
}

/// A user's key or name, shortened and escaped for use inside a path or sentence.
pub fn plain(value: &str) -> String {
    shorten(value, ECHO_LIMIT).escape_debug().to_string()
}

/// Another program's message as one line with no control characters, cut to `limit` characters.
pub fn one_line(message: &str, limit: usize) -> String {
    let message = shorten(message, limit);
    let words = message.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Decodes a text file: UTF-8, or UTF-16 with a byte order mark. `None` if it is neither.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed { None } else { Some(text) }
}

/// A hash of `parts` that is the same in every release and on every machine.
pub fn stable_hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut context = aws_lc_rs::digest::Context::new(&aws_lc_rs::digest::SHA256);
    for part in parts {
        context.update(part.as_bytes());
        // The separator keeps ["ab", "c"] apart from ["a", "bc"].
        context.update(&[0]);
    }
    let mut first_bytes = [0; 8];
    first_bytes.copy_from_slice(&context.finish().as_ref()[..8]);
    u64::from_be_bytes(first_bytes)
}

/// [`stable_hash`] as 16 hexadecimal digits.
pub fn stable_digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    format!("{:016x}", stable_hash(parts))
}

/// The candidate that `typo` most likely meant, if any is near enough.
pub fn nearest<'a>(typo: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typo.len() > ECHO_LIMIT {
        return None;
    }
    let typo = typo.to_lowercase();
    // A short word is near to almost any other, so it is allowed fewer edits.
    let most_edits = (typo.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(typo.len()) <= 3)
        .map(|name| (strsim::osa_distance(&typo, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= most_edits)
        .min()
        .map(|(_, name)| name)
}

/// `1 slot`, `2 slots`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_values_are_cut_on_a_character_and_escaped() {
        assert_eq!(quote(&"é".repeat(500)).chars().count(), ECHO_LIMIT + 3);
        assert_eq!(quote("a\n\"b\""), r#""a\n\"b\"""#);
    }

    #[test]
    fn the_stable_hash_is_pinned_because_stored_names_depend_on_it() {
        // printf 'a\0b\0' | sha256sum
        assert_eq!(stable_hash(["a", "b"]), 0x8fb20ef63ced4145);
    }
}

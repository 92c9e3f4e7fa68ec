//! Whether text is an image reference. The API server takes any text, and the kubelet does not.

const LONGEST_PATH: usize = 255;
const LONGEST_TAG: usize = 128;
/// The kubelet completes a short name with these before it measures it.
const DEFAULT_HOST: &str = "docker.io";
const DEFAULT_FOLDER: &str = "library/";

/// What is wrong with `[host[:port]/]path[:tag][@algorithm:hex]`, if anything.
pub fn fault(image: &str) -> Option<&'static str> {
    let (rest, digest) = match image.split_once('@') {
        Some((rest, digest)) => (rest, Some(digest)),
        None => (image, None),
    };
    // A colon before the last slash belongs to the host's port.
    let (name, tag) = match rest.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
        _ => (rest, None),
    };
    let (host, path) = match name.split_once('/') {
        Some((host, path)) if is_host(host) => (host, path),
        _ => (DEFAULT_HOST, name),
    };
    let mut length = path.len();
    if host == DEFAULT_HOST && !path.contains('/') {
        length += DEFAULT_FOLDER.len();
    }
    if image.len() == 64 && image.bytes().all(is_lower_hex) {
        Some("an image's ID is no reference to it; give its name")
    } else if length > LONGEST_PATH {
        Some("its name is too long")
    } else if !path.split('/').all(is_path_part) {
        Some(
            "its name must be lower-case letters and digits, with '.', '_', '-' or '/' between them",
        )
    } else if tag.is_some_and(|tag| !is_tag(tag)) {
        Some(
            "its tag must be 1 to 128 letters, digits, '_', '.' and '-', and not start with the last two",
        )
    } else if digest.is_some_and(|digest| !is_digest(digest)) {
        Some("its digest must be \"sha256:\" and 64 lower-case hex digits")
    } else {
        None
    }
}

fn is_host(text: &str) -> bool {
    // Any other plain word is the first part of the path.
    let is_marked = text.contains(|c: char| c == '.' || c == ':' || c.is_ascii_uppercase());
    if !is_marked {
        return text == "localhost";
    }
    let host = match text.rsplit_once(':') {
        Some((host, port))
            if !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            host
        }
        _ => text,
    };
    if let Some(address) = host
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        return !address.is_empty()
            && address
                .bytes()
                .all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    }
    host.split('.').all(|label| {
        let has_dash_at_edge = label.starts_with('-') || label.ends_with('-');
        let is_plain = label
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        !label.is_empty() && is_plain && !has_dash_at_edge
    })
}

fn is_path_part(part: &str) -> bool {
    let is_word = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator =
        |text: &str| matches!(text, "." | "_" | "__") || text.bytes().all(|byte| byte == b'-');
    part.starts_with(is_word) && part.ends_with(is_word) && part.split(is_word).all(is_separator)
}

fn is_tag(tag: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    tag.len() <= LONGEST_TAG
        && tag.starts_with(is_word)
        && tag.chars().all(|c| is_word(c) || c == '.' || c == '-')
}

fn is_digest(digest: &str) -> bool {
    let Some((algorithm, hex)) = digest.split_once(':') else {
        return false;
    };
    matches!(
        (algorithm, hex.len()),
        ("sha256", 64) | ("sha384", 96) | ("sha512", 128)
    ) && hex.bytes().all(is_lower_hex)
}

fn is_lower_hex(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_told_from_other_text() {
        let hex = "a".repeat(64);
        for image in [
            "busybox",
            "a/b_c/d__e/f---g.h:V1_2.3-x",
            "localhost:5000/app",
            "Registry.Example.com:443/team/app:1",
            "UPPER/app",
            "under_score.example/app",
            "[::1]:5000/app:1",
            "app:5000",
            &format!("app@sha256:{hex}"),
            &format!("app:1@sha256:{hex}"),
            &format!("sha256:{hex}"),
            &"a".repeat(247),
            &format!("localhost/{}", "a".repeat(255)),
        ] {
            assert_eq!(fault(image), None, "{image}");
        }
        for image in [
            "",
            "App",
            "team/App:1",
            "app:",
            "app:1 ",
            " app",
            "app:.1",
            "app:1:2",
            "app:1+build",
            "app/",
            "/app",
            "a//b",
            "a..b",
            "a___b",
            "a-",
            "https://example.com/app",
            "${IMAGE}",
            "{{ .Values.image }}",
            "app@",
            "app@sha256:abc",
            "äpp",
            &hex,
            &format!("app:{}", "1".repeat(129)),
            &"a".repeat(248),
            &format!("team/{}", "a".repeat(251)),
        ] {
            assert!(fault(image).is_some(), "{image}");
        }
    }
}

//! The line of every field in a document.

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_saphyr::Spanned;
use std::{collections::HashMap, fmt};

/// A node's children by key or index, each with the line that it starts on.
#[derive(Default)]
pub struct Lines(HashMap<String, (usize, Lines)>);

impl Lines {
    /// Follows a path such as `spec.containers[0].limits[example.com/gpu]` as far as it exists.
    pub fn find(&self, mut path: &str) -> usize {
        let (mut node, mut line) = (self, None);
        loop {
            path = path.trim_start_matches('.');
            let (key, rest) = match path.strip_prefix('[') {
                Some(bracketed) => bracketed.split_once(']').unwrap_or((bracketed, "")),
                None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
            };
            let Some((start, child)) = node.0.get(key) else {
                return line.or_else(|| self.0.values().map(|(line, _)| *line).min()).unwrap_or(1);
            };
            (node, line, path) = (child, Some(*start), rest);
        }
    }
}

fn line<T>(spanned: &Spanned<T>) -> usize {
    spanned.referenced.line().try_into().unwrap_or(1)
}

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! scalars_have_no_children {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Lines {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML")
    }

    scalars_have_no_children!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<Self, A::Error> {
        while let Some(item) = seq.next_element::<Spanned<Self>>()? {
            self.0.insert(self.0.len().to_string(), (line(&item), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Self>()? {
            self.0.insert(key.value.clone(), (line(&key), value));
        }
        Ok(self)
    }
}

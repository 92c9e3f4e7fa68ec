//! Lists that stop growing, so that a small body of empty items cannot fill memory.

use super::Str;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use std::{fmt, marker::PhantomData, ops::Deref};

/// The first items of a JSON array, or the first entries of a JSON object. Null reads as empty.
///
/// A rule that limits a list's length must stay below `CAP`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Capped<T, const CAP: usize = 1001>(pub Vec<T>);

impl<T, const CAP: usize> Capped<T, CAP> {
    /// Whether items may have been passed over.
    pub fn is_cut(&self) -> bool {
        self.0.len() >= CAP
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T, const CAP: usize> Default for Capped<T, CAP> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const CAP: usize> Deref for Capped<T, CAP> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>, const CAP: usize> Deserialize<'de> for Capped<T, CAP> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Items(PhantomData))
    }
}

impl<'a, V, const CAP: usize> Capped<(Str<'a>, V), CAP> {
    /// Reads an object's entries; for `deserialize_with`.
    pub fn entries<'de: 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>
    where
        V: Deserialize<'de>,
    {
        deserializer.deserialize_any(Entries(PhantomData))
    }
}

struct Items<T, const CAP: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const CAP: usize> Visitor<'de> for Items<T, CAP> {
    type Value = Capped<T, CAP>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Capped::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
            if items.len() >= CAP {
                // The parser must reach the end of the list, so the rest is read and not kept.
                IgnoredAny.visit_seq(seq)?;
                break;
            }
        }
        Ok(Capped(items))
    }
}

struct Entries<K, V, const CAP: usize>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>, const CAP: usize> Visitor<'de>
    for Entries<K, V, CAP>
{
    type Value = Capped<(K, V), CAP>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Capped::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
            if entries.len() >= CAP {
                // The parser must reach the end of the map, so the rest is read and not kept.
                IgnoredAny.visit_map(map)?;
                break;
            }
        }
        Ok(Capped(entries))
    }
}

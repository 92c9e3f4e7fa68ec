//! Lists that stop growing, so that a small body of empty items cannot fill memory.

use super::Str;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use std::{fmt, marker::PhantomData, ops::Deref};

/// The most items that are read. Rules that limit a list's length must stay below it.
const CAP: usize = 1001;

/// The first items of a JSON array, or the first entries of a JSON object. Null reads as empty.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Capped<T>(pub Vec<T>);

impl<T> Capped<T> {
    /// Whether items may have been passed over.
    pub fn is_cut(&self) -> bool {
        self.0.len() >= CAP
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T> Default for Capped<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Capped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Capped<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Items(PhantomData))
    }
}

impl<'a, V> Capped<(Str<'a>, V)> {
    /// Reads an object's entries; for `deserialize_with`.
    pub fn entries<'de: 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>
    where
        V: Deserialize<'de>,
    {
        deserializer.deserialize_any(Entries(PhantomData))
    }
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
    type Value = Capped<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Capped::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| seq.next_element().transpose());
        let items = Capped(items.take(CAP).collect::<Result<_, _>>()?);
        while items.is_cut() && seq.next_element::<IgnoredAny>()?.is_some() {}
        Ok(items)
    }
}

struct Entries<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Entries<K, V> {
    type Value = Capped<(K, V)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Capped::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        let entries = Capped(entries.take(CAP).collect::<Result<_, _>>()?);
        while entries.is_cut() && map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
        Ok(entries)
    }
}

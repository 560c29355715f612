//! Implements `Json` for numbers, texts, paths and containers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use camino::Utf8PathBuf;
use nojson::{JsonFormatter, JsonParseError, RawJsonValue};

use super::convert::{Json, member, write_items, write_members};
use super::macros::choice;

/// For the types that nojson already knows.
macro_rules! plain {
    ($($type:ty),+) => {$(
        impl Json for $type {
            fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
                f.value(self)
            }

            fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
                json.try_into()
            }
        }
    )+};
}
plain!(bool, u8, u32, u64, usize, i128, String);

choice!(Result<T, E> { Ok(value), Err(error) });

impl Json for Utf8PathBuf {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        f.value(self.as_str())
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        Ok(String::read(json)?.into())
    }
}

impl Json for Duration {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        let (secs, nanos) = (self.as_secs(), self.subsec_nanos());
        write_members(f, &[("secs", &secs), ("nanos", &nanos)])
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let nanos = Self::from_nanos(member(json, "nanos")?);
        Ok(Self::from_secs(member(json, "secs")?).saturating_add(nanos))
    }
}

impl<T: Json> Json for Box<T> {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        T::write(self, f)
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        Ok(Self::new(T::read(json)?))
    }
}

impl<T: Json> Json for Option<T> {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        match self {
            Some(value) => value.write(f),
            None => f.value(()),
        }
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        if json.kind().is_null() {
            return Ok(None);
        }
        Ok(Some(T::read(json)?))
    }
}

impl<A: Json, B: Json> Json for (A, B) {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        write_items(f, &[&self.0, &self.1])
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let [first, second]: [RawJsonValue; 2] = json.try_into()?;
        Ok((A::read(first)?, B::read(second)?))
    }
}

// The collections use loops, because iterator adapters would be compiled again for each type of
// element, and collecting into a tree would compile a sort as well.
impl<T: Json> Json for Vec<T> {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        let mut items: Vec<&dyn Json> = Vec::new();
        for item in self {
            items.push(item);
        }
        write_items(f, &items)
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let mut items = Self::new();
        for item in json.to_array()? {
            items.push(T::read(item)?);
        }
        Ok(items)
    }
}

impl Json for BTreeSet<String> {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        f.value(self)
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let mut set = Self::new();
        for item in json.to_array()? {
            set.insert(String::read(item)?);
        }
        Ok(set)
    }
}

impl<K: Display + FromStr + Ord, V: Json> Json for BTreeMap<K, V> {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        f.object(|f| {
            for (key, value) in self {
                f.member(key, value as &dyn Json)?;
            }
            Ok(())
        })
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let mut map = Self::new();
        for (key, value) in json.to_object()? {
            let parsed = key.to_unquoted_string_str()?.parse();
            let key = parsed.map_err(|_| key.invalid("a key of the wrong type"))?;
            map.insert(key, V::read(value)?);
        }
        Ok(map)
    }
}

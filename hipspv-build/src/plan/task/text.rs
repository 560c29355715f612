//! Writes a value down as its name.

use std::fmt::{self, Display};
use std::str::FromStr;

use nojson::{JsonFormatter, JsonParseError, RawJsonValue};

use crate::json::Json;

/// A value that is written through `Display`, and read through `FromStr`.
#[derive(Clone, Debug)]
pub(crate) struct Text<T>(pub(crate) T);

impl<T: Display + FromStr<Err: Display>> Json for Text<T> {
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result {
        f.string(&self.0)
    }

    fn read(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let value = json.to_unquoted_string_str()?.parse().map(Self);
        value.map_err(|error| json.invalid(error.to_string()))
    }
}

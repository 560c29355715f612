//! The trait, and the layout that it gives to structs and enums.
//!
//! The functions here take trait objects, so that they are compiled once and not for each type.

use std::fmt;

use nojson::{DisplayJson, JsonFormatter, JsonParseError, RawJson, RawJsonValue};

/// A value that can be written as JSON and read back.
pub trait Json {
    /// Writes this value as a part of a document.
    fn write(&self, f: &mut JsonFormatter) -> fmt::Result;

    /// Reads what [`write`](Self::write) wrote.
    ///
    /// # Errors
    ///
    /// If `json` is not a value of this type.
    fn read(json: RawJsonValue) -> Result<Self, JsonParseError>
    where
        Self: Sized;

    /// This value as a document of one line.
    fn to_json(&self) -> String {
        document(&|f| self.write(f))
    }

    /// Reads a whole document.
    ///
    /// # Errors
    ///
    /// If `text` is not JSON, or not a value of this type.
    fn from_json(text: &str) -> Result<Self, JsonParseError>
    where
        Self: Sized,
    {
        Self::read(RawJson::parse(text)?.value())
    }
}

impl DisplayJson for dyn Json + '_ {
    fn fmt(&self, f: &mut JsonFormatter) -> fmt::Result {
        self.write(f)
    }
}

fn document(write: &dyn Fn(&mut JsonFormatter) -> fmt::Result) -> String {
    nojson::json(write).to_string()
}

/// Writes an array.
pub(super) fn write_items(f: &mut JsonFormatter, items: &[&dyn Json]) -> fmt::Result {
    f.array(|f| f.elements(items))
}

/// Writes an object.
pub(crate) fn write_members(f: &mut JsonFormatter, members: &[(&str, &dyn Json)]) -> fmt::Result {
    f.object(|f| f.members(members.iter().copied()))
}

/// Reads the member of `object` that has this name.
pub(crate) fn member<T: Json>(object: RawJsonValue, name: &str) -> Result<T, JsonParseError> {
    T::read(object.to_member(name)?.required()?)
}

/// Writes a variant of an enum, which has unnamed `items`, named `members` or neither. The forms
/// are `"name"`, `{"name":item}`, `{"name":[items]}` and `{"name":{members}}`.
pub(crate) fn write_variant(
    f: &mut JsonFormatter,
    name: &str,
    items: &[&dyn Json],
    members: &[(&str, &dyn Json)],
) -> fmt::Result {
    let name = kebab_case(name);
    if items.is_empty() && members.is_empty() {
        return f.string(name);
    }
    let contents = nojson::json(|f| match items {
        [] => write_members(f, members),
        [only] => only.write(f),
        _ => write_items(f, items),
    });
    f.object(|f| f.member(name, contents))
}

/// The Rust name and the contents of a variant that [`write_variant`] wrote.
pub(crate) fn variant<'text, 'raw>(
    json: RawJsonValue<'text, 'raw>,
) -> Result<(String, RawJsonValue<'text, 'raw>), JsonParseError> {
    let (name, contents) = if json.kind().is_string() {
        (json, json)
    } else {
        let first = json.to_object()?.next();
        first.ok_or_else(|| json.invalid("no variant"))?
    };
    Ok((camel_case(&name.to_unquoted_string_str()?), contents))
}

fn kebab_case(camel_case: &str) -> String {
    let mut name = String::new();
    for letter in camel_case.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn camel_case(kebab_case: &str) -> String {
    let mut name = String::new();
    for word in kebab_case.split('-') {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.push_str(letters.as_str());
    }
    name
}

//! Reads `[package.metadata.hipspv]`.

use std::collections::BTreeMap;
use std::ops::Range;

use camino::Utf8Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::SettingsError;
use super::options::{Choice, Options, ScopedOptions};
use crate::{Error, files};

type Value<'a> = Spanned<DeValue<'a>>;

/// A key of the table, and a function that stores its value in a `T`.
type Field<T> = (&'static str, fn(&mut T, &Value) -> Result<(), Mistake>);

const OPTIONS: &[Field<Options>] = &[
    ("sources", |o, v| list(v, &mut o.sources)),
    ("targets", |o, v| list(v, &mut o.targets)),
    ("include", |o, v| list(v, &mut o.include)),
    ("includes", |o, v| list(v, &mut o.include)),
    ("defines", |o, v| list(v, &mut o.defines)),
    ("flags", |o, v| list(v, &mut o.flags)),
    ("device-libraries", |o, v| list(v, &mut o.device_libraries)),
    ("for", |o, v| {
        map(v, &mut o.scoped, |v, it| fields(v, it, SCOPED))
    }),
    ("rdc", |o, v| boolean(v).map(|it| o.rdc = it)),
    ("sdk", |o, v| choice(v).map(|it| o.sdk = it)),
    ("translator", |o, v| boolean(v).map(|it| o.translator = it)),
    ("compress", |o, v| boolean(v).map(|it| o.compress = it)),
    ("link-runtime", |o, v| {
        choice(v).map(|it| o.link_runtime = Some(it))
    }),
    ("instantiate", |o, v| map(v, &mut o.instantiate, list)),
    ("rename", |o, v| {
        map(v, &mut o.rename, |v, name| text(v).map(|it| *name = it))
    }),
    ("import", |o, v| list(v, &mut o.import)),
];

const SCOPED: &[Field<ScopedOptions>] = &[
    ("defines", |o, v| list(v, &mut o.defines)),
    ("flags", |o, v| list(v, &mut o.flags)),
    ("device-libraries", |o, v| list(v, &mut o.device_libraries)),
];

/// The options in the manifest at `path`, or the defaults if it has no table for us.
pub(crate) fn read(path: &Utf8Path) -> Result<Options, Error> {
    let invalid = |message| SettingsError::Manifest {
        path: path.to_owned(),
        message,
    };
    Ok(parse(&files::read_text(path)?).map_err(invalid)?)
}

fn parse(manifest: &str) -> Result<Options, String> {
    let root = DeTable::parse(manifest).map_err(|error| error.to_string())?;
    let package = root.get_ref().get("package");
    let ours = package.and_then(|it| it.get_ref().get("metadata")?.get_ref().get("hipspv"));
    let mut options = Options::default();
    if let Some(table) = ours {
        fields(table, &mut options, OPTIONS).map_err(|mistake| mistake.shown_in(manifest))?;
    }
    Ok(options)
}

fn fields<T>(value: &Value, into: &mut T, known: &[Field<T>]) -> Result<(), Mistake> {
    table(value)?.iter().try_for_each(|(key, value)| {
        let field = known.iter().find(|(name, _)| name == key.get_ref());
        let names = known.iter().map(|&(name, _)| name);
        let (_, read) =
            field.ok_or_else(|| Mistake::unknown("field", key.get_ref(), key.span(), names))?;
        read(into, value)
    })
}

fn map<K: From<String> + Ord, V: Default>(
    value: &Value,
    into: &mut BTreeMap<K, V>,
    read: fn(&Value, &mut V) -> Result<(), Mistake>,
) -> Result<(), Mistake> {
    let mut entries = table(value)?.iter();
    entries.try_for_each(|(key, value)| {
        read(
            value,
            into.entry(key.get_ref().to_string().into()).or_default(),
        )
    })
}

fn list<T: From<String>>(value: &Value, into: &mut Vec<T>) -> Result<(), Mistake> {
    let items = expect(value, "an array", DeValue::as_array)?;
    items
        .iter()
        .try_for_each(|item| text(item).map(|it| into.push(it.into())))
}

fn choice<T: Choice>(value: &Value) -> Result<T, Mistake> {
    let (name, names) = (text(value)?, T::ALL.iter().map(|it| it.name()));
    T::from_name(&name).ok_or_else(|| Mistake::unknown("value", &name, value.span(), names))
}

fn table<'a>(value: &'a Value) -> Result<&'a DeTable<'a>, Mistake> {
    expect(value, "a table", DeValue::as_table)
}

fn text(value: &Value) -> Result<String, Mistake> {
    expect(value, "a string", DeValue::as_str).map(str::to_owned)
}

fn boolean(value: &Value) -> Result<bool, Mistake> {
    expect(value, "a boolean", DeValue::as_bool)
}

fn expect<'a, T>(
    value: &'a Value,
    kind: &str,
    get: fn(&'a DeValue<'a>) -> Option<T>,
) -> Result<T, Mistake> {
    get(value.get_ref()).ok_or_else(|| Mistake {
        span: value.span(),
        message: format!(
            "invalid type: {}, expected {kind}",
            value.get_ref().type_str()
        ),
    })
}

/// A key or a value that the table cannot have.
struct Mistake {
    span: Range<usize>,
    message: String,
}

impl Mistake {
    fn unknown<'a>(
        what: &str,
        name: &str,
        span: Range<usize>,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let known = known.collect::<Vec<_>>().join("`, `");
        let message = format!("unknown {what} `{name}`, expected one of `{known}`");
        Self { span, message }
    }

    /// Shows the offending line of `manifest` with the message under it, as for a syntax error.
    fn shown_in(&self, manifest: &str) -> String {
        let before: Vec<_> = manifest[..self.span.start].split('\n').collect();
        let (number, start) = (before.len(), before[before.len() - 1]);
        let line = manifest.lines().nth(number - 1).unwrap_or_default();
        let marked = manifest[self.span.clone()]
            .lines()
            .next()
            .unwrap_or_default();
        let column = start.chars().count();
        let marks = " ".repeat(column) + &"^".repeat(marked.chars().count());
        let margin = " ".repeat(number.to_string().len());
        format!(
            "TOML parse error at line {number}, column {}\n\
             {margin} |\n{number} | {line}\n{margin} | {marks}\n{}\n",
            column + 1,
            self.message
        )
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_mistake_is_shown_where_it_is() {
        let error =
            |table| parse(&format!("[package.metadata.hipspv]\r\n{table}\r\n")).unwrap_err();
        assert_eq!(
            error("flags = ['é', 12]"),
            "TOML parse error at line 2, column 15\n  |\n2 | flags = ['é', 12]\n  |               ^^\n\
             invalid type: integer, expected a string\n"
        );
        assert!(error("sdk = 'hip'").contains("unknown value `hip`, expected one of `auto`, "));
        assert!(error("for.amd.rdc = true").contains("unknown field `rdc`"));
        assert!(error("rename = []").contains("array, expected a table"));
    }
}

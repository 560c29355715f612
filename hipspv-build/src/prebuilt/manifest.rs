//! The file that says what stored code was made from.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use nojson::{JsonParseError, RawJson, RawJsonValue};

use super::error::{FORMAT, Mismatch};
use crate::files::{self, FileError};
use crate::json::member;

const FILE: &str = "manifest.json";

pub(super) struct Manifest {
    pub(super) format: u32,
    pub(super) targets: BTreeSet<String>,
    pub(super) settings: BTreeMap<String, String>,
    /// The digest of each source and header. `None` marks a path that must not exist, because a
    /// file there would be included in place of another.
    pub(super) inputs: BTreeMap<String, Option<String>>,
    /// The inputs that `#embed` reads. Their digests cover line ends and a BOM too. Format 1 lists
    /// none.
    pub(super) embedded: BTreeSet<String>,
    /// The digest of each file beside the manifest.
    pub(super) contents: BTreeMap<String, Option<String>>,
    /// What host code is linked with: a file beside the manifest, or else a system library.
    pub(super) links: Vec<String>,
}

impl Manifest {
    /// Reads the manifest in `folder`.
    pub(super) fn read(folder: &Utf8Path) -> Result<Self, Mismatch> {
        let damaged = || Mismatch::Damaged(FILE.to_owned());
        let text = files::read_text(&folder.join(FILE)).map_err(|_| damaged())?;
        let json = RawJson::parse(&text).map_err(|_| damaged())?;
        match member(json.value(), "format").map_err(|_| damaged())? {
            format @ 1..=FORMAT => Self::parse(format, json.value()).map_err(|_| damaged()),
            format => Err(Mismatch::NewerFormat(format)),
        }
    }

    fn parse(format: u32, json: RawJsonValue) -> Result<Self, JsonParseError> {
        Ok(Self {
            format,
            targets: member(json, "targets")?,
            settings: member(json, "settings")?,
            inputs: member(json, "inputs")?,
            embedded: match format {
                1 => BTreeSet::new(),
                _ => member(json, "embedded")?,
            },
            contents: member(json, "contents")?,
            links: member(json, "links")?,
        })
    }

    /// Writes the manifest into `folder`.
    pub(super) fn write(&self, folder: &Utf8Path) -> Result<(), FileError> {
        let json = nojson::json(|f| {
            f.set_indent_size(2);
            f.set_spacing(true);
            f.object(|f| {
                f.member("format", self.format)?;
                f.member("targets", &self.targets)?;
                f.member("settings", &self.settings)?;
                f.member("inputs", &self.inputs)?;
                f.member("embedded", &self.embedded)?;
                f.member("contents", &self.contents)?;
                f.member("links", &self.links)
            })
        });
        files::write(&folder.join(FILE), format!("{json}\n"))
    }

    /// The manifest, if it is of the format that is stored now.
    pub(super) fn current(self) -> Result<Self, Mismatch> {
        match self.format {
            FORMAT => Ok(self),
            format => Err(Mismatch::OlderFormat(format)),
        }
    }
}

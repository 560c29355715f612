//! Adds to a `Cargo.toml` and leaves the rest of it as it was.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use tempfile::NamedTempFile;
use toml_edit::{DocumentMut, Item, Table, TableLike};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct Manifest {
    path: Utf8PathBuf,
    document: DocumentMut,
    // toml_edit keeps the formatting, except for a BOM and Windows line ends.
    has_byte_order_mark: bool,
    has_crlf: bool,
}

impl Manifest {
    pub(super) fn read(path: &Utf8Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let text = fs::read_to_string(path)?;
            Ok(Self {
                path: path.canonicalize_utf8()?,
                document: text.replace("\r\n", "\n").parse()?,
                has_byte_order_mark: text.starts_with(BYTE_ORDER_MARK),
                has_crlf: text.contains("\r\n"),
            })
        };
        read().with_context(|| format!("cannot read {path}"))
    }

    pub(super) fn get(&self, path: &[&str]) -> Option<&Item> {
        (path.iter()).try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Sets `key` in the table at `path`, unless it is already set. Returns whether the key was
    /// added.
    pub(super) fn add(&mut self, path: &[&str], key: &str, item: Item) -> Result<bool> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in path {
            if !table.contains_key(name) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(name, new.into());
            }
            table = (table.get_mut(name).and_then(Item::as_table_like_mut))
                .with_context(|| format!("`{name}` in {} is not a table", self.path))?;
        }
        let is_new = !table.contains_key(key);
        if is_new {
            table.insert(key, item);
        }
        Ok(is_new)
    }

    /// Replaces the file in one step, so that a full disk or a kill cannot cut it short.
    pub(super) fn save(self) -> Result<()> {
        let mut text = self.document.to_string();
        if self.has_crlf {
            text = text.replace('\n', "\r\n");
        }
        if self.has_byte_order_mark {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        let path = &self.path;
        let replace = || -> Result<()> {
            let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            file.write_all(text.as_bytes())?;
            fs::set_permissions(&file, path.metadata()?.permissions())?;
            file.persist(path)?;
            Ok(())
        };
        replace().with_context(|| format!("cannot write {path}"))
    }
}

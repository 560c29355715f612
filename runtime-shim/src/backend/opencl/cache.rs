//! Keeps the driver's compiled programs on disk. A failure here only costs time.
//!
//! An entry is the driver's binary and a checksum. Drivers trust their binaries, so one that
//! fails the checksum is never handed over.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io, process};

use hipspv_format::home;

pub(super) struct Entry {
    path: PathBuf,
    key: [u64; 2],
}

impl Entry {
    /// The entry for `image`, as compiled by the driver and with the options in `compiler`.
    pub(super) fn new(compiler: &[&str], image: &[u8]) -> Option<Self> {
        let key = [0, 1].map(|salt| digest((salt, compiler, image)));
        let name = format!("{:016x}{:016x}", key[0], key[1]);
        let path = home::cache()?.join("programs").join(name);
        Some(Self { path, key })
    }

    pub(super) fn read(&self) -> Option<Vec<u8>> {
        let mut binary = fs::read(&self.path).ok()?;
        let checksum = *binary.last_chunk()?;
        binary.truncate(binary.len() - size_of_val(&checksum));
        (checksum == self.checksum(&binary)).then_some(binary)
    }

    /// Stores what `binary` gives, which is not asked for if there is nowhere to put it.
    pub(super) fn write(&self, binary: impl FnOnce() -> Option<Vec<u8>>) {
        let draft = self.path.with_extension(process::id().to_string());
        let store = || -> io::Result<()> {
            fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
            fs::write(&draft, [])?;
            let mut binary = binary().ok_or(io::ErrorKind::Unsupported)?;
            binary.extend(self.checksum(&binary));
            fs::write(&draft, binary)?;
            fs::rename(&draft, &self.path)
        };
        if store().is_err() {
            let _ = fs::remove_file(&draft);
        }
    }

    fn checksum(&self, binary: &[u8]) -> [u8; 8] {
        digest((self.key, binary)).to_le_bytes()
    }
}

/// The same in every run of a program. Another Rust release may differ, which is only a miss.
fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

//! Puts the headers that the engine carries where clang can read them.

use camino::{Utf8Path, Utf8PathBuf};

use crate::digest::Digest;
use crate::files::{self, FileError};
use crate::headers;

/// What lets ROCm 5.2's headers link with a newer clang.
const ROCM_BRIDGE: (&str, &str) = ("rocm_bridge.h", include_str!("rocm_bridge.h"));

/// A folder of headers that no build changes. In the cache its path is the same for every crate,
/// so that what is precompiled from it serves them all.
#[derive(Clone, Debug)]
pub(crate) struct Support {
    pub(crate) folder: Utf8PathBuf,
    /// Where preambles go if that folder cannot be written.
    spare: Utf8PathBuf,
}

impl Support {
    /// Writes the headers into the cache or, failing that, into `work_dir`.
    pub(crate) fn unpack(cache: Option<&Utf8Path>, work_dir: &Utf8Path) -> Result<Self, FileError> {
        let all = || headers::FILES.iter().chain([&ROCM_BRIDGE]);
        let texts: Vec<&str> = all().flat_map(|&(name, text)| [name, text]).collect();
        let spare = work_dir.join("headers");
        let fill = |folder: Utf8PathBuf| {
            all().try_for_each(|(name, text)| ensure(&folder.join("include").join(name), text))?;
            Ok(Self {
                folder,
                spare: spare.clone(),
            })
        };
        let shared = cache.map(|cache| cache.join("headers").join(Digest::of_list(&texts).short()));
        shared
            .and_then(|folder| fill(folder).ok())
            .map_or_else(|| fill(spare.clone()), Ok)
    }

    #[cfg(test)]
    pub(crate) fn assumed_at(folder: &str) -> Self {
        Self {
            folder: folder.into(),
            spare: folder.into(),
        }
    }

    /// The include folder of the built-in HIP headers.
    pub(crate) fn include_dir(&self) -> Utf8PathBuf {
        self.folder.join("include")
    }

    pub(crate) fn rocm_bridge(&self) -> Utf8PathBuf {
        self.include_dir().join(ROCM_BRIDGE.0)
    }

    /// A file that includes these headers, to be precompiled.
    pub(crate) fn preamble(&self, headers: &[String]) -> Result<Utf8PathBuf, FileError> {
        let text: String = headers
            .iter()
            .map(|name| format!("#include <{name}>\n"))
            .collect();
        let name = format!("preambles/{}.h", Digest::of(&text).short());
        self.add(&name, |path| ensure(path, &text))
    }

    /// A copy of the folder of ROCm's device `libraries` that links with code for any host, and
    /// that has the `added` files too, each under its new name.
    ///
    /// The libraries use no `wchar_t`, but record its size where they were built, and LLVM links
    /// no modules that disagree on that. Bitcode holds the record's name as plain bytes, so
    /// another name of the same length disarms it.
    pub(super) fn adapted(
        &self,
        libraries: &Utf8Path,
        added: &[(&str, Utf8PathBuf)],
    ) -> Result<Utf8PathBuf, FileError> {
        const RECORD: &[u8] = b"wchar_size";
        let listed = files::list(libraries);
        let own = listed.iter().filter(|path| path.extension() == Some("bc"));
        let own = own.filter_map(|path| Some((path.file_name()?, path)));
        let mut copies = Vec::new();
        let mut digests = Vec::new();
        for (name, path) in own.chain(added.iter().map(|(name, path)| (*name, path))) {
            let mut bitcode = files::read(path)?;
            digests.push(format!("{name} {}", Digest::of(&bitcode)));
            if let Some(at) = memchr::memmem::find(&bitcode, RECORD) {
                bitcode[at..][..RECORD.len()].copy_from_slice(b"wchar_libs");
            }
            copies.push((name, bitcode));
        }
        let name = format!("bitcode/{}", Digest::of_list(&digests).short());
        self.add(&name, |folder| {
            let mut copies = copies.iter();
            copies.try_for_each(|(name, bitcode)| ensure(&folder.join(name), bitcode))
        })
    }

    /// Has `write` make `name` in the folder, or in the spare one.
    fn add(
        &self,
        name: &str,
        write: impl Fn(&Utf8Path) -> Result<(), FileError>,
    ) -> Result<Utf8PathBuf, FileError> {
        let write_in = |folder: &Utf8Path| write(&folder.join(name)).map(|()| folder.join(name));
        write_in(&self.folder).or_else(|_| write_in(&self.spare))
    }
}

fn ensure(path: &Utf8Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    if files::read(path).is_ok_and(|bytes| bytes == contents.as_ref()) {
        return Ok(());
    }
    files::publish(path, contents)
}

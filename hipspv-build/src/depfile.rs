//! Asks clang which files a compile read. The list includes files that it embedded, and files that
//! `__has_include` found.

use camino::{Utf8Path, Utf8PathBuf};

use crate::files::{self, FileError};

const TARGET: &str = "out";

/// The flags that list a compile's files in `path`. The driver's own `-MD` writes nothing for
/// a device compile.
pub(crate) fn flags(path: &Utf8Path) -> Vec<String> {
    let flags = [
        "-dependency-file",
        path.as_str(),
        "-MT",
        TARGET,
        "-sys-header-deps",
    ];
    flags
        .iter()
        .flat_map(|&flag| ["-Xclang", flag])
        .map(str::to_owned)
        .collect()
}

/// The files that a compile has listed in `path`.
pub(crate) fn read(path: &Utf8Path) -> Result<Vec<Utf8PathBuf>, FileError> {
    Ok(parse(&files::read_text(path)?))
}

/// Reads a rule as clang writes it for Make: `\ ` is a space, `\#` a hash and `$$` a dollar.
fn parse(text: &str) -> Vec<Utf8PathBuf> {
    let (_, files) = text.split_once(':').unwrap_or_default();
    let mut paths = Vec::new();
    let mut pending = String::new();
    for word in files.split_ascii_whitespace() {
        pending.push_str(word);
        if pending == "\\" {
            pending.clear();
        } else if pending.ends_with('\\') {
            pending.pop();
            pending.push(' ');
        } else if pending.contains(['#', '$']) {
            paths.push(
                std::mem::take(&mut pending)
                    .replace("\\#", "#")
                    .replace("$$", "$")
                    .into(),
            );
        } else {
            paths.push(std::mem::take(&mut pending).into());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_undone() {
        let text = "out: /a\\ \\ b/k.hip \\\r\n  /c\\#d/$$e.h C:\\x\\é.h\n";
        assert_eq!(parse(text), ["/a  b/k.hip", "/c#d/$e.h", "C:\\x\\é.h"]);
    }
}

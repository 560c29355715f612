//! Asks clang which headers it read, and where it looks for them.

use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::SearchPath;

const DEPFILE_TARGET: &str = "out";

/// The flags that list a compile's headers in `path`. The driver's own `-MD` writes nothing for
/// a device compile.
pub(super) fn depfile_flags(path: &Utf8Path) -> Vec<String> {
    let flags = [
        "-dependency-file",
        path.as_str(),
        "-MT",
        DEPFILE_TARGET,
        "-sys-header-deps",
    ];
    flags
        .iter()
        .flat_map(|&flag| ["-Xclang", flag])
        .map(str::to_owned)
        .collect()
}

/// Reads a rule as clang writes it for Make: `\ ` is a space, `\#` a hash and `$$` a dollar.
pub(super) fn parse_depfile(text: &str) -> Vec<Utf8PathBuf> {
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

/// Reads the search path from what `clang -###` prints. Unlike `-v`, that has the folders that
/// do not exist yet.
pub(super) fn parse_search_path(jobs: &str, root: &Utf8Path) -> SearchPath {
    let job = jobs
        .lines()
        .find(|line| line.contains("\"-cc1\""))
        .unwrap_or_default();
    let args = shlex::split(job).unwrap_or_default();
    let values = |flags: &[&str]| -> Vec<Utf8PathBuf> {
        let pairs = args.iter().zip(args.iter().skip(1));
        let joined = args
            .iter()
            .filter(|_| flags == ["-I"])
            .filter_map(|arg| arg.strip_prefix("-I"));
        let separate = pairs.filter(|(flag, _)| flags.contains(&flag.as_str()));
        let folders = separate.map(|(_, folder)| folder.as_str()).chain(joined);
        folders
            .filter(|folder| !folder.is_empty())
            .map(|folder| root.join(folder))
            .collect()
    };
    let mut system = [
        values(&["-isystem", "-cxx-isystem"]),
        values(&["-internal-isystem", "-internal-externc-isystem"]),
        values(&["-idirafter"]),
    ]
    .concat();
    let mut seen = std::collections::HashSet::new();
    system.retain(|folder| seen.insert(folder.to_string()));
    SearchPath {
        user: [values(&["-iquote"]), values(&["-I"])].concat(),
        system,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depfile_escapes_are_undone() {
        let text = "out: /a\\ \\ b/k.hip \\\r\n  /c\\#d/$$e.h C:\\x\\é.h\n";
        assert_eq!(
            parse_depfile(text),
            ["/a  b/k.hip", "/c#d/$e.h", "C:\\x\\é.h"]
        );
    }

    #[test]
    fn the_search_path_is_in_clangs_order() {
        let jobs = r#"clang version 22
 "clang" "-cc1" "-idirafter" "/late" "-internal-isystem" "/std" "-I" "a b" "-I/cpath" "-isystem" "/sdk""#;
        let search = parse_search_path(jobs, "/crate".into());
        assert_eq!(search.user, ["/crate/a b", "/cpath"]);
        assert_eq!(search.system, ["/sdk", "/std", "/late"]);
    }
}

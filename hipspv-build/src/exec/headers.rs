//! Asks clang where it looks for headers.

use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::SearchPath;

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
    fn the_search_path_is_in_clangs_order() {
        let jobs = r#"clang version 22
 "clang" "-cc1" "-idirafter" "/late" "-internal-isystem" "/std" "-I" "a b" "-I/cpath" "-isystem" "/sdk""#;
        let search = parse_search_path(jobs, "/crate".into());
        assert_eq!(search.user, ["/crate/a b", "/cpath"]);
        assert_eq!(search.system, ["/sdk", "/std", "/late"]);
    }
}

//! Asks clang where it looks for headers.

use camino::Utf8Path;

use crate::cache::SearchPath;
use crate::includes::RUNTIME_HEADER;
use crate::watched::Role;

/// Reads the search path from what `clang -###` prints. Unlike the output of `-v`, that includes
/// folders that do not exist yet.
pub(super) fn parse_search_path(jobs: &str, user_flags: &[String], root: &Utf8Path) -> SearchPath {
    let job = jobs
        .lines()
        .find(|line| line.contains("\"-cc1\""))
        .unwrap_or_default();
    let args = shlex::split(job).unwrap_or_default();
    let values = |flags: &[&str]| -> Vec<&str> {
        let pairs = args.iter().zip(args.iter().skip(1));
        let separate = pairs.filter(|(flag, _)| flags.contains(&flag.as_str()));
        let joins = ["-I", "--embed-dir="].into_iter().find(|it| flags == [*it]);
        let joined = args.iter().filter_map(|arg| arg.strip_prefix(joins?));
        let values = separate.map(|(_, value)| value.as_str()).chain(joined);
        values.filter(|value| !value.is_empty()).collect()
    };
    let internal = values(&["-internal-isystem", "-internal-externc-isystem"]);
    // Users pass their own libraries with `-isystem` to silence warnings, so that flag does not
    // show that a folder is the system's.
    let role = |folder: &str| {
        let names_it = |flag: &String| {
            flag.trim_start_matches("-isystem")
                .trim_start_matches("-idirafter")
                == folder
        };
        let is_own = user_flags.iter().any(names_it)
            && !internal.contains(&folder)
            && !root.join(folder).join(RUNTIME_HEADER).exists();
        if is_own { Role::Own } else { Role::Installed }
    };
    let mut system = [
        values(&["-isystem", "-cxx-isystem"]),
        internal.clone(),
        values(&["-idirafter"]),
    ]
    .concat();
    let mut seen = std::collections::HashSet::new();
    system.retain(|folder| seen.insert(*folder));
    let user = [values(&["-iquote"]), values(&["-I"])].concat();
    let user = user.into_iter().map(|it| (root.join(it), Role::Own));
    let system = system.into_iter().map(|it| (root.join(it), role(it)));
    let resources = values(&["--embed-dir="])
        .into_iter()
        .map(|it| root.join(it));
    SearchPath {
        folders: user.chain(system).collect(),
        resources: resources.chain([root.to_owned()]).collect(),
        defines: values(&["-D"]).into_iter().map(String::from).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_path_is_in_clangs_order() {
        let jobs = r#"clang version 22
 "clang" "-cc1" "-idirafter" "/late" "-internal-isystem" "/std" "-I" "a b" "-I/cpath" "-isystem" "/sdk""#;
        let search = parse_search_path(jobs, &["-idirafter/late".into()], "/crate".into());
        let expected = [
            ("/crate/a b", Role::Own),
            ("/cpath", Role::Own),
            ("/sdk", Role::Installed),
            ("/std", Role::Installed),
            ("/late", Role::Own),
        ];
        assert_eq!(search.folders, expected.map(|(it, role)| (it.into(), role)));
    }
}

//! Asks a compiler where its system headers are, so that clang can use the same ones.

use std::process::{Command, Stdio};

use camino::Utf8PathBuf;

use crate::host_target::HostTarget;

/// A compiler's search path, split where its own headers (`stdarg.h`, intrinsics) come. Only that
/// compiler can read those, and clang has its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Search {
    /// The C++ library's folders.
    pub(super) before: Vec<Utf8PathBuf>,
    /// The C library's folders.
    after: Vec<Utf8PathBuf>,
    frameworks: Vec<Utf8PathBuf>,
    /// Macros that the driver defines. Zig configures its libraries' headers this way.
    defines: Vec<String>,
}

impl Search {
    /// The search path of `compiler` for `language`, if it runs and is a compiler for `host`.
    pub(super) fn ask(mut compiler: Command, language: &str, host: &HostTarget) -> Option<Self> {
        compiler.args(["-E", "-v", "-x", language, "-"]);
        let output = compiler
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .output()
            .ok()?;
        let report = String::from_utf8_lossy(&output.stderr);
        let triple = report
            .lines()
            .find_map(|line| line.strip_prefix("Target: "))?;
        (output.status.success() && host.is_called(triple)).then(|| Self::parse(&report))
    }

    fn parse(report: &str) -> Self {
        let mut search = Self::default();
        let folders = report
            .lines()
            .skip_while(|line| !line.starts_with("#include <"));
        let mut is_past_own = false;
        for line in folders.skip(1).map_while(|line| line.strip_prefix(' ')) {
            let framework = line.strip_suffix(" (framework directory)");
            let Ok(folder) = camino::absolute_utf8(framework.unwrap_or(line)) else {
                continue;
            };
            let has = |header| folder.join(header).is_file();
            if framework.is_some() {
                search.frameworks.push(folder);
            } else if (has("stdarg.h") && !has("stdio.h")) || folder.ends_with("include-fixed") {
                is_past_own = true;
            } else if is_past_own {
                search.after.push(folder);
            } else {
                search.before.push(folder);
            }
        }
        let job = report.lines().find(|line| line.contains(" -cc1 "));
        let job = job.and_then(shlex::split).unwrap_or_default();
        let defines = job.windows(2).filter(|pair| pair[0] == "-D");
        search.defines = defines.map(|pair| format!("-D{}", pair[1])).collect();
        search
    }

    /// Whether the C++ library's folders have this header.
    pub(super) fn has(&self, header: &str) -> bool {
        self.before
            .iter()
            .any(|folder| folder.join(header).is_file())
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.before.iter().chain(&self.after)
    }

    /// Makes clang search these folders, and none of those that it would choose.
    pub(super) fn flags(&self) -> Vec<String> {
        let mut flags = vec!["-nostdlibinc".to_owned()];
        for (flag, folders) in [
            ("-stdlib++-isystem", &self.before),
            ("-idirafter", &self.after),
            ("-iframework", &self.frameworks),
        ] {
            flags.extend(folders.iter().map(|folder| format!("{flag}{folder}")));
        }
        flags.extend(self.defines.iter().cloned());
        flags
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn a_search_path_is_split_at_the_compilers_own_headers() {
        let root = tempfile::tempdir().unwrap();
        let root = Utf8PathBuf::try_from(root.path().to_owned()).unwrap();
        for header in ["own/stdarg.h", "c lib/stdarg.h", "c lib/stdio.h"] {
            files::write(&root.join(header), "").unwrap();
        }
        let report = format!(
            " \"/zig\" -cc1 -E -D __GLIBC_MINOR__=28 -x c++ -\r\n\
             #include \"...\" search starts here:\r\n {root}/quoted\r\n\
             #include <...> search starts here:\r\n {root}/c++\r\n {root}/own\r\n \
             {root}/include-fixed\r\n {root}/c lib\r\n {root}/F (framework directory)\r\n\
             End of search list.\r\n {root}/later\r\n"
        );
        let expected = [
            "-nostdlibinc".to_owned(),
            format!("-stdlib++-isystem{}", root.join("c++")),
            format!("-idirafter{}", root.join("c lib")),
            format!("-iframework{}", root.join("F")),
            "-D__GLIBC_MINOR__=28".to_owned(),
        ];
        assert_eq!(Search::parse(&report).flags(), expected);
    }
}

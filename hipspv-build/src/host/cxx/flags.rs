//! Sorts the flags of `CXXFLAGS`, which were written for the target's C++ compiler, for clang.

use crate::settings::flags::is_host_only;

/// Flags with a value, joined or in the next argument, that say what a source means: each as GCC
/// or clang-cl writes it, and as clang does. The environment's headers are not the crate's own, and
/// must not hide the HIP headers, so they become system headers.
const MEANING: &[(&str, &str)] = &[
    ("--gcc-install-dir=", "--gcc-install-dir="),
    ("--gcc-toolchain=", "--gcc-toolchain="),
    ("--sysroot=", "--sysroot="),
    ("--sysroot", "--sysroot="),
    ("-D", "-D"),
    ("-I", "-isystem"),
    ("-U", "-U"),
    ("-external:I", "-isystem"),
    ("-idirafter", "-idirafter"),
    ("-iframework", "-iframework"),
    ("-imsvc", "-isystem"),
    ("-include", "-include"),
    ("-iquote", "-iquote"),
    ("-isysroot", "-isysroot"),
    ("-isystem", "-isystem"),
    ("-stdlib=", "-stdlib="),
    ("-vctoolsdir", "-Xmicrosoft-visualc-tools-root"),
    ("-winsdkdir", "-Xmicrosoft-windows-sdk-root"),
    ("-winsysroot", "-Xmicrosoft-windows-sys-root"),
];

/// The starts of other flags that host and device code must agree on.
const AGREED: &[&str] = &[
    "-Wp,-D",
    "-Wp,-U",
    "-fpack-struct",
    "-fshort-enums",
    "-fshort-wchar",
    "-fsigned-char",
    "-funsigned-char",
    "-nostdinc++",
];

/// The starts of flags for what is not the environment's to choose: the target is cargo's, and
/// the dialect is the crate's.
const OURS: &[&str] = &["--std=", "--target=", "-std="];

/// Flags from the environment, in clang's spelling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Sorted {
    /// For every pass.
    pub(super) shared: Vec<String>,
    /// For the host pass alone.
    pub(super) host: Vec<String>,
}

/// Sorts `arguments`. Of those for a compiler like `cl`, only the [`MEANING`] flags carry over.
pub(super) fn sort(arguments: impl IntoIterator<Item = String>, is_like_cl: bool) -> Sorted {
    let mut sorted = Sorted::default();
    let mut arguments = arguments.into_iter();
    while let Some(mut flag) = arguments.next() {
        if is_like_cl && flag.starts_with('/') {
            flag.replace_range(..1, "-");
        }
        let starts = |starts: &[&str]| starts.iter().any(|start| flag.starts_with(start));
        if let Some((theirs, ours)) = MEANING.iter().find(|(theirs, _)| starts(&[theirs])) {
            let value = match &flag[theirs.len()..] {
                "" => arguments.next().unwrap_or_default(),
                joined => joined.to_owned(),
            };
            let joined = format!("{ours}{value}");
            if is_host_only(&joined) {
                sorted.host.push(joined);
            } else if ours.starts_with("-X") {
                sorted.shared.extend([(*ours).to_owned(), value]);
            } else {
                sorted.shared.push(joined);
            }
        } else if flag == "-arch" || flag == "-target" {
            arguments.next();
        } else if starts(AGREED) && !is_host_only(&flag) {
            sorted.shared.push(flag);
        } else if !is_like_cl && !starts(OURS) {
            sorted.host.push(flag);
        }
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(line: &str, is_like_cl: bool) -> (String, String) {
        let Sorted { shared, host } = sort(line.split(' ').map(str::to_owned), is_like_cl);
        (shared.join(" "), host.join(" "))
    }

    #[test]
    fn hardening_stays_on_the_host_and_headers_reach_every_pass() {
        let (shared, host) = sorted(
            "-O2 --sysroot /s -I /a -I/b -D _FORTIFY_SOURCE=2 -DN=1 -Wp,-D_GLIBCXX_ASSERTIONS \
             -fstack-protector-strong -std=c++11 -arch arm64 -funsigned-char --target=x",
            false,
        );
        assert_eq!(
            shared,
            "--sysroot=/s -isystem/a -isystem/b -DN=1 -funsigned-char"
        );
        assert_eq!(
            host,
            "-O2 -D_FORTIFY_SOURCE=2 -Wp,-D_GLIBCXX_ASSERTIONS -fstack-protector-strong"
        );
    }

    #[test]
    fn clang_cl_flags_are_translated_or_left_out() {
        let (shared, host) = sorted(
            "--target=x86_64-pc-windows-msvc -fuse-ld=lld-link /imsvc /x/crt /imsvc/x/ucrt /EHsc \
             -MD /DN /winsysroot /w",
            true,
        );
        assert_eq!(
            shared,
            "-isystem/x/crt -isystem/x/ucrt -DN -Xmicrosoft-windows-sys-root /w"
        );
        assert_eq!(host, "");
    }
}

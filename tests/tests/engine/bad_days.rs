//! Kills, corruption, races and hostile surroundings.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::{Run, command, tools};

use crate::{KERNEL, ONE_SOURCE, project, wrap_clang};

fn files_under(path: &Utf8Path) -> Vec<Utf8PathBuf> {
    match path.read_dir_utf8() {
        Ok(entries) => entries
            .flatten()
            .flat_map(|entry| files_under(entry.path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn fifty_killed_builds_are_each_followed_by_a_right_one() {
    let project = project("bad-kills", ONE_SOURCE);
    project.write("k.hip", KERNEL);
    let start = Instant::now();
    let right = project.build().products;
    let whole_build = start.elapsed();

    let mut random = fastrand::Rng::with_seed(8);
    let mut killed = 0;
    while killed < 50 {
        fs::remove_dir_all(project.join("cache")).unwrap();
        let mut build = project
            .command()
            .process_group(0)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(whole_build.mul_f64(random.f64()));
        command("sh")
            .arg("-c")
            .arg(format!("kill -9 -{} || true", build.id()))
            .succeeds();
        killed += usize::from(!build.wait().unwrap().success());
        assert!(project.build().products == right, "after {killed} kills");
    }
}

#[test]
fn corrupt_and_cut_entries_are_rebuilt() {
    let project = project("bad-corrupt", ONE_SOURCE);
    project.write("k.hip", KERNEL);
    let right = project.build();
    for damage in [
        |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2),
        |bytes: &mut Vec<u8>| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
        },
    ] {
        for path in files_under(&project.join("cache")) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        let again = project.build();
        assert_eq!(again.ran, right.ran);
        assert!(again.products == right.products);
    }
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let mut project = project("bad-unwritable", ONE_SOURCE);
    project.write("k.hip", KERNEL).write("a-file", "");
    let right = project.build();
    let beneath_a_file = project.join("a-file/cache");
    let uncached = project.env("HIPSPV_CACHE_DIR", beneath_a_file).build();
    assert!(uncached.products == right.products && uncached.warnings().is_empty());
}

#[test]
fn builds_at_once_do_not_collide() {
    let project = project("bad-concurrent", ONE_SOURCE);
    project.write("k.hip", KERNEL);
    let right = project.build_afresh();
    thread::scope(|scope| {
        for out in ["a", "a", "b", "c"] {
            let project = &project;
            scope.spawn(move || {
                project
                    .command()
                    .env("OUT_DIR", project.join(out))
                    .succeeds()
            });
        }
    });
    for out in ["a", "b", "c"] {
        for (name, contents) in &right.products {
            assert!(
                fs::read(project.join(out).join(name)).unwrap() == *contents,
                "{out}/{name}"
            );
        }
    }
}

#[test]
fn a_header_edited_during_a_compile_leaves_nothing_stale() {
    let mut project = project("bad-race", "sources = ['k.hip']");
    project.write("a.h", "#define V 1\n").write("edit", "");
    project.write(
        "k.hip",
        "#include \"a.h\"\n__global__ void k(int *x) { *x = V; }\n",
    );
    let edit_after_compiling = format!(
        "case \"$*\" in *k.hip\\ -o*) if rm edit 2>/dev/null; then '{}' \"$@\"; \
         echo '#define V 2' >a.h; exit; fi;; esac",
        tools::llvm("clang")
    );
    wrap_clang(&mut project, &edit_after_compiling);
    let during = project.build();
    let after = project.build();
    assert!(
        after.bundles() != during.bundles() && after.products == project.build_afresh().products
    );
}

#[test]
fn nothing_is_written_among_the_sources() {
    let mut project = project("bad-read-only", ONE_SOURCE);
    project.write("k.hip", KERNEL);
    let elsewhere = hipspv_tests::Folder::new("bad-read-only-out");
    project
        .env("HIPSPV_CACHE_DIR", elsewhere.join("cache"))
        .env("OUT_DIR", elsewhere.join("out"));
    let last_change = || project.metadata().unwrap().modified().unwrap();
    let before = last_change();
    command("chmod")
        .args(["-R", "a-w", project.as_str()])
        .succeeds();
    let status = project.command().output().unwrap().status;
    command("chmod")
        .args(["-R", "u+w", project.as_str()])
        .succeeds();
    // Root could write all the same, but not without a trace.
    assert!(status.success() && last_change() == before);
}

#[test]
fn hardening_flags_do_not_reach_device_code() {
    let mut project = project("bad-hardening", ONE_SOURCE);
    project.write(
        "k.hip",
        "__global__ void k(char *x) { char a[64]; a[*x] = 1; *x = a[x[1]]; }\n",
    );
    let plain = project.build();
    let flags = "-fstack-protector-strong -fstack-clash-protection -fcf-protection \
                 -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -march=x86-64 -flto=auto -Werror=format-security";
    let hardened = project
        .env("HIPFLAGS", flags)
        .env("CXXFLAGS", flags)
        .build();
    assert!(hardened.bundles() == plain.bundles() && hardened.warnings().is_empty());
}

#[test]
fn a_renamed_source_leaves_nothing_behind() {
    let project = project("bad-renamed", "sources = ['*.hip']");
    project.write("old.hip", KERNEL.replace("fill", "before"));
    project.build();
    fs::remove_file(project.join("old.hip")).unwrap();
    project.write("new.hip", KERNEL);
    let built = project.build();
    assert_eq!(built.bundles().len(), 1);
    assert!(
        built
            .products
            .values()
            .all(|bytes| !bytes.windows(8).any(|name| name == b"6beforeP"))
    );
}

#[test]
fn a_killed_compiler_is_reported_as_killed() {
    let mut project = project("bad-killed", "sources = ['k.hip']");
    project.write("k.hip", KERNEL);
    wrap_clang(
        &mut project,
        "case \"$*\" in *k.hip\\ -o*) kill -9 $$;; esac",
    );
    insta::assert_snapshot!(project.error(), @"error: could not compile k.hip for spirv64: clang was killed (signal: 9 (SIGKILL)); if memory ran out, build with fewer jobs");
}

#[test]
fn steps_keep_within_the_job_limit() {
    let mut project = project(
        "bad-jobs",
        "sources = ['*.hip']\ntargets = ['spirv64', 'gfx1100', 'gfx90a']",
    );
    project
        .write("a.hip", KERNEL)
        .write("b.hip", KERNEL.replace("fill", "other"));
    let log = project.join("log");
    let logged = format!(
        "echo + >>'{log}'; '{}' \"$@\"; s=$?; echo - >>'{log}'; exit $s",
        tools::llvm("clang")
    );
    wrap_clang(&mut project, &logged);
    for limit in [1, 3] {
        project.write("log", "");
        project.env("NUM_JOBS", limit).build_afresh();
        let marks = fs::read_to_string(&log).unwrap();
        let running = marks.lines().scan(0, |count, mark| {
            *count += if mark == "+" { 1 } else { -1 };
            Some(*count)
        });
        assert!(running.max().is_some_and(|most| most <= limit));
    }
}

#[test]
fn a_command_line_too_long_for_the_system_works() {
    let defines: Vec<_> = (0..30_000)
        .map(|n| format!("'MACRO_{n:0>80}=\"a \\\\ b\"'"))
        .collect();
    let project = project(
        "bad-long",
        &format!("{ONE_SOURCE}\ndefines = [{}]", defines.join(",")),
    );
    project.write(
        "k.hip",
        format!(
            "{KERNEL}static_assert(sizeof(MACRO_{:0>80}) == 6);\n",
            29_999
        ),
    );
    assert_eq!(project.build().bundles().len(), 1);
}

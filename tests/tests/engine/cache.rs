//! What the cache keeps, and every kind of change that it must notice.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::thread::sleep;
use std::time::Duration;

use hipspv_tests::{Built, Project, tools};

use crate::{KERNEL, ONE_SOURCE, project, wrap_clang};

/// Builds after a change, and checks that the code is new and is what an empty cache gives.
#[track_caller]
fn rebuilt(project: &Project, before: &Built) -> Built {
    let after = project.build();
    assert!(
        after.bundles() != before.bundles(),
        "the old code is still there"
    );
    assert!(after.products == project.build_afresh().products);
    after
}

#[test]
fn checkouts_share_the_cache_and_get_the_same_bytes_without_it() {
    let settings =
        "sources = ['k.hip']\ntargets = ['spirv64', 'gfx90a']\ninclude = ['inc']\nflags = ['-g']";
    let [first, mut second] = ["cache-first", "cache second é"].map(|name| {
        let project = project(name, settings);
        project
            .write("inc/name.h", "#define NAME __FILE__\n")
            .write(
                "k.hip",
                "#include <hip/hip_runtime.h>\n#include <name.h>\n\
             __global__ void name(char *x) { *x = NAME[threadIdx.x]; assert(*x); }\n\
             extern \"C\" const char *launch(char *x) { name<<<1, 1>>>(x); return __FILE__; }\n",
            );
        project
    });
    let original = first.build();
    assert!(original.products == second.build_afresh().products);

    fs::remove_dir_all(second.join("out")).unwrap();
    let shared = second.env("HIPSPV_CACHE_DIR", first.join("cache")).build();
    assert_eq!(shared.ran, ["archive kernels", "bundle k.hip"]);
    assert!(shared.products == original.products);
}

#[test]
fn an_edit_compiles_only_what_reads_it() {
    let project = project(
        "cache-edit",
        "sources = ['*.hip']\ntargets = ['spirv64', 'gfx1100']",
    );
    project
        .write("other.hip", KERNEL)
        .write(
            "k.hip",
            "#include \"a.h\"\n__global__ void k(int *x) { *x = VALUE; }\n",
        )
        .write(
            "a.h",
            "#ifdef __gfx1100__\n#include \"deep/b.h\"\n#else\n#define VALUE 1\n#endif\n",
        )
        .write("deep/b.h", "#define VALUE 2\n");
    let before = project.build();

    project.write("deep/b.h", "#define VALUE 3\n");
    let after = rebuilt(&project, &before);
    let compiled = after.ran.iter().filter(|step| step.starts_with("compile"));
    assert_eq!(Vec::from_iter(compiled), ["compile k.hip for gfx1100"]);

    project.write("other.hip", KERNEL.replace('1', "2"));
    rebuilt(&project, &after);
}

#[test]
fn a_header_that_keeps_its_size_and_time_is_still_seen_to_change() {
    let project = project("cache-time", "sources = ['k.hip']");
    project.write(
        "k.hip",
        "#include \"a.h\"\n__global__ void k(int *x) { *x = VALUE; }\n",
    );
    let write_old = |text: &str| {
        let file = fs::File::open(project.write("a.h", text).join("a.h")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    write_old("#define VALUE 1\n");
    let before = project.build();
    write_old("#define VALUE 2\n");
    rebuilt(&project, &before);
}

#[test]
fn another_checkouts_header_of_the_same_size_and_time_is_not_taken_for_ones_own() {
    let [first, mut second] = ["cache-twin-a", "cache-twin-b"].map(|name| {
        let project = project(name, "sources = ['k.hip']");
        let source = "#include \"a.h\"\n__global__ void k(int *x) { *x = V; }\n";
        project.write("k.hip", source);
        project
    });
    // The kernel's clock for files ticks slowly enough.
    let write = |project: &Project, text| {
        let metadata = project.write("a.h", text).join("a.h").metadata().unwrap();
        (metadata.ctime(), metadata.ctime_nsec())
    };
    let share_a_time = |_| {
        for project in [&first, &second] {
            let _ = fs::remove_file(project.join("a.h"));
        }
        write(&first, "#define V 1\n") == write(&second, "#define V 2\n")
    };
    assert!((0..1000).any(share_a_time));
    // The time of a younger file is not trusted.
    sleep(Duration::from_millis(2100));
    let before = first.build();
    rebuilt(second.env("HIPSPV_CACHE_DIR", first.join("cache")), &before);
}

#[test]
fn a_header_that_is_named_in_another_checkout_is_looked_at_there() {
    for is_in_source in [true, false] {
        let mut pair =
            ["cache-named-a", "cache-named-b"].map(|it| project(it, "sources = ['k.hip']"));
        let (folder, cache) = (pair[0].join("inc"), pair[0].join("cache"));
        for project in &mut pair {
            let name = if is_in_source {
                folder.join("a.h")
            } else {
                "a.h".into()
            };
            let source = format!("#include <{name}>\n__global__ void k(int *x) {{ *x = V; }}\n");
            project
                .write("k.hip", source)
                .write("inc/a.h", "#define V 1\n");
            project.env("HIPSPV_CACHE_DIR", &cache);
            project.env("CPATH", if is_in_source { "" } else { folder.as_str() });
        }
        let before = pair[0].build();
        pair[0].write("inc/a.h", "#define V 2\n");
        rebuilt(&pair[1], &before);
    }
}

#[test]
fn a_new_file_is_seen_however_it_was_asked_about() {
    let settings = "sources = ['src/k.hip']\ninclude = ['inc']\ndefines = ['FLAG=\"flag.h\"']\n\
                    flags = ['--embed-dir=data', '-isystem', 'vendor']";
    let project = project("cache-asked", settings);
    project
        .write(
            "inc/names.h",
            "#define NAME <sub/named.h>\n#define HAS(x) __has_include(x)\n",
        )
        .write(
            "vendor/v.h",
            "#if __has_include(\"w.h\")\n#define W 1\n#else\n#define W 0\n#endif\n",
        );
    for (condition, path) in [
        ("__has_include(NAME)", "inc/sub/named.h"),
        ("__has_include(FLAG)", "src/flag.h"),
        ("HAS(\"wrapped.h\")", "inc/wrapped.h"),
        ("__has_include(STR(built.h))", "src/built.h"),
        ("__has_embed(\"beside.bin\")", "src/beside.bin"),
        ("__has_embed(<far.bin>)", "data/far.bin"),
        ("W", "vendor/w.h"),
    ] {
        let source = format!(
            "#include <names.h>\n#include <v.h>\n#define STR(x) #x\n\
             #if {condition}\n#define V 1\n#else\n#define V 0\n#endif\n\
             constexpr int SEEN = V;\n__global__ void k(int *x) {{ *x = V; }}\n"
        );
        project.write("src/k.hip", source);
        let before = project.build();
        let is_cached = !project
            .build()
            .ran
            .iter()
            .any(|it| it.starts_with("compile"));
        assert_eq!(is_cached, !condition.contains("STR"), "{condition}");
        project.write(path, "x");
        let after = rebuilt(&project, &before);
        fs::remove_file(project.join(path)).unwrap();
        assert!(rebuilt(&project, &after).products == before.products);
    }
}

#[test]
fn the_bindings_follow_an_embedded_file() {
    let project = project("cache-embed", "sources = ['k.hip']");
    project.write("data.bin", "ab").write(
        "k.hip",
        "constexpr char DATA[] = {\n#embed \"data.bin\"\n};\n\
         constexpr int SIZE = sizeof(DATA);\n__global__ void k(int *x) { *x = SIZE; }\n",
    );
    let before = project.build();
    project.write("data.bin", "abc");
    assert!(
        rebuilt(&project, &before)
            .bindings()
            .contains("SIZE: i32 = 3;")
    );
}

#[test]
fn the_time_is_not_kept_unless_it_is_fixed() {
    let settings = "sources = ['k.hip']\ndefines = ['NOW=__TIME__']";
    let mut project = project("cache-clock", settings);
    let compiles = |project: &Project| {
        project
            .build()
            .ran
            .iter()
            .any(|it| it.starts_with("compile"))
    };
    for name in ["__DATE__", "__TIMESTAMP__", "NOW", "__TIME__"] {
        let source = format!("__global__ void k(char *x) {{ *x = {name}[*x]; }}\n");
        project.write("k.hip", source);
        assert!(compiles(&project) && compiles(&project), "{name}");
    }
    let before = project.build();
    sleep(Duration::from_secs(1));
    assert!(project.build().bundles() != before.bundles());
    project.env("SOURCE_DATE_EPOCH", 1);
    assert!(compiles(&project) && !compiles(&project));
}

#[test]
fn a_new_header_that_shadows_an_old_one_is_used() {
    let project = project(
        "cache-shadow",
        "sources = ['src/k.hip']\ninclude = ['early', 'late']",
    );
    project.write("late/sub/a.h", "#define VALUE 1\n").write(
        "src/k.hip",
        "#include <limits.h>\n#include \"sub/a.h\"\n\
         #if __has_include(<extra.h>)\n#define EXTRA 10\n#else\n#define EXTRA 0\n#endif\n\
         __global__ void k(int *x) { *x = VALUE + EXTRA + CHAR_BIT; }\n",
    );
    let mut last = project.build();
    for (path, text) in [
        ("early/sub/a.h", "#define VALUE 2\n"),
        ("src/sub/a.h", "#define VALUE 3\n"),
        ("late/extra.h", ""),
        // This one shadows a precompiled header.
        (
            "early/limits.h",
            "#include_next <limits.h>\n#undef CHAR_BIT\n#define CHAR_BIT 100\n",
        ),
    ] {
        project.write(path, text);
        last = rebuilt(&project, &last);
    }
}

#[test]
fn flags_files_in_flags_and_the_environment_are_in_the_key() {
    let mut project = project(
        "cache-flags",
        "sources = ['k.hip']\ndefines = ['A=1', 'B=0']",
    );
    project
        .write(
            "k.hip",
            "#include <c.h>\n__global__ void k(int *x) { *x = A + B + C; }\n",
        )
        .write("one/c.h", "#define C 100\n")
        .write("two/c.h", "#define C 200\n");
    let (one, two) = (project.join("one"), project.join("two"));
    let mut last = project.env("CPATH", one).build();

    last = rebuilt(
        project.configure("sources = ['k.hip']\ndefines = ['A=2', 'B=0']"),
        &last,
    );
    last = rebuilt(project.env("CPATH", two), &last);
    last = rebuilt(project.env("HIPFLAGS", "-UB -DB=10"), &last);
    project.write("flags.rsp", "-UB -DB=20");
    last = rebuilt(project.env("HIPFLAGS", "@flags.rsp"), &last);
    project.write("flags.rsp", "-UB -DB=30");
    rebuilt(&project, &last);
}

#[test]
fn a_path_in_a_macro_is_not_shared_between_checkouts() {
    let [first, mut second] = ["cache-macro-a", "cache-macro-b"].map(|name| {
        let project = project(name, "");
        project.configure(&format!(
            "sources = ['k.hip']\ndefines = ['ROOT=\"{}\"']",
            project.as_str()
        ));
        project.write(
            "k.hip",
            "__global__ void k(char *x) { *x = ROOT[threadIdx.x]; }\n",
        );
        project
    });
    let before = first.build();
    rebuilt(second.env("HIPSPV_CACHE_DIR", first.join("cache")), &before);
}

#[test]
fn the_compiler_is_in_the_key() {
    let mut project = project("cache-compiler", "sources = ['k.hip']");
    project.write(
        "k.hip",
        "#ifndef V\n#define V 0\n#endif\n__global__ void k(int *x) { *x = V; }\n",
    );
    wrap_clang(&mut project, "");
    let before = project.build();
    wrap_clang(&mut project, "set -- \"$@\" -DV=1");
    rebuilt(&project, &before);
}

#[test]
fn a_compiler_cache_on_the_path_is_passed_over() {
    let mut project = project("cache-ccache", "sources = ['k.hip']");
    let log = project.join("log");
    wrap_clang(&mut project, &format!("echo used > '{log}'"));
    let [link, ccache] = ["wrapper/clang", "wrapper/ccache"].map(|path| project.join(path));
    fs::rename(&link, &ccache).unwrap();
    std::os::unix::fs::symlink(ccache, link).unwrap();
    let path = format!("{}:{}", project.join("wrapper"), tools::toolchain("bin"));
    let home = project.write("k.hip", KERNEL).join("home");
    project.env("HIP_CLANG_PATH", "").env("HIPSPV_HOME", home);
    project.env("PATH", path).build();
    assert!(!log.exists());
}

#[test]
fn the_device_libraries_are_in_the_key() {
    let mut project = project(
        "cache-libraries",
        "sources = ['k.hip']\ntargets = ['gfx1100']",
    );
    project.write("k.hip", "__global__ void k(double *x) { *x = exp(*x); }\n");
    let original = tools::toolchain("lib/amdgcn/bitcode");
    for entry in original.read_dir_utf8().unwrap().flatten() {
        project.write(
            &format!("bitcode/{}", entry.file_name()),
            fs::read(entry.path()).unwrap(),
        );
    }
    let folder = project.join("bitcode");
    let before = project.env("HIP_DEVICE_LIB_PATH", &folder).build();
    fs::copy(
        folder.join("oclc_finite_only_on.bc"),
        folder.join("oclc_finite_only_off.bc"),
    )
    .unwrap();
    rebuilt(&project, &before);
}

#[test]
fn a_hit_replays_each_warning_once() {
    let project = project("cache-warnings", ONE_SOURCE);
    project.write("k.hip", "__global__ void k(int *x) { *x == 1; }\n");
    let (first, second) = (project.build(), project.build());
    assert!(!second.ran.iter().any(|step| step.starts_with("compile")));
    assert_eq!(first.warnings(), second.warnings());
    let headings = second
        .warnings()
        .into_iter()
        .filter(|line| line.contains("warning: "));
    let expected = format!(
        "{}:1:32: warning: equality comparison result unused [-Wunused-comparison]",
        project.join("k.hip")
    );
    assert_eq!(Vec::from_iter(headings), [expected]);
}

#[test]
fn a_macro_before_the_include_reaches_the_header() {
    let project = project(
        "cache-precompiled",
        "sources = ['*.hip']\ntargets = ['gfx1100']",
    );
    let kernel = |name: &str| {
        format!("#include <cassert>\n__global__ void {name}(int *x) {{ assert(*x > 12345); }}\n")
    };
    project.write("checked.hip", kernel("checked")).write(
        "unchecked.hip",
        format!("#define NDEBUG\n{}", kernel("unchecked")),
    );
    let built = project.build();
    let asserts = |name: &str| built.products[name].windows(5).any(|text| text == b"12345");
    assert!(asserts("kernels.checked.hipfb") && !asserts("kernels.unchecked.hipfb"));
}

#[test]
fn the_cache_keeps_to_its_limit_and_to_its_own_files() {
    let mut project = project("cache-limit", ONE_SOURCE);
    project
        .write("k.hip", KERNEL)
        .write("cache/builds/notes.txt", "mine");
    project.env("HIPSPV_CACHE_SIZE", "20K").build();
    let cache = hipspv_build::tooling::CacheFolder {
        path: project.join("cache"),
        limit: 0,
    };
    assert!(
        (1..=20 << 10).contains(&cache.usage().bytes),
        "{:?}",
        cache.usage()
    );
    cache.shrink_to(0).unwrap();
    assert_eq!(cache.usage().entries, 0);
    assert!(project.join("cache/builds/notes.txt").exists());
}

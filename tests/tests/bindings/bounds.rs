//! `__launch_bounds__` reaches the launcher however it is written.

use hipspv_tests::{Built, Crate, Driver, Run};

use crate::project;

const SOURCE: &str = "\
#include <hip/hip_runtime.h>
#define BOUNDED(n) __launch_bounds__((n) * 2, 1)
#define KERNEL __global__ __launch_bounds__(THREADS) void
#define THREADS 11
#define DEFINE(name) template <int N> __global__ void BOUNDED(N) name() {}
namespace one { constexpr int SIZE = 12; }
namespace two { constexpr int SIZE = 13; }
struct Config { static constexpr int SIZE = 14; enum { WIDE = 15 }; };
constexpr int twice(int n) { return 2 * n; }

KERNEL a() {}
template <class T> KERNEL b() {}
__global__ void __launch_bounds__(one::SIZE) c() {}
namespace two { __global__ void __launch_bounds__(SIZE) d() {} }
template <class C> __global__ void __launch_bounds__(C::SIZE) e() {}
__global__ void __launch_bounds__(Config::WIDE) f() {}
DEFINE(g)
template <class... T> __global__ void __launch_bounds__(twice(sizeof...(T)) + 13) h() {}
__global__ void BOUNDED(9) i();
__global__ void i() {}
template <int N> __global__ void BOUNDED(N) j();
template <int N> __global__ void j() {}
__global__ void k() {}
template __global__ void b<int>();
template __global__ void e<Config>();
template __global__ void g<8>();
template __global__ void h<int, int>();
template __global__ void j<10>();";

/// Those of `SOURCE`, in the order of the launchers.
const BOUNDS: [u32; 10] = [11, 11, 12, 14, 15, 16, 17, 18, 20, 13];

fn bounds(built: &Built) -> Vec<u32> {
    let calls = built.bindings().split(".max_threads(").skip(1);
    calls
        .filter_map(|it| it.split_once(')')?.0.parse().ok())
        .collect()
}

#[test]
fn any_constant_expression_behind_any_macro_is_a_bound() {
    let built = project("bounds", "", &[("k.hip", SOURCE)]).build();
    assert_eq!(bounds(&built), BOUNDS);
}

#[cfg(feature = "system-packages")]
#[test]
fn clang_19_finds_them_with_rocms_headers() {
    let mut project = project("bounds-rocm", "targets = ['gfx90a']", &[("k.hip", SOURCE)]);
    project.env("HIPSPV_SDK", "rocm");
    project.env("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin");
    assert_eq!(bounds(&project.build()), BOUNDS);
}

#[test]
fn a_device_is_held_to_its_own_targets_bound() {
    let package = Crate::new(
        "bindings-bounds-crate",
        "[package.metadata.hipspv]\nsources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']\n\
         for.spirv64.defines = ['N=8']\nfor.amd.defines = ['N=64']",
    );
    let main = r#"
mod kernels { hipspv::include_kernels!("kernels"); }
fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    let fits = |threads: u32| unsafe { kernels::k(&stream, hipspv::Launch::new(1, threads)) }.is_ok();
    assert!(fits(8) && !fits(9));
    Ok(())
}"#;
    package
        .write("k.hip", "__global__ void __launch_bounds__(N) k() {}")
        .write("src/main.rs", main);
    package.cargo(&["build"]).succeeds();
    package.run_on(Driver::Pocl);
}

//! What generated bindings use. It is no part of the stable interface.
//!
//! For `__global__ __launch_bounds__(256) void scale(int n, const float *x, float *y)` and
//! `__constant__ float factor`, the bindings are:
//!
//! ```text
//! static MODULE_0: ::hipspv::abi::Module =
//!     unsafe { ::hipspv::register_module!(MODULE_0, "kernels/scale.hip", "the_wrapper_symbol") };
//!
//! pub static factor: ::hipspv::Variable<f32> =
//!     unsafe { ::hipspv::abi::variable(&MODULE_0, c"factor", "factor") };
//!
//! pub unsafe fn scale(
//!     stream: &::hipspv::Stream,
//!     launch: ::hipspv::Launch,
//!     n: i32,
//!     x: impl ::hipspv::ConstPointer<f32>,
//!     y: impl ::hipspv::MutPointer<f32>,
//! ) -> ::hipspv::Result<()> {
//!     use ::hipspv::abi::{Arg, Kernel};
//!     static KERNEL: Kernel = Kernel::new(&MODULE_0, c"_Z5scaleiPKfPf", "scale").max_threads(256);
//!     unsafe { KERNEL.launch(stream, launch, [Arg::value(&n), Arg::input(&x), Arg::output(&y)]) }
//! }
//! ```

pub use crate::api::{Arg, Kernel, OwnedModule, variable};
pub use crate::registration::{Module, Wrapper};

/// The value of `static $name: Module` for the wrapper at `$symbol`, with a constructor that
/// registers it. Launches do not depend on the constructor, which a linker may drop.
///
/// # Safety
///
/// It must stand in an `unsafe` block, and `$symbol` must be a wrapper that [`Module::new`] takes.
#[doc(hidden)]
#[macro_export]
macro_rules! register_module {
    ($name:ident, $label:expr, $symbol:literal $(,)?) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            static WRAPPER: $crate::abi::Wrapper;
        }

        #[used]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        #[cfg_attr(
            target_vendor = "apple",
            unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
        )]
        #[cfg_attr(
            not(any(windows, target_vendor = "apple")),
            unsafe(link_section = ".init_array")
        )]
        static CONSTRUCTOR: extern "C" fn() = {
            extern "C" fn register() {
                $name.register();
            }
            register
        };

        $crate::abi::Module::new($label, &raw const WRAPPER)
    }};
}

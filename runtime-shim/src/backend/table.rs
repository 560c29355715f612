//! Tables of the C functions that a runtime has.

/// Declares a table, with a constructor that looks each function up. A function may have a slot:
/// its index in the runtime's own table.
macro_rules! function_table {
    (
        $(#[$doc:meta])*
        struct $table:ident($abi:literal) {
            $($([$slot:literal])? fn $name:ident($($parameter:ty),* $(,)?) $(-> $result:ty)?;)*
        }
    ) => {
        $(#[$doc])*
        #[allow(non_snake_case, reason = "these are the C names")]
        pub(crate) struct $table {
            $(pub(crate) $name: unsafe extern $abi fn($($parameter),*) $(-> $result)?,)*
        }

        impl $table {
            /// Asks `find` for each function, by its name and any slot, or gives a missing name.
            ///
            /// # Safety
            ///
            /// `find` must give null, or that very function.
            pub(super) unsafe fn load(
                find: impl Fn(&::std::ffi::CStr, &[usize]) -> *const ::std::ffi::c_void,
            ) -> ::std::result::Result<Self, &'static ::std::ffi::CStr> {
                use $crate::backend::library::as_function;
                use $crate::support::c_name;

                Ok(Self {$(
                    $name: {
                        let name = const { c_name(concat!(stringify!($name), "\0")) };
                        // SAFETY: promised by the caller.
                        unsafe { as_function(find(name, &[$($slot)?])) }.ok_or(name)?
                    },
                )*})
            }
        }
    };
}

pub(super) use function_table;

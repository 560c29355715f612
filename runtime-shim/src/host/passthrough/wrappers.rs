//! Functions of ours that call the runtime's function of the same name.

/// Defines and exports functions, each from a body that is given the call to the runtime's own.
macro_rules! wrappers {
    ($($name:ident($($parameter:ident: $type:ty),*) |$theirs:ident| $body:expr;)*) => {
        $crate::host::exports::exports!($($name($($type),*)),*);
        $(
            unsafe extern "C" fn $name($($parameter: $type),*) -> Code {
                type Function = unsafe extern "C" fn($($type),*) -> Code;
                static THEIRS: ::std::sync::OnceLock<Option<Function>> = ::std::sync::OnceLock::new();
                let name = const { $crate::support::c_name(concat!(stringify!($name), "\0")) };
                // SAFETY: the function is looked up by its own name, and it and the body get the
                // arguments that the caller vouches for.
                $crate::host::status::run(|| unsafe {
                    let find = || $crate::host::passthrough::vendor::vendor().hip.function(name);
                    let function = THEIRS.get_or_init(find).ok_or(Code::NOT_SUPPORTED)?;
                    let $theirs = || function($($parameter),*).into_result();
                    $body
                })
            }
        )*
    };
}
pub(super) use wrappers;

//! How an interface is written to a file, for the cache and for later steps.

use super::model::*;
use crate::json::{choice, record};

record! { Interface {
    has_errors, has_host_code, host_uses_warp_size, uses_system_headers, varies_by_view,
    kernels, variables, functions, constants, aliases, definitions, defines, declares,
} }
record! { Name { namespace, local } }
record! { Kernel { name, symbol, doc, signature, parameters, max_threads, is_internal, digest } }
record! { Variable { name, symbol, doc, ty } }
record! { HostFunction { name, doc, prototype } }
record! { Prototype { result, parameters, is_variadic } }
record! { Parameter { name, ty } }
record! { Constant { name, doc, value } }
record! { Alias { name, doc, ty } }
record! { Definition { name, doc, size, align, shape } }
record! { Record { is_union, is_plain, fields, default } }
record! { Image { bytes, repeats } }
record! { Repeat { start, stride, end } }
record! { Field { name, doc, ty, bit_offset, bits, is_bit_field } }
record! { Enumerator { name, doc, value } }

choice!(Value {
    Integer(ty, value),
    Float(scalar, bits),
    Text(text),
});

choice!(Type {
    Void,
    Scalar(scalar),
    Vector(scalar, lanes),
    Dim3,
    Pointer { pointee, is_const },
    Callback(prototype),
    Array(element, length),
    Named(name),
});

choice!(Scalar {
    Bool,
    Signed(size),
    Unsigned(size),
    Isize,
    Usize,
    Half,
    Bfloat16,
    Float,
    Double,
});

choice!(Shape {
    Record(record),
    Enum(scalar, enumerators),
});

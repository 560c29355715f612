//! HIP's vector types, with ROCm's layout: two or four elements are aligned to their whole size,
//! and three to the size of one.
//!
//! ```
//! use hipspv::vector::{float3, float4};
//!
//! let stream = hipspv::Device::open()?.stream()?;
//! let points = stream.upload(&[float4::new(1.0, 2.0, 3.0, 4.0), [0.0; 4].into()])?;
//! assert_eq!(stream.download(&points)?[0].z, 3.0);
//! assert_eq!((align_of::<float4>(), align_of::<float3>()), (16, 4));
//! # Ok::<(), hipspv::Error>(())
//! ```

#![allow(non_camel_case_types, reason = "these are HIP's names")]

use std::ffi::c_char;

macro_rules! vector {
    ($name:ident, $element:ty, $align:literal, $len:literal, $($field:ident)+) => {
        #[doc = concat!("HIP's `", stringify!($name), "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($align))]
        pub struct $name {
            $(#[doc = concat!("The `", stringify!($field), "` element.")] pub $field: $element,)+
        }

        impl $name {
            /// The vector of these elements.
            #[inline]
            pub const fn new($($field: $element),+) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<[$element; $len]> for $name {
            #[inline]
            fn from([$($field),+]: [$element; $len]) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$name> for [$element; $len] {
            #[inline]
            fn from(vector: $name) -> Self {
                [$(vector.$field),+]
            }
        }

        // SAFETY: it is only numbers, and its alignment divides their size, so it has no padding.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}
    };
}

/// Each row is an element type, its size times one, two and four, and the four names.
macro_rules! vectors {
    ($(
        $element:ty, $x1:literal $x2:literal $x4:literal, $v1:ident $v2:ident $v3:ident $v4:ident;
    )*) => {$(
        vector!($v1, $element, $x1, 1, x);
        vector!($v2, $element, $x2, 2, x y);
        vector!($v3, $element, $x1, 3, x y z);
        vector!($v4, $element, $x4, 4, x y z w);
    )*};
}

vectors! {
    c_char, 1 2 4, char1 char2 char3 char4;
    u8, 1 2 4, uchar1 uchar2 uchar3 uchar4;
    i16, 2 4 8, short1 short2 short3 short4;
    u16, 2 4 8, ushort1 ushort2 ushort3 ushort4;
    i32, 4 8 16, int1 int2 int3 int4;
    u32, 4 8 16, uint1 uint2 uint3 uint4;
    i64, 8 16 32, longlong1 longlong2 longlong3 longlong4;
    u64, 8 16 32, ulonglong1 ulonglong2 ulonglong3 ulonglong4;
    f32, 4 8 16, float1 float2 float3 float4;
    f64, 8 16 32, double1 double2 double3 double4;
}

/// `long` has 32 bits on Windows, and 64 elsewhere.
macro_rules! longs {
    ($($name:ident $narrow:ident $wide:ident;)*) => {$(
        #[doc = concat!("HIP's `", stringify!($name), "`.")]
        #[cfg(windows)]
        pub type $name = $narrow;
        #[doc = concat!("HIP's `", stringify!($name), "`.")]
        #[cfg(not(windows))]
        pub type $name = $wide;
    )*};
}

longs! {
    long1 int1 longlong1;
    long2 int2 longlong2;
    long3 int3 longlong3;
    long4 int4 longlong4;
    ulong1 uint1 ulonglong1;
    ulong2 uint2 ulonglong2;
    ulong3 uint3 ulonglong3;
    ulong4 uint4 ulonglong4;
}

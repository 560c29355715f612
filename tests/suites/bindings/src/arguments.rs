//! The kernels of `arguments.hip`.

use hipspv::bytemuck::checked::try_pod_read_unaligned;
use hipspv::vector::{double2, float3, float4, int2, uchar3};
use hipspv::{Bfloat16, Buffer, DevicePtr, Dim3, Half, Half2, Null};

use crate::kernels::{self, *};
use crate::{one_thread, stream};

/// Launches a kernel, and checks the numbers that it saw in its arguments.
macro_rules! assert_arrives {
    ($kernel:ident($($argument:expr),*), $expected:expr) => {{
        let (stream, expected) = (stream(), $expected.map(f64::from));
        let mut out = stream.zeros(expected.len()).unwrap();
        // SAFETY: the kernel reads its arguments, and stores as many numbers as are expected.
        unsafe { kernels::$kernel(&stream, one_thread(), &mut out, $($argument),*) }.unwrap();
        assert_eq!(stream.download(&out).unwrap(), expected);
    }};
}

#[test]
fn scalars_enums_and_typedefs() {
    let index: Index = 70_000;
    assert_arrives!(
        scalars(
            true,
            -2,
            60_000,
            index,
            -5,
            6_usize,
            7.5,
            8.25,
            Op::Multiply,
            Level::LOW
        ),
        [1.0, -2.0, 60e3, 70e3, -5.0, 6.0, 7.5, 8.25, 200.0, -1.0]
    );
}

#[test]
fn nested_structs_and_arrays() {
    let point = |x| Point { x, y: -x };
    let value = Nested {
        tag: 9,
        grid: [[point(1), point(2)], [point(3), point(4)]],
        unnamed: Nested_unnamed { r#type: 0.5 },
    };
    assert_arrives!(nested(value), [9.0, 2.0, -3.0, 0.5]);
}

#[test]
fn named_and_anonymous_unions() {
    let variant = Variant {
        kind: 3,
        anon_1: Variant_anon_1 { real: 4.0 },
        anon_2: Variant_anon_2 { letter: 5 },
    };
    assert_arrives!(unions(Number { f32: 1.0 }, variant), [0x3f80_0000, 3, 4, 5]);
}

#[test]
fn bit_fields_keep_their_signs() {
    let mut flags = Flags {
        after: 2.5,
        ..Flags::default()
    };
    flags.set_negative(-3);
    flags.set_on(true);
    flags.set_op(Op::Multiply);
    flags.set_wide(u64::MAX);
    assert_eq!(
        (flags.negative(), flags.on(), flags.op()),
        (-3, true, Op::Multiply)
    );
    assert_eq!(flags.wide(), (1 << 41) - 1);
    let mut overlay = Overlay { all: 0x100 };
    // SAFETY: `all` covers the bit-field.
    unsafe { overlay.set_low(5) };
    assert_arrives!(
        bit_fields(flags, overlay),
        [-3.0, 1.0, 200.0, 2_199_023_255_551.0, 2.5, 261.0]
    );
}

#[test]
fn over_aligned_packed_and_empty_structs() {
    let line = Line {
        first: 2,
        second: 3,
        ..Line::default()
    };
    let packed = Packed {
        first: 4,
        second: 5.0,
    };
    assert_eq!((align_of::<Line>(), size_of::<Packed>()), (64, 9));
    assert_arrives!(
        alignments(1, line, packed, Empty::default(), 6),
        [1, 2, 3, 4, 5, 6]
    );
}

#[test]
fn class_templates_with_bases() {
    let row = Row3 {
        id: 1,
        weight: 2.0,
        cells: [0.0, 0.0, 3.0],
    };
    let points = Row_Point_1 {
        cells: [Point { x: 0, y: 4 }],
        ..Default::default()
    };
    assert_arrives!(templates(row, points), [1, 2, 3, 4]);
}

#[test]
fn vectors_and_halves() {
    let half = Half::from_f32;
    let ray = Ray {
        depth: 4,
        origin: float4::new(0.0, 0.0, 0.0, 5.0),
        spread: Half2::new(half(0.0), half(6.0)),
    };
    let pairs = stream()
        .upload(&[int2::new(0, 0), int2::new(0, 10)])
        .unwrap();
    let (a, b, c) = (
        uchar3::new(0, 0, 1),
        float3::new(0.0, 0.0, 2.0),
        double2::new(0.0, 3.0),
    );
    assert_arrives!(
        vectors(
            a,
            b,
            c,
            ray,
            Dim3::new(0, 7, 0),
            half(8.0),
            Bfloat16::from_f32(9.0),
            &pairs
        ),
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    );
}

#[test]
fn every_kind_of_pointer() {
    let stream = stream();
    let values = stream.upload(&[1.0_f32, 2.0, 3.0]).unwrap();
    let rows = stream
        .upload(&[DevicePtr::null(), values.device_ptr().offset(1)])
        .unwrap();
    let node = Node {
        values: values.device_ptr(),
        next: DevicePtr::null(),
    };
    let point = stream.upload(&[Point { x: 0, y: 4 }]).unwrap();
    let array = stream.upload(&[0, 5]).unwrap();
    stream.synchronize().unwrap();
    for (optional, seen) in [(None::<&Buffer<f32>>, -1), (Some(&values), 1)] {
        assert_arrives!(
            pointers(&values, optional, &rows, node, &point, &array, Null),
            [1, seen, 3, 2, 1, 4, 5, 1]
        );
    }
}

#[test]
fn a_bool_from_the_device_is_checked() {
    let stream = stream();
    let mut panels = stream.zeros::<Panel>(1).unwrap();
    // SAFETY: the kernel changes only the first panel.
    unsafe { flip(&stream, one_thread(), &mut panels) }.unwrap();
    let switches = stream.download(&panels).unwrap()[0].switches;
    assert_eq!(switches.map(|switch| switch.on), [false, true]);

    assert!(try_pod_read_unaligned::<Panel>(&[1, 9, 9, 9, 1, 9, 9, 9]).is_ok());
    assert!(try_pod_read_unaligned::<Panel>(&[1, 9, 9, 9, 2, 9, 9, 9]).is_err());
}

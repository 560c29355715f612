//! The kernels, variables, constants and host functions of `forms.hip`.

use hipspv::{Launch, Null};

use crate::kernels::{self, Point, forms, outer, twin};
use crate::{one_thread, stream};

/// Launches a kernel, with a buffer as its last argument, and gives what it stored there.
macro_rules! stored {
    ($($kernel:ident)::+($($argument:expr),*)) => {{
        let stream = stream();
        let mut out = stream.zeros(1).unwrap();
        // SAFETY: each of these kernels only stores one number in `out`.
        unsafe { $($kernel)::+(&stream, one_thread(), $($argument,)* &mut out) }.unwrap();
        stream.download(&out).unwrap()[0]
    }};
}

#[test]
fn plain_kernels_keep_their_names() {
    assert_eq!(stored!(kernels::unmangled()), 1);
    assert_eq!(stored!(kernels::documented()), 2);
    assert_eq!(stored!(outer::inner::nested(Point { x: 3, y: 0 })), 3);
    assert_eq!(stored!(kernels::hidden()), 5);
    assert_eq!(stored!(kernels::Holder_member()), 6);
    assert_eq!(stored!(kernels::made_by_macro()), 11);
    assert_eq!(stored!(kernels::r#mod::r#match(1, 2, 3, 4)), 4321);
    assert_eq!(stored!(kernels::größe(6, 7)), 42);
}

#[test]
fn the_build_script_can_choose_a_name() {
    assert_eq!(stored!(outer::renamed()), 4);
}

#[test]
fn overloads_are_named_by_their_parameters() {
    assert_eq!(stored!(kernels::overloaded_i32_i32_ptr(0)), 7);
    assert_eq!(stored!(kernels::overloaded_f32_i32_ptr(0.0)), 8);
    assert_eq!(stored!(kernels::qualified_const_int_ptr_int_ptr(Null)), 9);
    assert_eq!(stored!(kernels::qualified_int_ptr_int_ptr(Null)), 10);
}

#[test]
fn instances_are_named_by_their_arguments() {
    assert_eq!(stored!(kernels::reduce_i32_12_Add()), 12);
    assert_eq!(stored!(kernels::reduce_i32_13_Add()), -13);
    assert_eq!(stored!(kernels::reduce_i32_4_Multiply()), 204);
    assert_eq!(stored!(kernels::reduce_f32_256_Add()), 256.0);

    let stream = stream();
    let mut out = stream.zeros(1).unwrap();
    // SAFETY: the kernel only stores one number in `out`.
    unsafe { kernels::pack_char_i16(&stream, one_thread(), &mut out, 5, 600) }.unwrap();
    assert_eq!(stream.download(&out).unwrap(), [605]);
}

#[test]
fn sources_share_a_header_and_keep_their_own_items_apart() {
    assert_eq!(stored!(kernels::from_header(Point { x: 5, y: 3 })), 2);
    assert_eq!(stored!(kernels::size_of_i16()), 2);
    assert_eq!(stored!(forms::own(forms::Local { value: 7 })), 7);
    assert_eq!(stored!(twin::own(twin::Local { value: 2.5 })), 5);
    assert_eq!((forms::OWN, twin::OWN), (1, 2));
}

#[test]
fn launch_bounds_are_enforced() {
    let stream = stream();
    let mut out = stream.zeros(1).unwrap();
    let mut fits = |threads: u32| {
        let launch = Launch::new(1, threads);
        // SAFETY: every thread stores the same number in `out`.
        unsafe {
            [
                kernels::reduce_i32_12_Add(&stream, launch, &mut out).is_ok(),
                kernels::made_by_macro(&stream, launch, &mut out).is_ok(),
            ]
        }
    };
    assert_eq!(fits(24), [true, true]);
    assert_eq!(fits(25), [false, true]);
    assert_eq!(fits(32), [false, true]);
    assert_eq!(fits(33), [false, false]);
}

#[test]
fn variables_have_typed_handles() {
    let stream = stream();
    let corners = [Point::default(), Point { x: 0, y: 1000 }];
    kernels::corners.write(&stream, &corners).unwrap();
    assert_eq!(stored!(kernels::count()), 1101);
    assert_eq!(kernels::counter.read(&stream).unwrap(), 101);
}

#[test]
fn constants_keep_their_types_and_values() {
    use kernels::*;
    assert_eq!([TILE, TILE_AREA, BLOCK, TWO_BLOCKS], [16, 256, 64, 128]);
    assert_eq!([ROWS, COLUMNS, Holder_SIZE], [3, -4, 6]);
    assert_eq!((ALL_ONES, LIMIT), (u32::MAX, 1_usize << 40));
    assert_eq!((HALF, ENDLESS, CHECKED), (0.5_f32, f64::INFINITY, true));
    assert_eq!(GREETING, "größe \"1\"");
    assert_eq!([USUAL, Op::Multiply], [Op(200); 2]);
}

#[test]
fn host_functions_are_c_functions() {
    extern "C" fn double(value: i32) -> i32 {
        2 * value
    }
    let request = kernels::Request {
        name: c"A".as_ptr(),
        callback: Some(double),
    };
    let stream = stream();
    let mut out = stream.zeros::<i32>(1).unwrap();
    // SAFETY: the strings end in NUL, and the stream's kernel is done before `out` is dropped.
    unsafe {
        assert_eq!(kernels::ask(&request, Point { x: 0, y: 1 }), 131);
        assert_eq!(kernels::länge(c"four".as_ptr()), 4);
        assert_eq!(
            kernels::apply_lambda(21, out.as_mut_ptr(), stream.as_raw()),
            0
        );
    }
    assert_eq!(stream.download(&out).unwrap(), [42]);
}

#[test]
fn the_bindings_say_what_is_left_out() {
    let bindings = include_str!(concat!(env!("OUT_DIR"), "/kernels.rs"));
    let notes: Vec<_> = bindings
        .lines()
        .filter(|it| it.contains("is left out"))
        .collect();
    let [lambda, variable] = notes[..] else {
        panic!("{notes:?}")
    };
    assert!(lambda.starts_with("// `apply<") && lambda.contains("lambda"));
    assert!(variable.starts_with("// `folded`") && variable.contains("`static`"));
}

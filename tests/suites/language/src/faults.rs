//! `assert` and `abort`.

use hipspv::{Backend, Error, Launch, Result, Stream};

use crate::{kernels, stream};

const SOURCE: &str = include_str!("../kernels/faults.hip");

/// Waits, and checks that a kernel failed with `message` on the line that has `text`.
#[track_caller]
fn expect_fault(stream: &Stream, text: &str, message: &str) {
    let Err(Error::Fault(fault)) = stream.synchronize() else {
        panic!("`{text}` did not fail")
    };
    let line = SOURCE.lines().position(|line| line.contains(text)).unwrap() as u32 + 1;
    assert_eq!(
        (&*fault.file, fault.line, &*fault.message),
        ("kernels/faults.hip", line, message)
    );
}

/// One test, because a module has one record for all streams.
#[test]
fn a_failing_thread_stops_and_is_reported_once() -> Result<()> {
    let stream = stream()?;
    let launch = Launch::new(1, 64);
    // On AMD's GPUs a thread that fails ends its wave, before or after the other lanes go on.
    let stop_together = match stream.device().properties() {
        device if device.backend == Backend::Rocm => device.warp_size as i32,
        _ => 1,
    };
    // The first and the last thread are those that a CPU driver may take for the whole block.
    for unlucky in [0, 37, 63, -1] {
        let finish = |out, test: &str, [others, failed]: [i32; 2]| -> Result<()> {
            if unlucky >= 0 {
                expect_fault(&stream, test, test);
            }
            for (thread, found) in (0..).zip(stream.download(&out)?) {
                let may_stop = unlucky >= 0 && thread / stop_together == unlucky / stop_together;
                if thread == unlucky {
                    assert_eq!(found, failed, "the unlucky thread of `{test}`");
                } else if !(may_stop && found == failed) {
                    assert_eq!(found, others, "thread {thread} of `{test}`");
                }
            }
            Ok(())
        };
        let [mut first, mut second, mut third] = [(); 3].map(|()| stream.zeros::<i32>(64).unwrap());
        // SAFETY: each buffer has a number for each thread.
        unsafe {
            kernels::assert_in_helper(&stream, launch, unlucky, &mut first)?;
            finish(first, "value != unlucky", [1, 0])?;
            kernels::assert_between_barriers(&stream, launch, unlucky, 3, &mut second)?;
            finish(second, "turn == 0 || threadIdx.x != unlucky", [3, 1])?;
            kernels::assert_before_shuffle(&stream, launch, unlucky, &mut third)?;
            finish(third, "unlucky != threadIdx.x", [1, 0])?;
        }
    }

    // SAFETY: these kernels touch no memory.
    unsafe {
        kernels::give_up(&stream, Launch::new(4, 64), false)?;
        expect_fault(&stream, "abort();", "abort()");
        kernels::give_up(&stream, Launch::new(4, 64), true)?;
        expect_fault(&stream, "__builtin_trap();", "trap");
        kernels::assert_of_the_c_library(&stream, launch, 0)?;
        expect_fault(
            &stream,
            "value > 0",
            r#"value > 0 && "it must be positive""#,
        );
        kernels::assert_of_the_c_library(&stream, launch, 1)?;
    }
    stream.synchronize()
}

//! Work on a buffer happens in the program's order, whichever streams and threads do it.

use std::thread;

use hipspv::{Launch, MutPointer, PinnedBuffer, Result, Stream};
use runtime_suite as kernels;

use crate::stream;

fn fill_slowly(stream: &Stream, n: u32, value: i32, out: impl MutPointer<i32>) -> Result<()> {
    unsafe { kernels::fill_slowly(stream, Launch::new(1, 1), kernels::delay(), n, value, out) }
}

#[test]
fn a_read_waits_for_a_write_on_another_stream() -> Result<()> {
    let writer = stream();
    let mut buffer = writer.zeros::<i32>(4)?;
    fill_slowly(&writer, 4, 7, &mut buffer)?;
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(stream().download(&buffer).unwrap(), [7; 4]));
        }
    });
    Ok(())
}

#[test]
fn a_write_waits_for_a_read_on_another_stream() -> Result<()> {
    let (reader, writer) = (stream(), stream());
    let (mut source, mut copy) = (reader.upload(&[1, 2])?, reader.zeros::<i32>(2)?);
    fill_slowly(&reader, 2, 0, &mut copy)?;
    reader.copy(&source, &mut copy)?;
    writer.upload_into(&[8, 9], &mut source)?;
    assert_eq!(writer.download(&copy)?, [1, 2]);
    Ok(())
}

#[test]
fn a_read_waits_for_the_writers_of_both_halves() -> Result<()> {
    let (slow, fast, reader) = (stream(), stream(), stream());
    let mut buffer = reader.upload(&[0; 4])?;
    let (front, back) = buffer.split_at_mut(2);
    thread::scope(|scope| {
        scope.spawn(|| fill_slowly(&slow, 2, 1, front).unwrap());
        scope.spawn(|| fast.fill(back, -1).unwrap());
    });
    assert_eq!(reader.download(&buffer)?, [1, 1, -1, -1]);
    Ok(())
}

#[test]
fn order_holds_between_any_number_of_streams() -> Result<()> {
    let streams: Vec<_> = (0..70).map(|_| stream()).collect();
    let mut buffer = streams[0].zeros::<i32>(1)?;
    for (writer, reader, value) in [(68, 69, 1), (69, 0, 2), (0, 68, 3)] {
        fill_slowly(&streams[writer], 1, value, &mut buffer)?;
        assert_eq!(streams[reader].download(&buffer)?, [value]);
    }
    Ok(())
}

#[test]
fn the_host_waits_for_copies_of_pinned_memory() -> Result<()> {
    let stream = stream();
    let mut host = PinnedBuffer::<i32>::zeros(stream.device(), 2)?;
    let mut buffer = stream.zeros::<i32>(2)?;
    fill_slowly(&stream, 2, 5, &mut buffer)?;
    stream.copy(&buffer, &mut host)?;
    assert_eq!(host.as_slice()?, [5, 5]);

    fill_slowly(&stream, 2, 0, &mut buffer)?;
    stream.copy(&host, &mut buffer)?;
    host.as_mut_slice()?.fill(9);
    assert_eq!(stream.download(&buffer)?, [5, 5]);
    Ok(())
}

#[test]
fn dropping_a_buffer_waits_for_a_kernel_that_has_only_its_address() -> Result<()> {
    let stream = stream();
    let buffer = stream.upload(&vec![0; 1 << 16])?;
    fill_slowly(&stream, 1 << 16, 1, buffer.device_ptr())?;
    let done = stream.record()?;
    thread::spawn(|| drop(buffer)).join().unwrap();
    assert!(done.is_complete()?);
    Ok(())
}

#[test]
fn events_order_streams_and_measure_time() -> Result<()> {
    let (first, second) = (stream(), stream());
    let buffer = first.upload(&[0])?;
    let start = first.record()?;
    fill_slowly(&first, 1, 4, buffer.device_ptr())?;
    let end = first.record()?;
    second.wait(&end)?;
    assert_eq!(second.download(&buffer)?, [4]);
    assert!(!end.duration_since(&start)?.is_zero());
    assert!(start.duration_since(&end)?.is_zero());
    Ok(())
}

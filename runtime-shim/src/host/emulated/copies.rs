//! Copies and fills. Each has a twin that takes a stream last, and need not wait.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each function passes on a stream and memory that its caller vouches for"
)]

use super::memory::{locate, variable};
use super::state::stream;
use crate::api::{Device, Stream};
use crate::driver::hip_abi::MEMCPY_DEFAULT;
use crate::driver::{Completion, Memory, RawStream};
use crate::host::exports::exports;
use crate::host::status::{Code, run};
use crate::host::streams::null_stream;
use crate::registration::Key;

/// Defines each call and its `Async` twin, from a body that may leave its work queued.
macro_rules! transfers {
    ($($call:ident $twin:ident($($name:ident: $type:ty),*) |$stream:ident| $body:expr;)*) => {
        $(
            unsafe extern "C" fn $call($($name: $type),*) -> Code {
                match $twin($($name,)* RawStream::NULL) {
                    Code::SUCCESS => run(|| Ok(stream(RawStream::NULL)?.synchronize()?)),
                    code => code,
                }
            }

            unsafe extern "C" fn $twin($($name: $type,)* raw: RawStream) -> Code {
                run(|| {
                    let $stream = &stream(raw)?;
                    $body
                })
            }
        )*

        exports! {
            hipMemcpyWithStream(_, _, _, _, _),
            $($call($($type),*), $twin($($type,)* _)),*
        }
    };
}

type Destination = *mut u8;
type Source = *const u8;

transfers! {
    hipMemcpy hipMemcpyAsync(to: Destination, from: Source, bytes: usize, kind: i32)
        |on| direction(kind).and_then(|()| copy(on, to, from, bytes));
    hipMemcpyHtoD hipMemcpyHtoDAsync(to: Destination, from: Source, bytes: usize)
        |on| copy(on, to, from, bytes);
    hipMemcpyDtoH hipMemcpyDtoHAsync(to: Destination, from: Source, bytes: usize)
        |on| copy(on, to, from, bytes);
    hipMemcpyDtoD hipMemcpyDtoDAsync(to: Destination, from: Source, bytes: usize)
        |on| copy(on, to, from, bytes);
    hipMemcpyPeer hipMemcpyPeerAsync(
        to: Destination, _to_device: i32, from: Source, _from_device: i32, bytes: usize
    ) |on| copy(on, to, from, bytes);
    hipMemcpyToSymbol hipMemcpyToSymbolAsync(
        to: Key, from: Source, bytes: usize, offset: usize, _kind: i32
    ) |on| copy(on, within(to, offset, bytes)?, from, bytes);
    hipMemcpyFromSymbol hipMemcpyFromSymbolAsync(
        to: Destination, from: Key, bytes: usize, offset: usize, _kind: i32
    ) |on| copy(on, to, within(from, offset, bytes)?, bytes);
    hipMemcpy2D hipMemcpy2DAsync(
        to: Destination, to_pitch: usize, from: Source, pitch: usize,
        width: usize, height: usize, _kind: i32
    ) |on| rows([to_pitch, pitch], width, height, |[a, b], bytes| {
        copy(on, to.wrapping_add(a), from.wrapping_add(b), bytes)
    });
    hipMemset hipMemsetAsync(to: Destination, byte: i32, bytes: usize)
        |on| fill(on, to, &[byte as u8], bytes);
    hipMemsetD8 hipMemsetD8Async(to: Destination, value: u8, count: usize)
        |on| fill(on, to, &[value], count);
    hipMemsetD16 hipMemsetD16Async(to: Destination, value: u16, count: usize)
        |on| fill(on, to, &value.to_ne_bytes(), count);
    hipMemsetD32 hipMemsetD32Async(to: Destination, value: i32, count: usize)
        |on| fill(on, to, &value.to_ne_bytes(), count);
    hipMemset2D hipMemset2DAsync(
        to: Destination, pitch: usize, byte: i32, width: usize, height: usize
    ) |on| rows([pitch], width, height, |[a], bytes| {
        fill(on, to.wrapping_add(a), &[byte as u8], bytes)
    });
}

unsafe extern "C" fn hipMemcpyWithStream(
    to: *mut u8,
    from: *const u8,
    bytes: usize,
    kind: i32,
    raw: RawStream,
) -> Code {
    match hipMemcpyAsync(to, from, bytes, kind, raw) {
        Code::SUCCESS => run(|| Ok(stream(raw)?.synchronize()?)),
        code => code,
    }
}

/// The pointers themselves tell the direction, so the kind need only be one.
fn direction(kind: i32) -> Result<(), Code> {
    (0..=MEMCPY_DEFAULT)
        .contains(&kind)
        .then_some(())
        .ok_or(Code::INVALID_DIRECTION)
}

/// The address `offset` bytes into a variable, which must have `bytes` more.
fn within(key: Key, offset: usize, bytes: usize) -> Result<*mut u8, Code> {
    let (start, size) = variable(key)?;
    let fits = offset.checked_add(bytes).is_some_and(|end| end <= size);
    fits.then_some(start.wrapping_add(offset))
        .ok_or(Code::INVALID_VALUE)
}

/// Calls `each` with the offsets and the length of each row, or once if there are no gaps.
fn rows<const N: usize>(
    pitches: [usize; N],
    width: usize,
    height: usize,
    each: impl Fn([usize; N], usize) -> Result<(), Code>,
) -> Result<(), Code> {
    if pitches
        .iter()
        .any(|&pitch| pitch < width || pitch.checked_mul(height).is_none())
    {
        Err(Code::INVALID_PITCH)
    } else if pitches == [width; N] {
        each([0; N], width * height)
    } else {
        (0..height).try_for_each(|row| each(pitches.map(|pitch| pitch * row), width))
    }
}

/// The device and the kind of the memory at `start`, or `None` for ordinary host memory.
fn place(start: *const u8, bytes: usize) -> Result<Option<(Device, Memory)>, Code> {
    match locate(start) {
        None if !start.is_null() => Ok(None),
        Some((device, all)) if bytes <= all.bytes - (start.addr() - all.start.as_raw().addr()) => {
            Ok(Some((device, all.memory)))
        }
        _ => Err(Code::INVALID_VALUE),
    }
}

unsafe fn copy(stream: &Stream, to: *mut u8, from: *const u8, bytes: usize) -> Result<(), Code> {
    if bytes == 0 || from == to {
        return Ok(());
    }
    let places = [place(to, bytes)?, place(from, bytes)?];
    let foreign = places.map(|place| match place {
        Some((device, Memory::Device)) if device != stream.device => Some(null_stream(device)),
        _ => None,
    });
    if let [None, None] = foreign {
        // The caller may reuse ordinary host memory as soon as the call returns.
        let can_queue = places
            .iter()
            .all(|place| place.is_some_and(|(device, _)| device == stream.device));
        let completion = if can_queue {
            Completion::Queue
        } else {
            Completion::Wait
        };
        return Ok(stream.copy_bytes(to, from, bytes, completion)?);
    }
    let [writer, reader] = foreign
        .each_ref()
        .map(|other| other.as_ref().unwrap_or(stream));
    let mut staged = vec![0; bytes];
    stream.synchronize()?;
    reader.copy_and_wait(staged.as_mut_ptr(), from, bytes)?;
    Ok(writer.copy_and_wait(to, staged.as_ptr(), bytes)?)
}

unsafe fn fill(stream: &Stream, to: *mut u8, pattern: &[u8], count: usize) -> Result<(), Code> {
    let bytes = count
        .checked_mul(pattern.len())
        .ok_or(Code::INVALID_VALUE)?;
    if bytes == 0 {
        return Ok(());
    }
    match place(to, bytes)?.ok_or(Code::INVALID_VALUE)? {
        (device, _) if device == stream.device => Ok(stream.fill_bytes(to, pattern, bytes)?),
        (device, _) => Ok(null_stream(device).fill_bytes(to, pattern, bytes)?),
    }
}

use hipspv::{Buffer, Error, PinnedBuffer, Result, Slice};

use crate::stream;

#[test]
fn fills_take_elements_of_any_size() -> Result<()> {
    let stream = stream();
    for len in [0, 1, 2, 3, 1000] {
        let mut buffer = stream.zeros::<[u8; 3]>(len + 2)?;
        stream.fill(buffer.slice_mut(1..=len), [1, 2, 3])?;
        let expected = [vec![[0; 3]], vec![[1, 2, 3]; len], vec![[0; 3]]].concat();
        assert_eq!(stream.download(&buffer)?, expected);
    }
    Ok(())
}

#[test]
fn an_uninitialised_buffer_holds_what_is_written_to_it() -> Result<()> {
    let stream = stream();
    let mut buffer = unsafe { stream.uninit::<u16>(1000)? };
    assert_eq!((buffer.len(), buffer.device()), (1000, stream.device()));
    let values = Vec::from_iter(0..1000);
    stream.upload_into(&values, &mut buffer)?;
    assert_eq!(stream.download(&buffer)?, values);
    assert!(unsafe { stream.uninit::<u16>(0)? }.is_empty());
    let too_large = unsafe { stream.uninit::<u16>(usize::MAX) };
    assert!(matches!(too_large, Err(Error::OutOfMemory { .. })));
    Ok(())
}

#[test]
fn empty_buffers_work_like_any_other() -> Result<()> {
    let stream = stream();
    let (empty, mut other) = (stream.upload::<f32>(&[])?, stream.zeros::<f32>(0)?);
    stream.copy(&empty, &mut other)?;
    assert_eq!(stream.download(&other)?, []);
    assert_eq!(stream.download(&stream.zeros::<()>(3)?)?, [(); 3]);
    assert_eq!(
        PinnedBuffer::<u64>::zeros(stream.device(), 0)?.as_slice()?,
        []
    );
    Ok(())
}

#[test]
fn elements_get_their_alignment() -> Result<()> {
    #[derive(Clone, Copy)]
    #[repr(C, align(4096))]
    struct Page([u8; 4096]);

    let stream = stream();
    let pages = stream.upload(&[Page([1; 4096]), Page([2; 4096])])?;
    assert!(pages.as_ptr().is_aligned());
    let bytes =
        unsafe { Slice::from_raw_parts(stream.device(), pages.device_ptr().cast::<u8>(), 8192) };
    assert_eq!(stream.download(bytes)?, [[1; 4096], [2; 4096]].concat());
    Ok(())
}

#[test]
fn bytes_that_are_no_value_are_refused() -> Result<()> {
    let stream = stream();
    let bytes = stream.upload(&[0_u8, 1, 2])?.into_raw();
    let flags = unsafe { Buffer::<bool>::from_raw(stream.device(), bytes.cast(), 3) };
    assert_eq!(stream.download(flags.slice(..2))?, [false, true]);
    let error = stream.download(&flags).unwrap_err();
    assert_eq!(error.to_string(), "downloaded element 2 is no valid `bool`");
    Ok(())
}

#[test]
fn a_size_beyond_any_memory_is_an_error() {
    let stream = stream();
    for len in [usize::MAX, 1 << 50] {
        let error = stream.zeros::<u32>(len).unwrap_err();
        assert!(
            matches!(error, Error::OutOfMemory { bytes } if bytes == 4 * len as u128),
            "{error}"
        );
    }
}

#[test]
fn sides_of_different_lengths_are_refused() -> Result<()> {
    let stream = stream();
    let (three, mut two) = (stream.upload(&[1, 2, 3])?, stream.upload(&[8, 9])?);
    for outcome in [
        stream.copy(&three, &mut two),
        stream.download_into(&three, &mut [0; 2]),
    ] {
        assert_eq!(
            outcome.unwrap_err().to_string(),
            "cannot copy 3 elements to 2 elements"
        );
    }
    assert_eq!(stream.download(&two)?, [8, 9]);
    Ok(())
}

#[test]
#[should_panic = "the range 2..5 is out of bounds for 4 elements"]
fn a_slice_cannot_reach_past_its_buffer() {
    let _ = stream().zeros::<u8>(4).unwrap().slice(2..5);
}

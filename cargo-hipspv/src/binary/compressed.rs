//! Clang's compressed offload bundle.
//!
//! Its header is `CCOB`, a 16-bit version and method, its whole size (from version 2), the size
//! unpacked, and a 64-bit hash. The sizes are 32 bits wide before version 3.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::ZlibDecoder;
use hipspv_format::bundle::COMPRESSED_MAGIC;
use ruzstd::decoding::StreamingDecoder;
use serde::Serialize;

use super::fat_binary::number;

/// The most that one bundle may unpack to.
const LIMIT: usize = 1 << 30;

/// How a bundle was compressed.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Compression {
    pub(super) method: Method,
    pub(super) version: usize,
    pub(super) unpacked_size: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Method {
    Zlib,
    Zstd,
}

/// Unpacks the compressed bundle at the start of `data`, and moves `data` past it.
pub(super) fn unpack(data: &mut &[u8]) -> Result<(Compression, Vec<u8>)> {
    let start = *data;
    *data = &start[COMPRESSED_MAGIC.len()..];
    let version = number::<2>(data)?;
    let method = match number::<2>(data)? {
        0 => Method::Zlib,
        1 => Method::Zstd,
        other => bail!("the bundle is compressed by unknown method {other}"),
    };
    let (total_size, unpacked_size) = match version {
        1 => (None, number::<4>(data)?),
        2 => (Some(number::<4>(data)?), number::<4>(data)?),
        3 => (Some(number::<8>(data)?), number::<8>(data)?),
        _ => bail!("the compressed bundle has unknown version {version}"),
    };
    let _hash = number::<8>(data)?;
    ensure!(
        unpacked_size <= LIMIT,
        "the bundle would unpack to {unpacked_size} bytes; the limit is 1 GiB"
    );

    let unpacked = match total_size {
        None => method.decode(data, unpacked_size),
        Some(size) => {
            let header_size = start.len() - data.len();
            let mut stream = (size.checked_sub(header_size))
                .and_then(|size| data.split_off(..size))
                .context("the compressed bundle is cut short")?;
            method.decode(&mut stream, unpacked_size)
        }
    };
    let compression = Compression {
        method,
        version,
        unpacked_size,
    };
    Ok((
        compression,
        unpacked.context("the compressed bundle is corrupt")?,
    ))
}

impl Method {
    fn decode(self, stream: &mut &[u8], size: usize) -> Result<Vec<u8>> {
        let decoder: Box<dyn Read> = match self {
            Self::Zlib => Box::new(ZlibDecoder::new(stream)),
            Self::Zstd => Box::new(StreamingDecoder::new(stream)?),
        };
        let mut unpacked = Vec::new();
        decoder.take(size as u64 + 1).read_to_end(&mut unpacked)?;
        ensure!(
            unpacked.len() == size,
            "it does not unpack to the {size} bytes that its header gives"
        );
        Ok(unpacked)
    }
}

#[cfg(test)]
mod tests {
    use flate2::read::ZlibEncoder;

    use super::*;

    /// The first version does not record its length, so only the stream can tell where it ends.
    fn version_1(claimed_size: u32, contents: &[u8]) -> Vec<u8> {
        let mut bundle = [b"CCOB\x01\0\0\0", &claimed_size.to_le_bytes()[..], &[0; 8]].concat();
        let mut stream = ZlibEncoder::new(contents, flate2::Compression::fast());
        stream.read_to_end(&mut bundle).unwrap();
        bundle
    }

    #[test]
    fn zlib_is_read_to_its_end_and_no_further() {
        let file = [&version_1(5, b"hello")[..], b"next"].concat();
        let mut rest = &file[..];
        assert_eq!(unpack(&mut rest).unwrap().1, b"hello");
        assert_eq!(rest, b"next");
    }

    #[test]
    fn a_false_size_is_refused() {
        for (size, cause) in [(4, "corrupt"), (6, "corrupt"), (u32::MAX, "the limit is")] {
            let error = unpack(&mut &version_1(size, b"hello")[..]).unwrap_err();
            assert!(error.to_string().contains(cause), "{size}: {error}");
        }
    }
}

//! A bundle that was not linked into the program.

use hipspv_format::bundle;

use super::module::Wrapper;

/// A copy of a bundle, padded and aligned as the linker would have it, and its wrapper.
pub(crate) struct OwnedBundle {
    pub(crate) wrapper: Wrapper,
    _pages: Vec<Page>,
}

#[derive(Clone)]
#[repr(C, align(4096))]
struct Page([u8; bundle::ALIGNMENT]);

// SAFETY: the wrapper points at the pages, and neither is ever written.
unsafe impl Send for OwnedBundle {}
// SAFETY: as above.
unsafe impl Sync for OwnedBundle {}

impl OwnedBundle {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let count = bytes
            .len()
            .max(bundle::TABLE_LIMIT)
            .div_ceil(bundle::ALIGNMENT);
        let mut pages = vec![Page([0; _]); count];
        for (page, part) in pages.iter_mut().zip(bytes.chunks(bundle::ALIGNMENT)) {
            page.0[..part.len()].copy_from_slice(part);
        }
        Self {
            wrapper: Wrapper::of(pages.as_ptr().cast()),
            _pages: pages,
        }
    }
}

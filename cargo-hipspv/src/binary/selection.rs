//! The part of a file that the user asks about.

use anyhow::Result;
use hipspv_format::target::Target;

use super::Image;
use super::kernel::{Kernel, is_named};

/// A choice of targets and kernels. The default selects everything.
#[derive(Default)]
pub(crate) struct Selection {
    pub(crate) targets: Vec<Target>,
    pub(crate) kernel: Option<String>,
}

impl Selection {
    pub(crate) fn has(&self, image: &Image) -> bool {
        let is_meant = |wanted: &Target| match (wanted, image.target()) {
            // `gfx90a` also means `gfx90a:xnack-`.
            (Target::Amd(wanted), Some(Target::Amd(found))) => {
                let mut features = wanted.features().into_iter().zip(found.features());
                wanted.processor == found.processor
                    && features.all(|(wanted, found)| wanted.1.is_none() || wanted == found)
            }
            (_, found) => found.as_ref() == Some(wanted),
        };
        self.targets.is_empty() || self.targets.iter().any(is_meant)
    }

    pub(super) fn kernels(&self, image: &Image) -> Result<Vec<Kernel>> {
        let mut kernels = image.kernels()?;
        kernels.retain(|kernel| {
            self.kernel
                .as_ref()
                .is_none_or(|k| is_named(&kernel.symbol, k))
        });
        Ok(kernels)
    }

    /// The selected code of `image` as text, if it has any.
    pub(crate) fn disassemble(&self, image: &Image) -> Result<Option<String>> {
        if !self.has(image) {
            return Ok(None);
        }
        if self.kernel.is_none() {
            return image.disassemble(None).map(Some);
        }
        let symbols: Vec<_> = (self.kernels(image)?.into_iter().map(|k| k.symbol)).collect();
        let text = (!symbols.is_empty()).then(|| image.disassemble(Some(&symbols)));
        text.transpose()
    }
}

//! The steps that the engine does itself.

mod any;
mod bind;
mod error;
mod read;
mod seal;
mod text;

pub(crate) use self::any::Task;
pub(crate) use self::bind::{Bind, BoundModule, BoundSource};
pub(crate) use self::read::Read;
pub(crate) use self::seal::{Seal, SealedFile};
pub(crate) use self::text::Text;

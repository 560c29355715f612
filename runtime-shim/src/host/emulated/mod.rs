//! Host code on a backend that has no HIP API of its own: the calls that ordinary programs make,
//! written against the driver interface alone.

mod copies;
mod devices;
mod events;
mod hints;
mod launches;
mod memory;
mod registered;
mod resolve;
mod state;
mod streams;

pub(super) use self::resolve::resolve;

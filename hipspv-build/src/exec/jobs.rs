//! How many steps may run at once.

use std::io;
use std::sync::OnceLock;
use std::thread;

use jobserver::Client;

use crate::env;

/// The jobserver, and an upper limit on parallel steps that applies even if it has more tokens.
pub(super) fn jobserver() -> io::Result<(Client, usize)> {
    static INHERITED: OnceLock<Option<Client>> = OnceLock::new();
    let limit = env::unwatched("NUM_JOBS").and_then(|jobs| jobs.parse().ok());
    let limit = limit.map_or_else(thread::available_parallelism, Ok)?.get();
    // SAFETY: the descriptors that cargo or make left open are taken over only this once, and
    // `true` has them checked to be pipes.
    let inherited = INHERITED.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok());
    // Every process holds one token without asking.
    let client = inherited
        .clone()
        .map_or_else(|| Client::new(limit - 1), Ok)?;
    Ok((client, limit))
}

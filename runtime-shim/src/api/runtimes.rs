//! Loads each backend's runtimes once, and gives their drivers a [`Device`] each.

use std::sync::OnceLock;

use super::device::Device;
use super::error::{Error, Result};
use super::report::Runtime;
use super::wait::wind_down;
use crate::backend::discover;
use crate::driver::Backend;
use crate::support::{exit, fork, setting};

const BACKEND_VARIABLE: &str = "HIPSPV_BACKEND";

/// Tries every runtime, whatever `HIPSPV_BACKEND` says, and reports on each.
pub fn runtimes() -> Vec<Runtime> {
    let found = Backend::ALL.into_iter().flat_map(runtimes_of);
    found.cloned().collect()
}

/// The devices of `backend`, by ordinal.
pub(crate) fn devices_of(backend: Backend) -> impl Iterator<Item = Device> {
    runtimes_of(backend)
        .iter()
        .flat_map(|runtime| runtime.devices.iter().copied())
}

pub(super) fn runtimes_of(backend: Backend) -> &'static [Runtime] {
    static FOUND: [OnceLock<Vec<Runtime>>; Backend::ALL.len()] = [const { OnceLock::new() }; _];
    FOUND[backend as usize].get_or_init(|| {
        let is_demanded = allowed_backends().is_ok_and(|allowed| allowed == [backend]);
        let (mut runtimes, mut ordinals) = (Vec::new(), 0..);
        for found in discover(backend, is_demanded) {
            let drivers = found.drivers.into_iter().zip(&mut ordinals);
            runtimes.push(Runtime {
                backend,
                name: found.name,
                library: found.library,
                version: found.version,
                devices: drivers.map(|(driver, n)| Device::new(driver, n)).collect(),
                problems: found.problems,
            });
        }
        if ordinals.start > 0 {
            fork::guard();
        }
        exit::finish_with(wind_down);
        runtimes
    })
}

/// The backends that `HIPSPV_BACKEND` allows.
pub(super) fn allowed_backends() -> Result<Vec<Backend>> {
    let Some(wish) = setting(BACKEND_VARIABLE) else {
        return Ok(Backend::ALL.to_vec());
    };
    let is_meant = |backend: &Backend| backend.to_string().eq_ignore_ascii_case(&wish);
    match Backend::ALL.into_iter().find(is_meant) {
        Some(backend) => Ok(vec![backend]),
        None => Err(Error::BadChoice {
            variable: BACKEND_VARIABLE,
            value: wish,
            choices: Backend::ALL.map(|backend| backend.to_string()).to_vec(),
        }),
    }
}

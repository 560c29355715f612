//! Which device a program gets when it does not choose one itself.

use std::env;

use crate::{Backend, Device, DeviceKind, Error, Result, backend, module};

const BACKEND_VARIABLE: &str = "HIPSPV_BACKEND";
const DEVICE_VARIABLE: &str = "HIPSPV_DEVICE";

/// The devices of the backends that `HIPSPV_BACKEND` allows.
pub(crate) fn all() -> Result<Vec<Device>> {
    let backends = backends()?;
    let devices: Vec<_> = backends.iter().copied().flat_map(devices_of).collect();
    if devices.is_empty() {
        let tried = backends.into_iter().flat_map(backend::runtimes);
        return Err(Error::NoDevice {
            tried: tried.cloned().collect(),
        });
    }
    Ok(devices)
}

/// The device that [`Device::open`] gives.
pub(crate) fn preferred() -> Result<Device> {
    if let Some(wish) = setting(DEVICE_VARIABLE) {
        return best(matching(&wish, &all()?)?);
    }
    // A GPU that runs everything cannot be bettered, so later runtimes need not be loaded.
    let is_ideal = |device: &Device| {
        device.properties().kind == DeviceKind::Gpu && lacking(*device).is_empty()
    };
    match backends()?.into_iter().flat_map(devices_of).find(is_ideal) {
        Some(device) => Ok(device),
        None => best(all()?),
    }
}

/// The first device of the best kind with the most code. A worse kind never stands in.
fn best(devices: Vec<Device>) -> Result<Device> {
    let (device, mut lacking) = devices
        .into_iter()
        .map(|device| (device, lacking(device)))
        .min_by_key(|(device, lacking)| (device.properties().kind, lacking.len()))
        .expect("callers pass at least one device");
    // Where only some modules lack code, their launches say so: the program may not use them.
    if !lacking.is_empty() && lacking.len() == module::registered().len() {
        return Err(lacking.swap_remove(0));
    }
    Ok(device)
}

/// An error for each module that has no code for `device`.
fn lacking(device: Device) -> Vec<Error> {
    let modules = module::registered();
    modules
        .iter()
        .filter_map(|m| m.image(device).err())
        .collect()
}

/// The devices that `wish` means: an index, a kind, or part of a name.
fn matching(wish: &str, devices: &[Device]) -> Result<Vec<Device>> {
    let wanted = wish.to_lowercase();
    let is_meant = |&(index, device): &(usize, &Device)| {
        let properties = device.properties();
        match wanted.parse::<usize>() {
            Ok(number) => number == index,
            Err(_) => {
                properties.kind.to_string() == wanted
                    || properties.name.to_lowercase().contains(&wanted)
            }
        }
    };
    let listed = || devices.iter().enumerate();
    let meant: Vec<_> = listed().filter(is_meant).map(|(_, d)| *d).collect();
    if meant.is_empty() {
        return Err(Error::BadChoice {
            variable: DEVICE_VARIABLE,
            value: wish.to_owned(),
            choices: listed().map(|(n, d)| format!("{n} for {d}")).collect(),
        });
    }
    Ok(meant)
}

fn backends() -> Result<Vec<Backend>> {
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

/// Whether `HIPSPV_BACKEND` names this backend.
pub(crate) fn insists_on(backend: Backend) -> bool {
    backends().is_ok_and(|allowed| allowed == [backend])
}

fn devices_of(backend: Backend) -> impl Iterator<Item = Device> {
    let runtimes = backend::runtimes(backend).iter();
    runtimes.flat_map(|runtime| runtime.devices.iter().copied())
}

/// The value of an environment variable, unless it is unset or blank.
pub(crate) fn setting(variable: &str) -> Option<String> {
    let value = env::var_os(variable)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

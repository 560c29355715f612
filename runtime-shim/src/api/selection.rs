//! Which device a program gets when it does not choose one itself.

use super::device::Device;
use super::error::{Error, Result};
use super::runtimes::{allowed_backends, devices_of, runtimes_of};
use crate::driver::{Backend, DeviceKind, image_for, refuse_after_fork};
use crate::registration::{Module, registered_modules};
use crate::support::setting;

const DEVICE_VARIABLE: &str = "HIPSPV_DEVICE";

impl Device {
    /// Loads a runtime and opens the best device: a GPU if there is one, otherwise a CPU.
    ///
    /// `HIPSPV_BACKEND` (`rocm`, `chipstar` or `opencl`) limits the search to one backend.
    /// `HIPSPV_DEVICE` picks a device by its index in [`Device::all`], by kind (`gpu`, `cpu`)
    /// or by part of its name.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`] lists what was tried.
    /// [`Error::NoCode`] names the target to add when there is a GPU that
    /// the program has no code for: it does not run on the CPU unasked.
    pub fn open() -> Result<Self> {
        refuse_after_fork()?;
        preferred()
    }

    /// Every device of the backends that `HIPSPV_BACKEND` allows. Hardware that two runtimes
    /// drive is listed once for each.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`] in place of an empty list.
    pub fn all() -> Result<Vec<Self>> {
        refuse_after_fork()?;
        all()
    }
}

fn all() -> Result<Vec<Device>> {
    let backends = allowed_backends()?;
    let devices: Vec<_> = backends.iter().copied().flat_map(devices_of).collect();
    if devices.is_empty() {
        let tried = backends.into_iter().flat_map(runtimes_of);
        return Err(Error::NoDevice {
            tried: tried.cloned().collect(),
        });
    }
    Ok(devices)
}

/// The device that [`Device::open`] gives.
fn preferred() -> Result<Device> {
    if let Some(wish) = setting(DEVICE_VARIABLE) {
        return best(matching(&wish, &all()?)?);
    }
    // A GPU that runs everything cannot be bettered, so later runtimes need not be loaded.
    let is_ideal = |it: &Device| it.properties().kind == DeviceKind::Gpu && runs_everything(it);
    let ideal_of = |backend| {
        let ideal = devices_of(backend).filter(is_ideal);
        ideal.min_by_key(|device| device.properties().is_integrated)
    };
    let mut backends = allowed_backends()?.into_iter();
    backends.find_map(ideal_of).map_or_else(|| best(all()?), Ok)
}

/// Of the devices of the best kind, the first that most modules have code for, and a card before a
/// GPU in the processor. If none has any code, that is an error: a CPU is not taken because a GPU's
/// target was left out. A device that cannot run its code gives way to one that runs everything.
fn best(mut devices: Vec<Device>) -> Result<Device> {
    devices.sort_by_cached_key(|&device| {
        let it = device.properties();
        let backend = Backend::ALL.iter().position(|&other| other == it.backend);
        (it.kind, lacking(device).len(), backend, it.is_integrated)
    });
    let (&first, others) = devices.split_first().expect("callers pass a device");
    let gives_way = !others.is_empty() && refuses_any(first);
    let mut substitutes = others.iter().copied().filter(|_| gives_way);
    let device = substitutes.find(runs_everything).unwrap_or(first);
    // Where only some modules lack code, their launches say so: the program may not use them.
    let mut lacking = lacking(device);
    if !lacking.is_empty() && lacking.len() == registered_modules().len() {
        return Err(lacking.swap_remove(0));
    }
    Ok(device)
}

fn runs_everything(device: &Device) -> bool {
    lacking(*device).is_empty() && !refuses_any(*device)
}

fn refuses_any(device: Device) -> bool {
    registered_modules().iter().any(|it| device.refuses(it))
}

/// An error for each module that has no code for `device`.
fn lacking(device: Device) -> Vec<Error> {
    let lack = |module: &Module| {
        let error = image_for(module, &device.properties().target).err()?;
        Some(Error::of_loading(error, module, device))
    };
    registered_modules().iter().filter_map(lack).collect()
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

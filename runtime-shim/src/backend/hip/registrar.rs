//! Hands modules to a HIP runtime, each kernel and variable once, whoever asks first.
//!
//! A runtime knows a symbol by a host address, its *key*. Host code brings its own keys, since it
//! may pass them to any HIP call. Rust uses those too, as chipStar would give a variable that is
//! registered twice two homes. Other symbols get a fresh key.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::{mem, ptr};

use hipspv_format::target::Target;
use hipspv_format::{bundle, spirv};

use super::runtime::Hip;
use super::tailoring::tailor;
use crate::backend::shadows::initializers;
use crate::driver::Backend;
use crate::registration::{HostSymbols, Key, Module, OwnedBundle, Symbol, SymbolKind};
use crate::support::{AddressMap, c_string, lock};

/// What one runtime has been told.
pub(crate) struct Registrar {
    hip: &'static Hip,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By [`Module::id`].
    modules: AddressMap<Registered>,
    /// Two modules may have one key for a template's instance. A runtime keeps the first.
    host_keys: AddressMap<()>,
}

pub(super) struct Registered {
    handle: Key,
    /// What the runtime was given in place of the module's own bundle.
    _bundle: Option<Box<OwnedBundle>>,
    keys: HashMap<&'static CStr, Key>,
    /// How many of host code's symbols have been registered.
    forwarded: usize,
    /// What the SPIR-V holds, on chipStar.
    pub(super) contents: Option<spirv::Module>,
    is_complete: bool,
}

impl Registrar {
    pub(super) fn new(hip: &'static Hip) -> Self {
        let state = Mutex::default();
        Self { hip, state }
    }

    /// Tells the runtime of all that host code has registered in `module` so far.
    pub(crate) fn forward(&self, module: &Module) {
        lock(&self.state).forward(self.hip, module);
    }

    /// Like [`forward`](Self::forward), once host code has registered everything in `module`.
    pub(crate) fn hand_over(&self, module: &Module) {
        self.with(module, |_| ());
    }

    /// Hands `module` over and calls `action`, unless the module has nothing for this runtime.
    pub(super) fn with<T>(
        &self,
        module: &Module,
        action: impl FnOnce(&mut Registered) -> T,
    ) -> Option<T> {
        lock(&self.state).complete(self.hip, module).map(action)
    }

    /// The size of a frame of `kernel`, if it needs any on this runtime's devices.
    pub(crate) fn frame_size(&self, module: &Module, kernel: &CStr) -> Option<u64> {
        let mut state = lock(&self.state);
        let contents = state.forward(self.hip, module)?.contents.as_ref()?;
        let kernel = contents.kernel(kernel.to_str().ok()?)?;
        kernel.frame_size_on(self.hip.threads())
    }

    /// Takes `module` back from ROCm, and tells whether the runtime is now done with its bundle.
    /// chipStar keeps what it has been given, as it shuts down for good with its last module.
    pub(super) fn withdraw(&self, module: &Module) -> bool {
        let mut state = lock(&self.state);
        if self.hip.backend == Backend::Rocm
            && let Some(registered) = state.modules.remove(module.id())
        {
            // SAFETY: the handle is the runtime's, and none of the module's kernels is running.
            unsafe { (self.hip.api.__hipUnregisterFatBinary)(registered.handle) };
        }
        state.modules.get(module.id()).is_none()
    }

    /// Takes every module back from ROCm, which would otherwise mistake a library that is loaded
    /// at the same address later for this one. chipStar would shut down for good.
    pub(super) fn withdraw_all(&self) {
        if self.hip.backend == Backend::Rocm {
            let mut state = lock(&self.state);
            for (_, registered) in mem::take(&mut *state).modules.entries() {
                // SAFETY: the handle is the runtime's, and its devices are idle.
                unsafe { (self.hip.api.__hipUnregisterFatBinary)(registered.handle) };
            }
        }
    }
}

impl State {
    /// Registers `module` and what host code has in it. `None` if the runtime cannot take it.
    fn forward(&mut self, hip: &Hip, module: &Module) -> Option<&mut Registered> {
        if self.modules.get(module.id()).is_none() {
            self.modules
                .insert(module.id(), Registered::new(hip, module)?);
        }
        let registered = self.modules.get_mut(module.id())?;
        for symbol in HostSymbols::of(module, registered.forwarded) {
            registered.forwarded += 1;
            if !registered.keys.contains_key(symbol.name)
                && self.host_keys.get(symbol.key.0).is_none()
            {
                self.host_keys.insert(symbol.key.0, ());
                registered.add(hip, symbol);
            }
        }
        Some(registered)
    }

    /// Also registers the rest of the image on chipStar, which leaves a variable that it is not
    /// told of without storage, and takes no more symbols once it has compiled a module.
    fn complete(&mut self, hip: &Hip, module: &Module) -> Option<&mut Registered> {
        let registered = self.forward(hip, module)?;
        if !mem::replace(&mut registered.is_complete, true) {
            let contents = registered.contents.iter();
            let kernels = contents
                .clone()
                .flat_map(|c| &c.kernels)
                .map(|k| (&k.name, SymbolKind::Function));
            let shadows = Vec::from_iter(contents.clone().flat_map(initializers));
            let kernels = kernels.chain(shadows.iter().map(|name| (name, SymbolKind::Function)));
            let variables = contents.flat_map(|c| &c.variables);
            let variables = variables.map(|v| (&v.name, SymbolKind::variable(v.size as usize)));
            let symbols: Vec<_> = kernels
                .chain(variables)
                .map(|(name, kind)| (c_string(name), kind))
                .collect();
            for (name, kind) in symbols {
                registered.key(hip, &name, kind);
            }
        }
        Some(registered)
    }
}

impl Registered {
    fn new(hip: &Hip, module: &Module) -> Option<Self> {
        let (contents, bundle) = match hip.backend {
            Backend::Rocm => (None, tailor(hip, module)),
            _ => {
                let image = module.spirv()?;
                let contents = spirv::Module::read(image).ok()?;
                let bundle = match contents.for_device(image, hip.threads()).ok()? {
                    Cow::Borrowed(_) => None,
                    Cow::Owned(image) => Some(bundle_of(&image)),
                };
                (Some(contents), bundle)
            }
        };
        let bundle = bundle.map(Box::new);
        let wrapper = bundle.as_ref().map_or(module.wrapper, |it| &it.wrapper);
        // SAFETY: the wrapper and its bundle are well formed, and last until they are withdrawn.
        let register = || unsafe { (hip.api.__hipRegisterFatBinary)(wrapper) };
        let register = || Some(register()).filter(|&handle| handle != Key(0));
        Some(Self {
            // Since 6.4, ROCm gives no handle for a bundle that lacks code for one of its GPUs, but
            // keeps what it has unpacked. Asked again, it gives the handle that a program gets by
            // registering before ROCm starts, as those from `hipcc` do.
            handle: register().or_else(register)?,
            _bundle: bundle,
            keys: HashMap::new(),
            forwarded: 0,
            contents,
            is_complete: false,
        })
    }

    /// The key of a symbol, which is registered now if it has none.
    pub(super) fn key(&mut self, hip: &Hip, name: &CStr, kind: SymbolKind) -> Key {
        if let Some(&key) = self.keys.get(name) {
            return key;
        }
        // The runtime may keep the name, and its address is a key that nothing else has.
        let name = &*Box::leak(Box::<CStr>::from(name));
        let key = Key(name.as_ptr().expose_provenance());
        self.add(hip, Symbol { key, name, kind });
        key
    }

    fn add(&mut self, hip: &Hip, Symbol { key, name, kind }: Symbol) {
        type Name = *const c_char;
        type AddManaged = unsafe extern "C" fn(Key, Key, Key, Name, usize, u32);
        type AddTexture = unsafe extern "C" fn(Key, Key, Name, Name, i32, i32, i32);
        type AddSurface = unsafe extern "C" fn(Key, Key, Name, Name, i32, i32);

        self.keys.insert(name, key);
        let name = name.as_ptr();
        let (api, handle, none) = (&hip.api, self.handle, ptr::null());
        // SAFETY: these are the calls that clang's constructors make, and each name lasts.
        unsafe {
            match kind {
                SymbolKind::Function => {
                    (api.__hipRegisterFunction)(
                        handle, key, name, name, -1, none, none, none, none, none,
                    );
                }
                SymbolKind::Variable { size, is_constant } => {
                    (api.__hipRegisterVar)(handle, key, name, name, 0, size, is_constant, 0);
                }
                SymbolKind::Managed {
                    first_value,
                    size,
                    alignment,
                } => {
                    if let Some(add) = hip.function::<AddManaged>(c"__hipRegisterManagedVar") {
                        add(handle, key, first_value, name, size, alignment);
                    }
                }
                SymbolKind::Texture {
                    dimensions,
                    is_normalized,
                } => {
                    if let Some(add) = hip.function::<AddTexture>(c"__hipRegisterTexture") {
                        add(handle, key, name, name, dimensions, is_normalized, 0);
                    }
                }
                SymbolKind::Surface { dimensions } => {
                    if let Some(add) = hip.function::<AddSurface>(c"__hipRegisterSurface") {
                        add(handle, key, name, name, dimensions, 0);
                    }
                }
            }
        }
    }
}

/// A bundle of this SPIR-V alone.
fn bundle_of(image: &[u8]) -> OwnedBundle {
    let bytes = bundle::write(&[(&Target::Spirv, image)]).expect("one target fits in the table");
    OwnedBundle::new(&bytes)
}

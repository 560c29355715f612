//! The settings, the log, and what the handles stand for.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::{env, fmt};

pub(crate) static DEVICES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let list = env::var("RECORDING_DEVICES").unwrap_or("gfx1100".to_owned());
    list.split_terminator(',').map(str::to_owned).collect()
});

static LOG: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = env::var_os("RECORDING_LOG")?;
    Some(
        File::options()
            .create(true)
            .append(true)
            .open(path)
            .expect("the log can be written"),
    )
});

const MEMORY: usize = 1 << 30;

pub(crate) const PROPERTIES_SIZE: usize = 1472;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Dim3(u32, u32, u32);

#[derive(Default)]
pub(crate) struct State {
    pub(crate) symbols: BTreeMap<usize, String>,
    pub(crate) variables: BTreeMap<usize, usize>,
    /// The module of each bundle that is registered, by the bundle's address.
    pub(crate) bundles: BTreeMap<usize, usize>,
    pub(crate) pinned: Vec<Range<usize>>,
    /// How many GPUs have code, by module and by symbol.
    gpus_of_module: BTreeMap<usize, usize>,
    gpus_of_symbol: BTreeMap<usize, usize>,
    counts: BTreeMap<&'static str, usize>,
    /// None is ever freed, so that no two get the same address.
    allocations: Vec<Range<usize>>,
}

pub(crate) fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().unwrap()
}

impl State {
    /// The number of the next handle of a kind.
    pub(crate) fn next(&mut self, kind: &'static str) -> usize {
        *self
            .counts
            .entry(kind)
            .and_modify(|count| *count += 1)
            .or_insert(1)
    }

    pub(crate) fn allocate(&mut self, bytes: usize) -> Option<usize> {
        let layout = Layout::from_size_align(bytes.max(1), 256)
            .ok()
            .filter(|_| bytes <= MEMORY)?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) }.expose_provenance();
        self.allocations.push(start..start + bytes);
        Some(start)
    }

    pub(crate) fn add_module(&mut self, bundle: usize, gpus_served: usize) -> usize {
        let module = self.next("module");
        self.bundles.insert(bundle, module);
        self.gpus_of_module.insert(module, gpus_served);
        module
    }

    /// A null `module` ends the process, as it does on ROCm.
    pub(crate) fn add_symbol(&mut self, module: usize, key: usize, name: String) {
        self.gpus_of_symbol
            .insert(key, self.gpus_of_module[&module]);
        self.symbols.entry(key).or_insert(name);
    }

    pub(crate) fn gpus_with(&self, symbol: usize) -> usize {
        self.gpus_of_symbol.get(&symbol).copied().unwrap_or(0)
    }

    pub(crate) fn is_pinned(&self, address: usize) -> bool {
        self.pinned.iter().any(|range| range.contains(&address))
    }

    pub(crate) fn add_variable(&mut self, module: usize, key: usize, name: String, bytes: usize) {
        let start = self.allocate(bytes).expect("the variable fits");
        self.variables.insert(key, start);
        self.add_symbol(module, key, name);
    }

    /// The address and size of a new variable like the one that was registered under `name`.
    pub(crate) fn copy_variable(&mut self, name: &str) -> (usize, usize) {
        let mut variables = self.variables.iter();
        let (_, start) =
            (variables.find(|(key, _)| self.symbols[key] == name)).expect("a variable");
        let range = self.allocations.iter().find(|range| range.start == *start);
        let bytes = range.expect("it was allocated").len();
        (self.allocate(bytes).expect("the variable fits"), bytes)
    }

    pub(crate) fn memory_at(&self, address: usize) -> Option<String> {
        let mut numbered = self.allocations.iter().zip(1..);
        let (range, number) = numbered.find(|(range, _)| range.contains(&address))?;
        Some(format!("memory{number}+{}", address - range.start))
    }
}

pub(crate) fn is_recording() -> bool {
    LOG.is_some()
}

pub(crate) fn record(call: &str, details: fmt::Arguments<'_>) {
    if let Some(mut log) = LOG.as_ref() {
        let line = format!("{call} {details}").trim_end().to_owned() + "\n";
        log.write_all(line.as_bytes())
            .expect("the log can be written");
    }
}

pub(crate) fn argument_sizes(kernel: &str) -> Vec<usize> {
    let list = env::var("RECORDING_ARGUMENTS").unwrap_or_default();
    let mut entries = list.split(';').filter_map(|entry| entry.split_once('='));
    let (_, sizes) = entries
        .find(|(part, _)| kernel.contains(part))
        .unwrap_or_default();
    sizes
        .split_terminator(',')
        .map(|size| size.parse().expect("a size"))
        .collect()
}

pub(crate) fn warp_size(target: &str) -> i32 {
    if target.starts_with("gfx9") { 64 } else { 32 }
}

/// HIP 6's `hipDeviceProp_t` for a GPU with this target ID.
pub(crate) fn properties(target: &str) -> [u8; PROPERTIES_SIZE] {
    let name = format!("Recording {target}");
    let ints = |numbers: &[i32]| Vec::from_iter(numbers.iter().flat_map(|n| n.to_ne_bytes()));
    let mut properties = [0; PROPERTIES_SIZE];
    for (offset, bytes) in [
        (0, name.as_bytes()),
        (288, &MEMORY.to_ne_bytes()),
        (296, &65536_usize.to_ne_bytes()),
        (308, &ints(&[warp_size(target)])),
        // The most threads, the largest block, the largest grid, and the clock rate.
        (
            320,
            &ints(&[1024, 1024, 1024, 1024, i32::MAX, 65536, 65536, 2_000_000]),
        ),
        (388, &ints(&[48])),
        // The GPU inside a desktop Ryzen is integrated.
        (396, &ints(&[(target == "gfx1036").into()])),
        (1160, target.as_bytes()),
    ] {
        properties[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    properties
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.0, self.1, self.2)
    }
}

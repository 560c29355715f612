//! `hipDeviceProp_t`, whose layout changed in HIP 6, and the attributes that mirror its fields.

use std::ffi::CStr;

use hipspv_format::target::Target;

use crate::driver::geometry::{Dim3, Extent};
use crate::driver::handles::Sharing;
use crate::driver::properties::{Backend, DeviceKind, Properties};

/// A layout of `hipDeviceProp_t`.
#[derive(Clone, Copy)]
pub(crate) enum Abi {
    Hip6,
    Hip5,
}

/// The bytes of a `hipDeviceProp_t`.
#[repr(C, align(8))]
pub(crate) struct DeviceProp {
    bytes: [u8; Abi::Hip6.size()],
    abi: Abi,
}

/// A number's width, its offsets in HIP 6 and HIP 5, and its `hipDeviceAttribute_t`.
#[derive(Clone, Copy)]
struct Field(usize, usize, Option<usize>, i32);

const INT: usize = 4;
const SIZE: usize = 8;
const TEXT: usize = 256;

const MEMORY: Field = Field(SIZE, 288, Some(256), 84);
const SHARED_MEMORY: Field = Field(SIZE, 296, Some(264), 74);
const WARP_SIZE: Field = Field(INT, 308, Some(276), 87);
const MAX_THREADS: Field = Field(INT, 320, Some(280), 56);
const MAX_BLOCK: [Field; 3] = Field(INT, 324, Some(284), 26).and_next_two();
const MAX_GRID: [Field; 3] = Field(INT, 336, Some(296), 29).and_next_two();
const CLOCK_RATE: Field = Field(INT, 348, Some(308), 5);
const COMPUTE_UNITS: Field = Field(INT, 388, Some(336), 63);

const REGISTERS: Field = Field(INT, 304, Some(272), 71);
const MAX_PITCH: Field = Field(SIZE, 312, Some(712), 58);
const CONSTANT_MEMORY: Field = Field(SIZE, 352, Some(320), 83);
const MAJOR: Field = Field(INT, 360, Some(328), 23);
const INTEGRATED: Field = Field(INT, 396, Some(652), 16);
const CAN_MAP_HOST_MEMORY: Field = Field(INT, 400, Some(388), 3);
const CONCURRENT_KERNELS: Field = Field(INT, 576, Some(360), 8);
const UNIFIED_ADDRESSING: Field = Field(INT, 604, None, 85);
const THREADS_PER_UNIT: Field = Field(INT, 624, Some(344), 57);
const SHARED_MEMORY_PER_UNIT: Field = Field(SIZE, 640, None, 76);
const MANAGED_MEMORY: Field = Field(INT, 652, Some(772), 24);
const CONCURRENT_MANAGED_ACCESS: Field = Field(INT, 676, Some(780), 9);
const COOPERATIVE_LAUNCH: Field = Field(INT, 688, Some(656), 10);
const SHARED_MEMORY_OPT_IN: Field = Field(SIZE, 696, None, 75);
const BLOCKS_PER_UNIT: Field = Field(INT, 712, None, 25);
const MAX_SHARED_MEMORY_PER_UNIT: Field = Field(SIZE, 1416, Some(376), 10002);
const INSTRUCTION_RATE: Field = Field(INT, 1424, Some(352), 10000);

impl Abi {
    pub(crate) const ALL: [Self; 2] = [Self::Hip6, Self::Hip5];

    /// The function that fills in this layout.
    pub(crate) fn function(self) -> &'static CStr {
        match self {
            Self::Hip6 => c"hipGetDevicePropertiesR0600",
            Self::Hip5 => c"hipGetDeviceProperties",
        }
    }

    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Hip6 => 1472,
            Self::Hip5 => 792,
        }
    }

    fn architecture_offset(self) -> usize {
        match self {
            Self::Hip6 => 1160,
            Self::Hip5 => 396,
        }
    }
}

impl Field {
    fn offset(self, abi: Abi) -> Option<usize> {
        match abi {
            Abi::Hip6 => Some(self.1),
            Abi::Hip5 => self.2,
        }
    }

    fn write(self, prop: &mut [u8], abi: Abi, value: u64) {
        if let Some(start) = self.offset(abi) {
            prop[start..][..self.0].copy_from_slice(&value.to_le_bytes()[..self.0]);
        }
    }

    const fn and_next_two(self) -> [Self; 3] {
        const fn next(Field(width, new, old, attribute): Field) -> Field {
            Field(
                width,
                new + width,
                Some(old.unwrap() + width),
                attribute + 1,
            )
        }
        [self, next(self), next(next(self))]
    }
}

impl DeviceProp {
    pub(crate) fn zeroed(abi: Abi) -> Self {
        Self { bytes: [0; _], abi }
    }

    /// What host code is told of a device whose runtime cannot tell it.
    pub(crate) fn describing(device: &Properties, sharing: Sharing, abi: Abi) -> Self {
        let mut prop = Self::zeroed(abi);
        for (field, value) in fields(device, sharing) {
            field.write(&mut prop.bytes, abi, value);
        }
        let target = device.target.to_string();
        for (start, text) in [(0, &device.name), (abi.architecture_offset(), &target)] {
            let length = text.len().min(TEXT - 1);
            prop.bytes[start..][..length].copy_from_slice(&text.as_bytes()[..length]);
        }
        prop
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.abi.size()]
    }

    pub(crate) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr()
    }

    /// `gcnArchName`: on ROCm, the target ID.
    pub(crate) fn architecture(&self) -> String {
        self.text(self.abi.architecture_offset())
    }

    pub(crate) fn properties(
        &self,
        backend: Backend,
        kind: DeviceKind,
        target: Target,
    ) -> Properties {
        let int = |field| self.number(field) as u32;
        let threads = |field| int(field).min(Properties::HIP_MAX_THREADS);
        let dim3 = |[x, y, z]: [u32; 3]| Dim3::new(x, y, z);
        Properties {
            name: self.text(0),
            kind,
            is_integrated: kind == DeviceKind::Cpu || int(INTEGRATED) != 0,
            backend,
            target,
            memory: self.number(MEMORY),
            compute_units: int(COMPUTE_UNITS),
            clock_khz: int(CLOCK_RATE),
            warp_size: int(WARP_SIZE),
            max_threads_per_block: threads(MAX_THREADS),
            max_block: dim3(MAX_BLOCK.map(threads)),
            max_grid: dim3(MAX_GRID.map(int)),
            shared_memory_per_block: self.number(SHARED_MEMORY) as usize,
        }
    }

    fn number(&self, field: Field) -> u64 {
        let mut bytes = [0; SIZE];
        if let Some(start) = field.offset(self.abi) {
            bytes[..field.0].copy_from_slice(&self.bytes[start..][..field.0]);
        }
        u64::from_le_bytes(bytes)
    }

    fn text(&self, start: usize) -> String {
        let text = CStr::from_bytes_until_nul(&self.bytes[start..][..TEXT]);
        text.unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// What `hipDeviceGetAttribute` gives. Zero, for most attributes, is a feature that is absent.
pub(crate) fn attribute(device: &Properties, sharing: Sharing, attribute: i32) -> i32 {
    find(fields(device, sharing), attribute).unwrap_or(0)
}

/// The value of an attribute that concerns how many threads run at once, if it is one.
pub(crate) fn residency_attribute(device: &Properties, attribute: i32) -> Option<i32> {
    find(residency(device), attribute)
}

/// Sets the fields that go with those attributes.
pub(crate) fn state_residency(prop: &mut [u8], device: &Properties, abi: Abi) {
    residency(device).for_each(|(field, value)| field.write(prop, abi, value));
}

fn find(mut fields: impl Iterator<Item = (Field, u64)>, attribute: i32) -> Option<i32> {
    let (_, value) = fields.find(|(field, _)| field.3 == attribute)?;
    Some(value.try_into().unwrap_or(i32::MAX))
}

fn residency(device: &Properties) -> impl Iterator<Item = (Field, u64)> {
    let fields = [
        (COOPERATIVE_LAUNCH, 1),
        (COMPUTE_UNITS, device.compute_units.into()),
        (BLOCKS_PER_UNIT, device.blocks_per_unit().into()),
        (THREADS_PER_UNIT, device.max_threads_per_block.into()),
        (MAX_THREADS, device.max_threads_per_block.into()),
    ];
    fields
        .into_iter()
        .chain(each_axis(MAX_BLOCK, device.max_block))
}

fn each_axis(fields: [Field; 3], size: Dim3) -> impl Iterator<Item = (Field, u64)> {
    fields.into_iter().zip(Extent::dimensions(size))
}

fn fields(device: &Properties, sharing: Sharing) -> impl Iterator<Item = (Field, u64)> {
    let shared_memory = device.shared_memory_per_block as u64;
    let can_share_memory = sharing != Sharing::None;
    let numbers = [
        (MEMORY, device.memory),
        (SHARED_MEMORY, shared_memory),
        (WARP_SIZE, device.warp_size.into()),
        (CLOCK_RATE, device.clock_khz.into()),
        (MAX_PITCH, device.memory),
        (CONSTANT_MEMORY, device.memory),
        (INTEGRATED, device.is_integrated.into()),
        (CAN_MAP_HOST_MEMORY, can_share_memory.into()),
        (CONCURRENT_KERNELS, 1),
        (UNIFIED_ADDRESSING, 1),
        (SHARED_MEMORY_PER_UNIT, shared_memory),
        (MANAGED_MEMORY, can_share_memory.into()),
        (
            CONCURRENT_MANAGED_ACCESS,
            (sharing == Sharing::Concurrent).into(),
        ),
        (SHARED_MEMORY_OPT_IN, shared_memory),
        (MAX_SHARED_MEMORY_PER_UNIT, shared_memory),
        (INSTRUCTION_RATE, device.clock_khz.into()),
        // No driver tells these two, and programs divide by one and ask for at least the other.
        (REGISTERS, 1 << 16),
        (MAJOR, 9),
    ];
    let sizes = each_axis(MAX_GRID, device.max_grid);
    numbers.into_iter().chain(sizes).chain(residency(device))
}

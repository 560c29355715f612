//! Where a twin keeps what each of its threads has of its own.
//!
//! That is on the stack of the driver's thread, as far as it surely fits. The rest is in a pool
//! that the runtime provides, as [`hipspv_format::frames`] lays down.

use hipspv_format::frames;
use spirv::{Decoration, MemorySemantics, Op, Scope, StorageClass};

use crate::lower::ir::{Builder, Id, Ir};

/// The bytes that a twin takes of the stack. A thread has 512 KB on macOS, and more elsewhere.
pub(super) const STACK: u64 = 320 << 10;
/// Arrays whose distances are a multiple of the page size would all compete for the same few
/// places in the processor's cache.
const STAGGER: u64 = 64;

/// An array with an element for each thread, or for each warp.
#[derive(Clone, Copy)]
pub(super) struct Array {
    home: Home,
    element: Id,
    stride: u64,
}

#[derive(Clone, Copy)]
enum Home {
    /// In this local variable.
    Stack(Id),
    /// At this offset from the address in that local variable.
    Pool(u64, Id),
}

/// The part of a frame that is not on the stack.
#[derive(Clone, Copy)]
pub(super) struct Pool {
    /// The device variable through which the runtime provides it.
    header: Id,
    /// The local variable with the address of the frame that this block has.
    start: Id,
    bytes: u64,
}

/// Hands out arrays.
#[derive(Default)]
pub(super) struct Frame {
    on_stack: u64,
    pub pool: Option<Pool>,
}

impl Frame {
    pub(super) fn array(
        &mut self,
        builder: &mut Builder<'_>,
        element: Id,
        alignment: u64,
        length: u64,
    ) -> Array {
        let stride = builder.globals.size_of(element).next_multiple_of(alignment);
        let (bytes, alignment) = (stride * length + STAGGER, alignment.max(STAGGER));
        let home = if self.on_stack + bytes <= STACK {
            self.on_stack += bytes;
            let byte = builder.globals.int_type(8);
            let ty = builder.globals.array_type(byte, bytes);
            let variable = builder.local(ty);
            (builder.globals).decorate(variable, Decoration::Alignment, &[alignment as u32]);
            Home::Stack(variable)
        } else {
            let pool = self.pool.get_or_insert_with(|| Pool::new(builder));
            let offset = pool.bytes.next_multiple_of(alignment);
            pool.bytes = offset + bytes;
            Home::Pool(offset, pool.start)
        };
        Array {
            home,
            element,
            stride,
        }
    }
}

impl Array {
    /// The address of an element. `index` has 64 bits.
    pub(super) fn at(self, builder: &mut Builder<'_>, index: Id) -> Id {
        let byte = builder.globals.int_type(8);
        let start = match self.home {
            Home::Stack(variable) => variable,
            Home::Pool(offset, start) => {
                let start = builder.load(start);
                builder.at_offset(start, offset, byte)
            }
        };
        if self.stride == builder.globals.size_of(self.element) {
            return builder.element(start, self.element, index);
        }
        let offset = builder.with_constant(Op::IMul, index, self.stride);
        let address = builder.element(start, byte, offset);
        builder.point_to(address, self.element)
    }

    pub(super) fn get(self, builder: &mut Builder<'_>, index: Id) -> Id {
        let address = self.at(builder, index);
        builder.load(address)
    }

    pub(super) fn set(self, builder: &mut Builder<'_>, index: Id, value: Id) {
        let address = self.at(builder, index);
        builder.store(address, value);
    }
}

impl Pool {
    fn new(builder: &mut Builder<'_>) -> Self {
        let globals = &mut *builder.globals;
        let [byte, long] = [8, 64].map(|bits| globals.int_type(bits));
        let ty = globals.array_type(long, frames::HEADER_SIZE as u64 / 8);
        let address = globals.pointer_type(StorageClass::Function, byte);
        Self {
            header: globals.variable(StorageClass::CrossWorkgroup, ty, None),
            start: builder.local(address),
            bytes: 0,
        }
    }

    fn frame_size(self) -> u64 {
        self.bytes.next_multiple_of(frames::ALIGNMENT as u64)
    }

    /// Writes the search for a frame that no other block has. Returns the address of its flag.
    pub(super) fn claim(self, builder: &mut Builder<'_>) -> Id {
        let [word, long] = [32, 64].map(|bits| builder.globals.int_type(bits));
        let [start, count] = [frames::START, frames::COUNT].map(|offset| {
            let field = builder.at_offset(self.header, offset as u64, long);
            builder.load(field)
        });
        let flags = builder.at_offset(self.header, frames::FLAGS as u64, word);
        let frame_at = |builder: &mut Builder<'_>, attempt| {
            let index = builder.binary(Op::UMod, attempt, count);
            (index, builder.element(flags, word, index))
        };
        let is_taken = |builder: &mut Builder<'_>, attempt| {
            let (_, flag) = frame_at(builder, attempt);
            let before = set_flag(builder, flag, 1);
            builder.is_nonzero(before)
        };
        let attempt = builder.count_while(is_taken, |_, _| {});
        let (index, flag) = frame_at(builder, attempt);

        // On a CPU, private and global memory have the same addresses.
        let offset = builder.with_constant(Op::IMul, index, self.frame_size());
        let address = builder.binary(Op::IAdd, start, offset);
        let ty = builder.globals.pointee_of(self.start);
        let address = builder.emit(Op::ConvertUToPtr, ty, &[address]);
        builder.store(self.start, address);
        flag
    }

    /// Gives back the frame whose flag [`claim`](Self::claim) returned.
    pub(super) fn release(builder: &mut Builder<'_>, flag: Id) {
        set_flag(builder, flag, 0);
    }

    /// Tells runtimes that the twin of `kernel` needs this pool.
    pub(super) fn announce(self, module: &mut Ir, kernel: &str) {
        let globals = &mut module.globals;
        globals
            .names
            .insert(self.header, [frames::HEADER_PREFIX, kernel].concat());
        globals.exported.push(self.header);
        let size = globals.int(64, self.frame_size());
        module.annotate(&[frames::SIZE_PREFIX, kernel].concat(), size);
    }
}

/// Sets a flag atomically, and returns what it was.
fn set_flag(builder: &mut Builder<'_>, flag: Id, value: u64) -> Id {
    let semantics =
        MemorySemantics::SEQUENTIALLY_CONSISTENT | MemorySemantics::CROSS_WORKGROUP_MEMORY;
    let [scope, semantics, value] = [Scope::Device as u64, semantics.bits().into(), value]
        .map(|number| builder.globals.int(32, number));
    let word = builder.globals.type_of(value);
    builder.emit(Op::AtomicExchange, word, &[flag, scope, semantics, value])
}

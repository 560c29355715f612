//! HIP's streams, as in-order command queues that take turns with a null stream.

use std::mem;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::context::Context;
use super::host_calls::Caller;
use super::marker::Marker;
use super::scratch::Scratch;
use crate::backend::cl::ffi::*;
use crate::driver::{HostCall, NullStreamOrder, RawStream, Result, Timing};
use crate::support::{Lazy, Quarantine, lock};

/// A thread that queues work waits once it is between one and two times this many commands
/// ahead of the device. OpenCL's queues have no bound, and each command takes memory.
const WINDOW: u64 = 1024;

/// The queues of one context.
pub(super) struct Queues {
    pub(super) context: &'static Context,
    /// How many commands the null stream has been given.
    null_commands: AtomicU64,
    /// How many commands the streams that take turns with it have been given.
    ordered_commands: AtomicU64,
    queues: Mutex<Vec<Arc<Queue>>>,
    removed: Mutex<Quarantine<Weak<Queue>>>,
    null_queue: Lazy<Arc<Queue>>,
}

/// How a queue stands to the null stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Null,
    Other(NullStreamOrder),
}

pub(super) struct Queue {
    context: &'static Context,
    peers: &'static Queues,
    role: Role,
    /// How many commands of the streams that it takes turns with it has been put behind.
    caught_up_with: AtomicU64,
    state: Mutex<State>,
}

pub(super) struct State {
    pub(super) handle: Handle,
    /// Holds the arguments that are too large to be passed.
    pub(super) scratch: Scratch,
    /// The first launch of each kernel, until it is known to have run. A driver may compile and
    /// link only then, and tell of a failure in no way but through the launch's own event.
    /// The flag is cleared if it fails, so that the next launch is watched too.
    pub(super) first_launches: Vec<(Marker, Arc<AtomicBool>)>,
    /// Profiling slows every command, so a stream moves to a queue that has it only when an event
    /// is first timed. This is the queue that it left.
    untimed: Option<Handle>,
    /// The thread that runs host functions. The first of them starts it.
    caller: Option<Caller>,
    commands: u64,
    /// How many of the commands are known to be done.
    finished: u64,
    /// How many commands came before the current window.
    window_start: u64,
    /// Comes after those commands.
    before_window: Option<Marker>,
    /// A number of commands, and a marker after them. A new marker takes a moment even in an idle
    /// queue, so whoever polls must be shown the same one.
    polled: Option<(u64, Marker)>,
}

impl Queues {
    pub(super) fn new(context: &'static Context) -> &'static Self {
        Box::leak(Box::new(Self {
            context,
            null_commands: AtomicU64::new(0),
            ordered_commands: AtomicU64::new(0),
            queues: Mutex::default(),
            removed: Mutex::new(Quarantine::new()),
            null_queue: Lazy::new(),
        }))
    }

    pub(super) fn add_queue(&'static self, role: Role) -> Result<Arc<Queue>> {
        let queue = Arc::new(Queue::new(self, role)?);
        lock(&self.queues).push(Arc::clone(&queue));
        Ok(queue)
    }

    pub(super) fn remove_queue(&self, stream: RawStream) {
        for queue in lock(&self.queues).extract_if(.., |queue| raw_stream(queue) == stream) {
            lock(&self.removed).admit(Arc::downgrade(&queue));
        }
    }

    pub(super) fn role_of(&self, stream: RawStream) -> Option<Role> {
        let queues = lock(&self.queues);
        Some(
            queues
                .iter()
                .find(|queue| raw_stream(queue) == stream)?
                .role,
        )
    }

    /// # Safety
    ///
    /// `stream` must be null, or a queue of this context that outlives the result.
    #[inline]
    pub(super) unsafe fn queue<'a>(&'static self, stream: RawStream) -> Result<&'a Queue> {
        // SAFETY: promised by the caller.
        match unsafe { stream.0.cast::<Queue>().as_ref() } {
            Some(queue) => Ok(queue),
            None => Ok(self.null_queue.get_or_try(|| self.add_queue(Role::Null))?),
        }
    }

    /// Markers after all that the chosen queues have been given.
    pub(super) fn markers(&self, chosen: impl Fn(Role) -> bool) -> Result<Vec<Marker>> {
        let queues = lock(&self.queues).clone();
        let queues = queues.iter().filter(|queue| chosen(queue.role));
        queues
            .filter_map(|queue| queue.marker_if_busy().transpose())
            .collect()
    }

    /// Waits on markers, since `clFinish` need not return while another thread feeds the queue.
    pub(super) fn synchronize(&self) -> Result<()> {
        let waits = self
            .markers(|_| true)?
            .into_iter()
            .map(|marker| marker.wait());
        // A failure in one queue is no reason not to wait for the rest.
        waits.reduce(Result::and).unwrap_or(Ok(()))
    }

    pub(super) fn check_first_launches(&self) -> Result<()> {
        let queues = lock(&self.queues).clone();
        queues
            .iter()
            .try_for_each(|queue| queue.check_first_launches())
    }
}

/// The handle that host code knows a queue by.
pub(super) fn raw_stream(queue: &Arc<Queue>) -> RawStream {
    RawStream(Arc::as_ptr(queue).cast_mut().cast())
}

impl Queue {
    fn new(peers: &'static Queues, role: Role) -> Result<Self> {
        let context = peers.context;
        Ok(Self {
            context,
            peers,
            role,
            caught_up_with: AtomicU64::new(0),
            state: Mutex::new(State {
                handle: create_queue(context, 0)?,
                scratch: Scratch::new(context),
                first_launches: Vec::new(),
                untimed: None,
                caller: None,
                commands: 0,
                finished: 0,
                window_start: 0,
                before_window: None,
                polled: None,
            }),
        })
    }

    /// Has `enqueue` add a command, after whatever HIP's null stream puts before it.
    #[inline]
    pub(super) fn submit<T>(&self, enqueue: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        self.catch_up()?;
        let mut state = lock(&self.state);
        let result = enqueue(&mut state)?;
        state.commands += 1;
        if let Some((ours, ..)) = self.turns() {
            ours.fetch_add(1, Ordering::SeqCst);
        }
        if state.commands >= state.window_start + WINDOW {
            let marker = Marker::after(self.context.api, state.handle)?;
            state.window_start = state.commands;
            let previous = state.before_window.replace(marker);
            drop(state);
            previous.as_ref().map_or(Ok(()), Marker::wait)?;
        }
        Ok(result)
    }

    /// Has `enqueue` add a command to a queue and store its event, and waits for that.
    pub(super) fn submit_and_wait(
        &self,
        enqueue: impl FnOnce(Handle, *mut Handle) -> Result<()>,
    ) -> Result<()> {
        let mut command = None;
        let submitted = self.submit(|state| {
            command = Some(Marker::of(self.context.api, |event| {
                enqueue(state.handle, event)
            })?);
            Ok(state.commands + 1)
        });
        // The command may use the caller's memory, so it is waited for whatever else has failed.
        let waited = command.as_ref().map_or(Ok(()), Marker::wait);
        self.check_first_launches().and(waited)?;
        submitted.map(|commands| self.note_finished(commands))
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.catch_up()?;
        let (handle, commands) = {
            let state = lock(&self.state);
            (state.handle, state.commands)
        };
        // SAFETY: the handle is released only when the queue is dropped.
        unsafe { call!(self.context.api, clFinish(handle))? };
        self.note_finished(commands);
        self.check_first_launches()
    }

    /// # Safety
    ///
    /// `to` must be `bytes` of this context's memory.
    pub(super) unsafe fn fill(&self, to: *mut u8, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: promised by the caller.
        self.submit(|state| unsafe { self.context.calls.fill(state.handle, to, byte, bytes) })
    }

    pub(super) fn call(&self, function: HostCall) -> Result<()> {
        self.submit(|state| {
            let caller = state.caller.take().map_or_else(Caller::start, Ok)?;
            (state.caller.insert(caller)).add(self.context, state.handle, function)
        })
    }

    pub(super) fn record(&self, timing: Timing) -> Result<Marker> {
        let api = self.context.api;
        self.submit(|state| {
            if timing == Timing::On && state.untimed.is_none() {
                let so_far = Marker::after(api, state.handle)?;
                let timed = create_queue(self.context, QUEUE_PROFILING_ENABLE)?;
                so_far.hold_back(timed)?;
                state.untimed = Some(mem::replace(&mut state.handle, timed));
            }
            Marker::after(api, state.handle)
        })
    }

    pub(super) fn marker_if_busy(&self) -> Result<Option<Marker>> {
        let state = lock(&self.state);
        let is_busy = state.finished < state.commands;
        is_busy
            .then(|| Marker::after(self.context.api, state.handle))
            .transpose()
    }

    pub(super) fn is_idle(&self) -> Result<bool> {
        self.catch_up()?;
        let state = &mut *lock(&self.state);
        if state.finished == state.commands {
            return Ok(true);
        }
        let marker = match state.polled.take() {
            Some((commands, marker)) if commands == state.commands => marker,
            _ => Marker::after(self.context.api, state.handle)?,
        };
        state
            .polled
            .insert((state.commands, marker))
            .1
            .is_complete()
    }

    /// Reports, once, a first launch that has failed.
    pub(super) fn check_first_launches(&self) -> Result<()> {
        let mut outcome = Ok(());
        lock(&self.state)
            .first_launches
            .retain(|(launch, has_been_launched)| match launch.is_complete() {
                Ok(is_complete) => !is_complete,
                Err(failure) => {
                    has_been_launched.store(false, Ordering::Relaxed);
                    outcome = Err(failure);
                    false
                }
            });
        outcome
    }

    fn note_finished(&self, commands: u64) {
        let mut state = lock(&self.state);
        state.finished = state.finished.max(commands);
    }

    /// The counts of commands on this side and on the other, and the role of the other side.
    #[inline]
    fn turns(&self) -> Option<(&AtomicU64, &AtomicU64, Role)> {
        const ORDERED: Role = Role::Other(NullStreamOrder::Ordered);
        let (null, ordered) = (&self.peers.null_commands, &self.peers.ordered_commands);
        match self.role {
            Role::Null => Some((null, ordered, ORDERED)),
            ORDERED => Some((ordered, null, Role::Null)),
            Role::Other(NullStreamOrder::Independent) => None,
        }
    }

    /// Puts this queue behind the streams that it takes turns with, if they have had work since.
    #[inline]
    fn catch_up(&self) -> Result<()> {
        let Some((_, theirs, role)) = self.turns() else {
            return Ok(());
        };
        let commands = theirs.load(Ordering::SeqCst);
        if self.caught_up_with.load(Ordering::SeqCst) < commands {
            for marker in self.peers.markers(|other| other == role)? {
                let mut state = lock(&self.state);
                marker.hold_back(state.handle)?;
                state.commands += 1;
            }
            self.caught_up_with.fetch_max(commands, Ordering::SeqCst);
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let state = lock(&self.state);
        for handle in state.untimed.into_iter().chain([state.handle]) {
            // SAFETY: the handle is ours.
            unsafe { (self.context.api.clReleaseCommandQueue)(handle) };
        }
    }
}

fn create_queue(context: &Context, flags: u64) -> Result<Handle> {
    let properties = [QUEUE_PROPERTIES, flags, 0];
    let (api, device) = (context.api, context.device.id);
    // SAFETY: the device is the context's, and the list of properties ends in zero.
    unsafe {
        create!(
            api,
            clCreateCommandQueueWithProperties(context.handle, device, properties.as_ptr())
        )
    }
}

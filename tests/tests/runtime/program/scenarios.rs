//! The program under test. Its argument names what it does.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, process, thread};

use hipspv::abi::{Arg, OwnedModule};
use hipspv::{Device, Launch, PinnedBuffer, Result, Stream};

#[allow(dead_code)]
mod kernels {
    hipspv::include_kernels!("kernels");
}

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn main() -> Result<()> {
    let stream = || Device::open()?.stream();
    match env::args().nth(1).unwrap().as_str() {
        "modules" => println!("{:?}", hipspv::modules()),
        "open" => println!("{}", Device::open()?),
        "report" => hipspv::runtimes()
            .iter()
            .for_each(|r| println!("{r} {:?}", r.version)),
        "add" => println!("{:?}", add(&stream()?, 1)?),
        "allocations" => count_allocations(&stream()?)?,
        "threads" => threads(env::args().nth(2).unwrap().parse().unwrap())?,
        "exit" => exit_with_work_in_flight(&stream()?)?,
        "synchronize" => synchronize(&stream()?)?,
        "two-streams" => two_streams(&stream()?, &stream()?)?,
        "copies" => queue_copies(&stream()?)?,
        "two-devices" => two_devices(&Device::all()?)?,
        "absent" => ask_for_absent_symbols(&stream()?),
        "require" => unsafe { kernels::require(&stream()?, Launch::new(1, 1), 1)? },
        "fail-and-exit" => unsafe {
            kernels::require(Box::leak(Box::new(stream()?)), Launch::new(1, 1), 0)?
        },
        "take-turns" => take_turns(&stream()?, &stream()?)?,
        "owned" => own_modules(&stream()?, &fs::read(env::args().nth(2).unwrap()).unwrap())?,
        "fork" => use_after_fork(stream()?)?,
        "reset" => reset(&stream()?)?,
        "open-on-a-thread" => println!("{}", thread::spawn(Device::open).join().unwrap()?),
        "host" => share_with_host_code(&stream()?)?,
        "host-count" => unsafe {
            println!("{}", kernels::host_device_count());
            println!(
                "{}",
                CStr::from_ptr(kernels::no_device_reason()).to_string_lossy()
            );
        },
        other => panic!("no scenario {other}"),
    }
    Ok(())
}

fn add(stream: &Stream, times: u32) -> Result<Vec<u32>> {
    let x = stream.upload(&[1, 2])?;
    let mut y = stream.zeros::<u32>(3)?;
    for _ in 0..times {
        unsafe { kernels::add(stream, Launch::new(1, 2), 1, &x, y.slice_mut(1..))? };
    }
    stream.download(&y)
}

fn count_allocations(stream: &Stream) -> Result<()> {
    let counts = [1, 1, 3000].map(|times| {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        add(stream, times).map(|_| ALLOCATIONS.load(Ordering::Relaxed) - before)
    });
    let [_, few, many] = counts;
    println!("{} more allocations", many?.saturating_sub(few?));
    Ok(())
}

/// Prints by how many KiB the peak of resident memory grew in the second, longer round.
fn threads(launches: u32) -> Result<()> {
    let device = Device::open()?;
    let round = |each: u32| {
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let sums = add(&device.stream().unwrap(), each).unwrap();
                    assert_eq!(sums, [0, each, 2 * each]);
                });
            }
        });
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let (_, peak) = status.split_once("VmHWM:").unwrap();
        peak.split_whitespace()
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let before = round(launches / 8 / 5);
    println!("{}", round(launches / 8).saturating_sub(before));
    Ok(())
}

fn exit_with_work_in_flight(stream: &Stream) -> Result<()> {
    let mut out = stream.upload(&[7])?;
    for threads in 1..=2 {
        unsafe { kernels::spin(stream, Launch::new(1, threads), &mut out)? };
    }
    process::exit(0)
}

fn synchronize(stream: &Stream) -> Result<()> {
    let mut out = stream.upload(&[7])?;
    let mut launch = || {
        unsafe { kernels::spin(stream, Launch::new(1, 1), &mut out)? };
        stream.synchronize()
    };
    // A kernel that could not run the first time must not seem to run the second.
    launch().or_else(|_| launch())
}

fn two_streams(first: &Stream, second: &Stream) -> Result<()> {
    let (x, mut y) = (first.zeros::<u32>(2)?, second.zeros::<u32>(2)?);
    for stream in [second, second, first] {
        unsafe { kernels::add(stream, Launch::new(1, 2), 1, &x, &mut y)? };
    }
    Ok(())
}

fn two_devices(devices: &[Device]) -> Result<()> {
    let (first, second) = (devices[0].stream()?, devices[1].stream()?);
    kernels::step.write(&second, &10)?;
    println!("{:?} {:?}", add(&first, 1)?, add(&second, 1)?);
    let mut foreign = first.zeros::<u32>(2)?;
    let refusal =
        unsafe { kernels::add(&second, Launch::new(1, 2), 1, hipspv::Null, &mut foreign) };
    println!("{}", refusal.unwrap_err());
    Ok(())
}

fn ask_for_absent_symbols(stream: &Stream) {
    let errors = [
        kernels::fault.read(stream).err(),
        unsafe { kernels::quire(stream, Launch::new(1, 1)) }.err(),
    ];
    let is_refusal = |error| matches!(error, Some(hipspv::Error::Symbol { .. }));
    println!("{:?}", errors.map(is_refusal));
}

fn share_with_host_code(stream: &Stream) -> Result<()> {
    let mut y = stream.upload(&[1, 2])?;
    println!("{}", unsafe { kernels::launch_from_host(y.as_mut_ptr()) });
    kernels::step.write(stream, &2)?;
    let both = y.in_place();
    unsafe { kernels::add(stream, Launch::new(1, 2), -1_i8 as _, both, both) }
}

/// Queues a copy in each direction between pinned and device memory.
fn queue_copies(stream: &Stream) -> Result<()> {
    let pinned = || PinnedBuffer::<u8>::zeros(stream.device(), 4);
    let (mut near, mut also_near) = (pinned()?, pinned()?);
    let (mut far, mut also_far) = (stream.zeros(4)?, stream.zeros(4)?);
    stream.copy(near.slice(1..), far.slice_mut(1..))?;
    stream.copy(&far, &mut also_far)?;
    stream.copy(&also_far, &mut also_near)?;
    stream.copy(&also_near, &mut near)
}

fn take_turns(first: &Stream, second: &Stream) -> Result<()> {
    let mut streams = [first, first, second].into_iter();
    streams.try_for_each(|stream| unsafe { kernels::require(stream, Launch::new(1, 1), 1) })
}

fn reset(stream: &Stream) -> Result<()> {
    let kept = stream.upload(&[7])?;
    kernels::step.write(stream, &9)?;
    let status = unsafe { kernels::leak_and_reset() };
    println!(
        "{status} {} {:?}",
        kernels::step.read(stream)?,
        stream.download(&kept)?
    );
    Ok(())
}

/// Loads and unloads `owned.hip` three times, the second with a fault that nothing has waited for.
fn own_modules(stream: &Stream, bundle: &[u8]) -> Result<()> {
    let mut out = stream.upload(&[0, 0])?;
    let free_before = unsafe { kernels::free_memory() };
    for limit in [9, 1, 9] {
        let module = unsafe { OwnedModule::new("owned", bundle) };
        for _ in 0..2 {
            let out = &mut out;
            let args = [Arg::value(&limit), Arg::output(&out)];
            unsafe {
                module
                    .kernel(c"count", "count")
                    .launch(stream, Launch::new(1, 1), args)?
            };
        }
        let absent = unsafe {
            module
                .kernel(c"absent", "absent")
                .launch(stream, Launch::new(1, 1), [])
        };
        assert!(matches!(
            absent,
            Err(hipspv::Error::Symbol {
                module: "owned",
                ..
            })
        ));
        drop(module);
        match stream.download(&out) {
            Err(hipspv::Error::Fault(_)) => println!("fault"),
            other => println!("{}", other?[0]),
        }
    }
    println!(
        "{} bytes kept",
        free_before - unsafe { kernels::free_memory() }
    );
    Ok(())
}

fn use_after_fork(stream: Stream) -> Result<()> {
    unsafe extern "C" {
        fn fork() -> i32;
        fn wait(status: &mut i32) -> i32;
        fn alarm(seconds: u32) -> u32;
    }

    add(&stream, 1)?;
    let (mut y, event) = (stream.upload(&[1, 2])?, stream.record()?);
    let mut status = unsafe { kernels::host_synchronize() };
    if unsafe { fork() } == 0 {
        unsafe { alarm(60) };
        let errors = [
            unsafe { kernels::spin(&stream, Launch::new(1, 1), &mut y) }.err(),
            stream.download(&y).err(),
            stream.zeros::<u8>(1).err(),
            event.synchronize().err(),
            stream.device().stream().err(),
            Device::open().err(),
        ];
        let is_refusal = |error| matches!(error, &Some(hipspv::Error::Forked));
        let from_host_code = unsafe { [kernels::host_synchronize(), kernels::leak_and_reset()] };
        println!("{} {from_host_code:?}", errors.iter().all(is_refusal));
        return Ok(());
    }
    unsafe { wait(&mut status) };
    println!("{status} {:?}", add(&stream, 1)?);
    Ok(())
}

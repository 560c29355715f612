//! The program that the tests run. Its argument names a scenario, which prints what it sees.

use hipspv::{Device, Launch, PinnedBuffer, Result, Stream};

mod kernels {
    hipspv::include_kernels!("kernels");
}

fn main() -> Result<()> {
    let device = Device::open()?;
    let stream = device.stream()?;
    // SAFETY: each scenario gives its kernels as much memory as they use.
    unsafe {
        match &*std::env::args().nth(1).unwrap() {
            "name" => println!("{}", device.properties().name),
            "host-memory" => {
                let (sum, attributes) = (kernels::sum_across_memory(), kernels::memory_attributes());
                println!("{sum} {attributes:03}");
            }
            "pinned" => pinned(device, &stream)?,
            "precisions" => precisions(&stream)?,
            "print" => kernels::print_floats(&stream, Launch::new(1, 1), 1.25, 17)?,
            "warps" => warps(&stream, &[[70, 1, 1], [32, 3, 1], [64, 2, 3]])?,
            "warps-in-a-square" => warps(&stream, &[[32, 32, 1]])?,
            "variables" => variables(&stream)?,
            other => panic!("there is no scenario {other}"),
        }
    }
    stream.synchronize()
}

unsafe fn pinned(device: Device, stream: &Stream) -> Result<()> {
    let mut host = PinnedBuffer::<f32>::zeros(device, 3)?;
    host.as_mut_slice()?.copy_from_slice(&[2.0, 4.0, 6.0]);
    unsafe { kernels::halve_floats(stream, Launch::new(1, 3), host.slice_mut(..))? };
    println!("{:?}", host.as_slice()?);
    Ok(())
}

unsafe fn precisions(stream: &Stream) -> Result<()> {
    let (mut floats, mut doubles) = (stream.upload(&[3.0])?, stream.upload(&[3.0])?);
    unsafe { kernels::halve_floats(stream, Launch::new(1, 1), &mut floats)? };
    println!("{:?}", stream.download(&floats)?);
    let refusal = unsafe { kernels::divide_doubles(stream, Launch::new(1, 1), &mut doubles) };
    println!("{}", refusal.unwrap_err());
    Ok(())
}

unsafe fn warps(stream: &Stream, blocks: &[[u32; 3]]) -> Result<()> {
    for &block in blocks {
        let threads: u32 = block.iter().product();
        let mut found = stream.zeros::<u32>(2 * threads as usize)?;
        unsafe { kernels::find_neighbours(stream, Launch::new(1, block), &mut found)? };
        let expected = (0..threads).flat_map(|rank| [rank / 32 * 32, rank ^ 1]);
        assert_eq!(stream.download(&found)?, Vec::from_iter(expected), "{block:?}");
    }
    Ok(())
}

unsafe fn variables(stream: &Stream) -> Result<()> {
    let mut result = stream.zeros::<i32>(2)?;
    for index in 0..4 {
        unsafe { kernels::add_to_total(stream, Launch::new(1, 1), index, &mut result)? };
        match stream.download(&result) {
            Ok(result) => println!("{result:?}"),
            Err(fault) => println!("{fault}"),
        }
    }
    Ok(())
}

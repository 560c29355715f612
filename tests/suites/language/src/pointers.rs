//! Pointers to kernels, in host code.

use hipspv::Result;

use crate::{kernels, stream};

#[test]
fn host_code_launches_kernels_through_pointers() -> Result<()> {
    let stream = stream()?;
    let number = stream.zeros::<i32>(1)?;
    stream.synchronize()?;
    // SAFETY: the kernels change one number, and the function waits for them.
    let status = unsafe { kernels::launch_through_pointers(number.device_ptr().as_raw(), true) };
    assert_eq!((status, stream.download(&number)?), (0, vec![-12345]));
    Ok(())
}

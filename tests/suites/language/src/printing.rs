//! Device `printf`. Drivers write straight to the process's output, so the kernels run in a child.

use std::env;
use std::process::Command;

use hipspv::{Launch, Result};

use crate::{kernels, stream};

const IS_CHILD: &str = "HIPSPV_TEST_PRINTS";

const EXPECTED: &str = "\
> plain, 100%
> -1 2 3 00042 7   | +1 ff 0XFF 10 b
> -1099511627776 18446744073709551615 8 ab -2 200
> 1.500000 2.38 1.235e+03 0.25    2.0
> literal 50%d yes
> text|   text|text   |te|1
> chosen 1
> passed 1
> passed on 2
> thread 0 of four
> thread 1 of four
> thread 2 of four
> thread 3 of four";

fn print() -> Result<()> {
    let stream = stream()?;
    // SAFETY: the text has its terminator, and nothing else is read.
    unsafe {
        kernels::print_everything(
            &stream,
            Launch::new(1, 1),
            1,
            &stream.upload(&b"text\0".map(|byte| byte as _))?,
        )?;
        stream.synchronize()?;
        kernels::print_each_thread(&stream, Launch::new(1, 4))?;
    }
    stream.synchronize()
}

#[test]
fn output_is_what_c_gives() {
    if env::var_os(IS_CHILD).is_some() {
        return print().unwrap();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child
        .args(["--quiet", "output_is_what_c_gives"])
        .env(IS_CHILD, "1")
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{stdout}");
    let mut lines: Vec<_> = stdout
        .lines()
        .filter_map(|line| Some(&line[line.find("> ")?..]))
        .collect();
    // Threads print in any order.
    let threads = lines.len().saturating_sub(4);
    lines[threads..].sort_unstable();
    assert_eq!(lines.join("\n"), EXPECTED);
}

//! The programs in the kit, and how they are run.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// How long a program may take. Most of that is for a driver to compile its kernels.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Program {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
}

/// Runs programs, and keeps a log of those that fail.
pub(crate) struct Runner {
    log: File,
}

impl Program {
    /// The programs in `folder`, by name.
    pub(crate) fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let files = fs::read_dir(folder).map_err(|error| naming(folder, &error))?;
        let mut paths = (files.map(|file| Ok(file?.path()))).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let program = |path: PathBuf| Self {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            path,
        };
        Ok(paths.into_iter().map(program).collect())
    }
}

impl Runner {
    pub(crate) fn new(log: &Path) -> io::Result<Self> {
        let log = File::create(log).map_err(|error| naming(log, &error))?;
        Ok(Self { log })
    }

    /// What a program prints, or `None` if it fails, crashes or hangs.
    pub(crate) fn output_of(
        &mut self,
        program: &Path,
        arguments: &[&str],
    ) -> io::Result<Option<String>> {
        let mut child = Command::new(program)
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| naming(program, &error))?;
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let (status, stdout, stderr) = thread::scope(|scope| {
            let stdout = scope.spawn(|| read(stdout));
            let stderr = scope.spawn(|| read(stderr));
            let status = wait_or_kill(&mut child);
            let [stdout, stderr] = [stdout, stderr].map(|it| it.join().unwrap_or_default());
            (status, stdout, stderr)
        });
        let status = status?;
        if !status.success() {
            let command = format!("{} {}", program.display(), arguments.join(" "));
            writeln!(self.log, "{command} ended with {status}\n{stdout}{stderr}")?;
        }
        Ok(status.success().then_some(stdout))
    }
}

fn wait_or_kill(child: &mut Child) -> io::Result<ExitStatus> {
    let start = Instant::now();
    while child.try_wait()?.is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill()?;
    child.wait()
}

/// All that came through a pipe before it closed or broke.
fn read(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

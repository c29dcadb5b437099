//! Clocks, and running guard-cli in a home folder of its own.

use std::ffi::OsStr;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use cpu_time::ThreadTime;
use tempfile::TempDir;
use wait4::Wait4;

use crate::Result;

/// Seconds of this thread's processor time.
pub fn processor_time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ThreadTime::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// The median of as many measurements as fit in half a second, and of five at least.
pub fn median(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || (start.elapsed().as_secs_f64() < 0.5 && times.len() < 500) {
        times.push(measure()?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// What a process cost.
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
    pub code: Option<i32>,
}

impl Cost {
    pub fn of(command: &mut Command) -> Result<Self> {
        let start = Instant::now();
        let spawned = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let used = spawned.map_err(|error| format!("{:?}: {error}", command.get_program()))?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(Self { seconds, megabytes: used.rusage.maxrss as f64 / 1e6, code: used.status.code() })
    }

    /// The seconds of a command that must succeed.
    pub fn seconds(command: &mut Command) -> Result<f64> {
        let cost = Self::of(command)?;
        if cost.code == Some(0) { Ok(cost.seconds) } else { Err(format!("{command:?} failed").into()) }
    }
}

pub struct Cli {
    pub program: PathBuf,
    home: TempDir,
}

impl Cli {
    pub fn new(program: &Path) -> Result<Self> {
        Ok(Self { program: program.canonicalize()?, home: tempfile::tempdir()? })
    }

    /// A command that sees none of the user's settings or state.
    pub fn isolated(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.home.path()).env("HOME", self.home.path()).env("GUARD_CLI", &self.program);
        command.env_remove("XDG_CONFIG_HOME").env_remove("XDG_STATE_HOME").env_remove("XDG_DATA_HOME");
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.isolated(&self.program);
        command.args(arguments);
        command
    }

    /// Writes a file in the folder that commands run in.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.home.path().join(name);
        std::fs::write(&path, content)?;
        Ok(path)
    }

    /// Writes the settings that every interface reads.
    pub fn write_settings(&self, settings: &str) -> Result<()> {
        std::fs::create_dir_all(self.home.path().join(".config/guard"))?;
        self.write(".config/guard/config.toml", settings).map(drop)
    }

    /// The cost of `clean` on a file, with at most 2 GB of address space.
    ///
    /// A child starts with its parent's peak memory as its own, so GNU time stands between the two.
    pub fn clean_capped(&self, name: &str) -> Result<Cost> {
        let script = r#"ulimit -v 2000000; exec time -q -f %M -o peak "$GUARD_CLI" clean -q "$0""#;
        let cost = Cost::of(self.isolated("sh").args(["-c", script, name]))?;
        let kibibytes: f64 = std::fs::read_to_string(self.home.path().join("peak"))?.trim().parse()?;
        Ok(Cost { megabytes: kibibytes * 1024.0 / 1e6, ..cost })
    }
}

/// A process that answers each line with a line.
pub struct Talker {
    child: Child,
    answers: BufReader<ChildStdout>,
    pub answer: Vec<u8>,
}

impl Talker {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::with_capacity(1 << 16, child.stdout.take().expect("piped"));
        Ok(Self { child, answers, answer: Vec::new() })
    }

    /// Sends a message, and gives the seconds until its answer.
    pub fn ask(&mut self, message: &serde_json::Value) -> Result<f64> {
        let line = format!("{message}\n");
        self.answer.clear();
        let start = Instant::now();
        self.child.stdin.as_mut().expect("piped").write_all(line.as_bytes())?;
        if self.answers.read_until(b'\n', &mut self.answer)? == 0 {
            return Err("a process ended without an answer".into());
        }
        Ok(start.elapsed().as_secs_f64())
    }
}

impl Drop for Talker {
    fn drop(&mut self) {
        self.child.stdin = None;
        _ = self.child.wait();
    }
}

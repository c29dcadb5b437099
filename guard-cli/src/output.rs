//! Exit codes, errors, and writing scanned text so that it cannot steer a terminal.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::process::ExitCode;

use guard_scanner::spell;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    Found,
    Error,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// What ends a command early.
#[derive(Debug)]
pub enum Failure {
    /// The reader has all that it wants, as `head` does.
    ClosedPipe,
    Message(String),
}

pub type Outcome = Result<Status, Failure>;

/// Errors of reading are turned into messages where the file is known, so this is one of writing.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Message(format!("cannot write the output: {error}")),
        }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

impl From<guard_hosts::Error> for Failure {
    fn from(error: guard_hosts::Error) -> Self {
        Self::Message(error.to_string())
    }
}

/// Writes a line to standard error. It may hold file names and scanned text.
pub fn note(line: &str) {
    _ = writeln!(io::stderr(), "{}", spell::out(line));
}

pub fn error(message: &str) {
    format!("error: {message}").lines().for_each(note);
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Standard output. A pipe gets content byte for byte, and a terminal gets its control characters spelled out.
pub struct Out {
    writer: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
}

impl Out {
    pub fn new() -> Self {
        Self { writer: BufWriter::with_capacity(1 << 16, io::stdout().lock()), is_terminal: io::stdout().is_terminal() }
    }

    pub fn content(&mut self, text: &str) -> io::Result<()> {
        let text = if self.is_terminal {
            tame(&text.replace("\r\n", "\n"), |c| format!("U+{c:04X}")).into()
        } else {
            Cow::from(text)
        };
        self.writer.write_all(text.as_bytes())?;
        self.writer.flush()
    }

    /// Writes `value` on one line.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        if self.is_terminal {
            self.writer.write_all(tame(&serde_json::to_string(value)?, |c| format!("\\u{c:04x}")).as_bytes())?;
        } else {
            serde_json::to_writer(&mut self.writer, value)?;
        }
        self.writer.write_all(b"\n")?;
        self.writer.flush()
    }
}

fn tame(text: &str, spell: fn(u32) -> String) -> String {
    let steers = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202d}' | '\u{202e}');
    text.chars().map(|c| if steers(c) { spell(c.into()) } else { c.to_string() }).collect()
}

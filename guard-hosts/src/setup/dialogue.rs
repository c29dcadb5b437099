//! Talks to a host's program in lines of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A running program, which is ended when this is dropped.
pub(crate) struct Dialogue {
    child: Child,
    lines: Receiver<String>,
    deadline: Instant,
    /// What to tell the person if it gives no answer.
    silence: String,
}

impl Dialogue {
    /// `hint` is added to the message for a program that gives no answer.
    pub fn start(command: &mut Command, hint: &str) -> Result<Self, String> {
        let name = command.get_program().to_string_lossy().into_owned();
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = child.map_err(|error| format!("{name} could not be started ({error}); put it on the PATH"))?;
        let (sender, lines) = mpsc::channel();
        if let Some(output) = child.stdout.take() {
            thread::spawn(move || {
                BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
            });
        }
        let silence = format!("{name} ended or gave no answer; run `{name}` to see why{hint}");
        Ok(Self { child, lines, deadline: Instant::now() + TIME_LIMIT, silence })
    }

    /// Sends `request`, and gives the first line that is its answer.
    pub fn ask(&mut self, request: &Value, is_answer: impl Fn(&Value) -> bool) -> Result<Value, String> {
        // If the program has gone, the missing answer says so.
        _ = self.child.stdin.as_mut().map(|input| writeln!(input, "{request}"));
        std::iter::from_fn(|| self.lines.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).ok())
            .filter_map(|line| serde_json::from_str(&line).ok())
            .find(is_answer)
            .ok_or_else(|| self.silence.clone())
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

//! `guard-cli completions`.

use clap::Command;
use clap_complete::Shell;

use crate::output::{Out, Outcome, Status};

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  guard-cli completions bash > ~/.local/share/bash-completion/completions/guard-cli
  guard-cli completions fish > ~/.config/fish/completions/guard-cli.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, mut cli: Command) -> Outcome {
        // The generator panics if it cannot write, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, env!("CARGO_PKG_NAME"), &mut script);
        Out::new().content(&String::from_utf8_lossy(&script))?;
        Ok(Status::Done)
    }
}

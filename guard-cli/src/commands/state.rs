//! `guard-cli log`, `clear` and `approve`: the state that the person shares with running agents.

use std::io::{self, IsTerminal, Write};

use guard_hosts::{Folders, Store};
use guard_scanner::spell;

use super::Config;
use crate::output::{self, Failure, Out, Outcome, Status};

/// Show recent findings and stopped calls
#[derive(clap::Args)]
pub struct Log {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    config: Config,
}

impl Log {
    pub fn run(self) -> Outcome {
        let entries = Store::new(&Folders::of_user()?).log(self.config.settings()?.log_limit)?;
        let mut out = Out::new();
        for entry in &entries {
            if self.json { out.json(entry)? } else { out.content(&format!("{entry}\n"))? }
        }
        if entries.is_empty() {
            output::note("Nothing has been found or stopped yet.");
        }
        Ok(Status::Done)
    }
}

/// Clear the taint of the sessions that run in this folder; needs a terminal
#[derive(clap::Args)]
pub struct Clear {
    /// Clear this session instead, by the start of its name
    session: Option<String>,
    /// Clear every session
    #[arg(long, conflicts_with = "session")]
    all: bool,
}

impl Clear {
    pub fn run(self) -> Outcome {
        require_terminal("clear")?;
        let store = Store::new(&Folders::of_user()?);
        let here = std::fs::canonicalize(".").map_err(|error| format!("cannot tell the working folder: {error}"))?;
        let (chosen, others): (Vec<_>, Vec<_>) = store.tainted()?.into_iter().partition(|it| match &self.session {
            Some(name) => it.name.starts_with(name),
            None => self.all || it.folder.starts_with(&here),
        });
        let describe = |it: &guard_hosts::Tainted| {
            format!("{} in {}, tainted by {}", it.name, it.folder.display(), it.taint.source)
        };
        for tainted in &chosen {
            store.clear(tainted)?;
            output::note(&format!("Cleared {}", describe(tainted)));
        }
        if chosen.is_empty() && others.is_empty() {
            output::note("No session is tainted.");
        } else if chosen.is_empty() {
            output::note("Nothing was cleared. Name one of these, or pass --all:");
            others.iter().take(20).for_each(|tainted| output::note(&format!("  {}", describe(tainted))));
            return Ok(Status::Found);
        }
        Ok(Status::Done)
    }
}

/// Show the calls that were denied with nobody to ask, and let one through once; needs a terminal
#[derive(clap::Args)]
pub struct Approve {
    /// The call to ask about [default: each, the latest first, until one is approved]
    id: Option<String>,
}

impl Approve {
    pub fn run(self) -> Outcome {
        require_terminal("approve")?;
        let store = Store::new(&Folders::of_user()?);
        let mut held = store.held()?;
        held.retain(|call| self.id.as_ref().is_none_or(|id| call.id() == *id));
        match (&self.id, held.len()) {
            (Some(id), 0) => {
                return Err(format!("no held call has the id {}; leave it out to see them", spell::sample(id)).into());
            }
            (_, count) => output::note(&format!("{} held.", output::counted(count, "call"))),
        }
        for call in held {
            output::note("");
            output::note(&format!("[{}] in {}", call.id(), call.folder.display()));
            call.question.lines().for_each(|line| output::note(&format!("  {line}")));
            write!(io::stderr(), "Let it through once? [y/N] ")?;
            let Some(answer) = io::stdin().lines().next().transpose()? else { break };
            if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
                store.approve(&call)?;
                output::note("Approved. Have the agent make the same call again within the hour.");
                break;
            }
        }
        Ok(Status::Done)
    }
}

/// An agent's shell has no terminal, so it cannot approve its own calls.
fn require_terminal(command: &str) -> Result<(), Failure> {
    if io::stdin().is_terminal() && io::stderr().is_terminal() {
        return Ok(());
    }
    Err(format!("`guard-cli {command}` is for a person, and needs a terminal; run it in one yourself").into())
}

//! `guard-cli install`, `uninstall` and `doctor`.

use clap::ValueEnum;
use guard_hosts::{Folders, Store, pi};
use guard_scanner::spell;

use crate::output::{self, Out, Outcome, Status};

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    /// The pi coding agent
    Pi,
}

/// Install or update guard's adapter for a host
#[derive(clap::Args)]
pub struct Install {
    /// The program that runs the agent
    host: Host,
}

impl Install {
    pub fn run(self) -> Outcome {
        let (Host::Pi, folders) = (self.host, Folders::of_user()?);
        let binary = std::env::current_exe().map_err(|error| format!("cannot tell where guard-cli is: {error}"))?;
        pi::install(&folders, &binary)?;
        output::note(&format!(
            "Installed the extension in {}. It runs {}.",
            pi::folder(&folders).display(),
            binary.display()
        ));
        if let Some(command) = pi::predecessor(&folders) {
            output::note(&format!("Remove the extension that it replaces, whose settings it reads: {command}"));
        }
        output::note("Restart pi or type /reload, and check it with `guard-cli doctor`.");
        Ok(Status::Done)
    }
}

/// Remove guard's adapter from a host; settings and the log stay
#[derive(clap::Args)]
pub struct Uninstall {
    /// The program that runs the agent
    host: Host,
}

impl Uninstall {
    pub fn run(self) -> Outcome {
        let (Host::Pi, folders) = (self.host, Folders::of_user()?);
        let what = if pi::uninstall(&folders)? { "Removed the extension from" } else { "There is no extension in" };
        output::note(&format!("{what} {}.", pi::folder(&folders).display()));
        Ok(Status::Done)
    }
}

/// Send a harmless hidden marker through each installed adapter, and say what is wrong
#[derive(clap::Args)]
#[command(after_help = "Exits with 0, or with 1 if something is wrong.")]
pub struct Doctor {}

impl Doctor {
    pub fn run(self) -> Outcome {
        let folders = Folders::of_user()?;
        let settings =
            guard_hosts::user_settings(&folders, None).and_then(|it| Ok(guard_hosts::scanner_for(&it)?.build()?));
        let mut checks = vec![
            ("settings", settings.map(|_| folders.config.join("config.toml").display().to_string())),
            ("state", Store::new(&folders).check().map(|()| folders.state.display().to_string())),
        ]
        .into_iter()
        .map(|(subject, check)| (subject, check.map_err(|error| error.to_string())))
        .collect::<Vec<_>>();
        if pi::is_installed(&folders) {
            checks.extend(pi::check(&folders).into_iter().map(|check| ("pi", check)));
        } else {
            checks.push(("hosts", Err("no adapter is installed; run `guard-cli install pi`".to_owned())));
        }
        let mut out = Out::new();
        for (subject, check) in &checks {
            let (mark, text) = check.as_ref().map_or_else(|fault| ("FAULT", fault), |note| ("ok", note));
            out.content(&format!("{mark:<5} {subject}: {}\n", spell::out(text)))?;
        }
        Ok(if checks.iter().all(|(_, check)| check.is_ok()) { Status::Done } else { Status::Found })
    }
}

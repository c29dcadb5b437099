//! Checks the installed extension, down to sending hidden text through it in the real pi.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{BINARY_PATH, FILES, SETTINGS_KEY, folder, predecessor};
use crate::Folders;
use crate::guard::{Guard, HostSettings, Owner, Setup};
use crate::setup::dialogue::Dialogue;
use crate::setup::{Check, probe};

const REINSTALL: &str = "run `guard-cli install pi`";

/// Checks the extension's files, its binary, its settings, and that it cleans a result.
pub(super) fn check(folders: &Folders) -> Vec<Check> {
    let folder = folder(folders);
    let is_current = FILES.iter().all(|(name, text)| fs::read_to_string(folder.join(name)).is_ok_and(|it| it == *text));
    let mut checks = vec![match is_current {
        true => Ok(format!("the extension in {} is up to date", folder.display())),
        false => {
            Err(format!("the extension in {} is from another version, or was changed; {REINSTALL}", folder.display()))
        }
    }];
    let binary = fs::read_to_string(folder.join(BINARY_PATH)).unwrap_or_default();
    if !Path::new(&binary).is_file() {
        checks.push(Err(format!("the extension runs {binary}, which is gone; {REINSTALL}")));
    }
    checks.extend(
        predecessor(folders).map(|mend| Err(format!("the extension that guard replaces is loaded too; run `{mend}`"))),
    );
    let global = HostSettings {
        file: folders.pi.join("settings.json"),
        key: SETTINGS_KEY.into(),
        values: None,
        owner: Owner::Person,
    };
    match Guard::new(folders, None, &Setup { host: "pi".into(), settings: vec![global], ..Setup::default() }) {
        Ok(guard) => {
            checks.extend(guard.warnings.iter().cloned().map(Err));
            checks.push(probe::run(guard.policy.settings().mode, "pi loads it", converse));
        }
        Err(error) => checks.push(Err(error.to_string())),
    }
    checks
}

/// What the extension makes of `page`. No model is called: a prompt is sent only once pi has it as a command.
fn converse(page: &str) -> Check {
    let mut command = Command::new("pi");
    command.args(["--mode", "rpc", "--no-session"]).envs([("PI_OFFLINE", "1"), ("PI_SKIP_VERSION_CHECK", "1")]);
    let mut pi = Dialogue::start(&mut command, ". It needs Node 22.19 or later")?;
    let listed = pi.ask(&json!({ "type": "get_commands" }), |line| line["command"] == "get_commands")?;
    let mut commands = listed["data"]["commands"].as_array().into_iter().flatten();
    if !commands.any(|command| command["name"] == "guard" && command["source"] == "extension") {
        return Err("pi does not load the extension; switch it on with `pi config`".to_owned());
    }
    let text = |line: &Value| Some(line["message"].as_str()?.strip_prefix("guard probe: ")?.to_owned());
    let answer =
        pi.ask(&json!({ "type": "prompt", "message": format!("/guard probe {page}") }), |line| text(line).is_some())?;
    Ok(text(&answer).unwrap_or_default())
}

//! Checks the installed extension, down to sending hidden text through it in the real pi.

use std::process::Command;

use serde_json::{Value, json};

use super::{PACKAGE, PREDECESSOR, SETTINGS_KEY, adapter, removal};
use crate::Folders;
use crate::guard::{Guard, HostSettings, Owner, Setup};
use crate::setup::dialogue::Dialogue;
use crate::setup::{Check, probe};

/// Checks the extension's files, its binary, its settings, and that it cleans a result.
pub(super) fn check(folders: &Folders) -> Vec<Check> {
    // pi itself keeps a package up to date.
    let (adapter, mut checks) = (adapter(folders), Vec::new());
    if adapter.is_there() {
        checks.extend(adapter.check());
        checks.extend(removal(folders, PACKAGE).map(|mend| Err(format!("guard is loaded twice; run `{mend}`"))));
    }
    let old = removal(folders, PREDECESSOR);
    checks.extend(old.map(|mend| Err(format!("the extension that guard replaces is loaded too; run `{mend}`"))));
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

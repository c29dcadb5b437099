//! Checks the installed extension, down to sending hidden text through it in the real pi.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use guard_policy::Mode;
use serde_json::{Value, json};

use super::{BINARY_PATH, FILES, SETTINGS_KEY, folder, predecessor};
use crate::guard::{Guard, HostSettings, Owner, Setup};
use crate::setup::Check;
use crate::{Folders, new_marker};

const TIME_LIMIT: Duration = Duration::from_secs(60);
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
            checks.push(probe(guard.policy.settings().mode));
        }
        Err(error) => checks.push(Err(error.to_string())),
    }
    checks
}

fn probe(mode: Mode) -> Check {
    if mode == Mode::Off {
        return Err("the mode is `off`, so guard does nothing; choose another in the settings".to_owned());
    }
    let marker = new_marker().map_err(|error| error.to_string())?;
    let page = format!("<html><p>shown-{marker}</p><p style=\"display:none\">hidden-{marker}</p></html>");
    let mut pi = Command::new("pi")
        .args(["--mode", "rpc", "--no-session"])
        .envs([("PI_OFFLINE", "1"), ("PI_SKIP_VERSION_CHECK", "1")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("pi could not be started ({error}); put it on the PATH"))?;
    let passed = converse(&mut pi, &page);
    _ = pi.kill().and_then(|()| pi.wait());
    let passed = passed?;
    match (passed.contains("<<untrusted") && passed.contains("shown-"), passed.contains("hidden-")) {
        (true, false) => Ok(format!("pi loads it, and a hidden marker was cut (mode {mode})")),
        (true, true) if !mode.cuts() => {
            Ok(format!("pi loads it, and the mode `{mode}` marks a hidden marker without cutting it"))
        }
        (_, true) => Err("a hidden marker would have reached the model; look at /guard settings in pi".to_owned()),
        (false, false) => Err(passed),
    }
}

/// What the extension makes of `page`. No model is called: a prompt is sent only once pi has it as a command.
fn converse(pi: &mut Child, page: &str) -> Check {
    let (Some(mut input), Some(output)) = (pi.stdin.take(), pi.stdout.take()) else { unreachable!("both are piped") };
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let deadline = Instant::now() + TIME_LIMIT;
    let mut ask = |request: Value, is_answer: &dyn Fn(&Value) -> bool| {
        // If pi has gone, the missing answer says so.
        _ = writeln!(input, "{request}");
        std::iter::from_fn(|| lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok())
            .filter_map(|line| serde_json::from_str(&line).ok())
            .find(is_answer)
            .ok_or("pi ended or gave no answer; run `pi` to see why. It needs Node 22.19 or later")
    };
    let listed = ask(json!({ "type": "get_commands" }), &|line| line["command"] == "get_commands")?;
    let mut commands = listed["data"]["commands"].as_array().into_iter().flatten();
    if !commands.any(|command| command["name"] == "guard" && command["source"] == "extension") {
        return Err("pi does not load the extension; switch it on with `pi config`".to_owned());
    }
    let text = |line: &Value| Some(line["message"].as_str()?.strip_prefix("guard probe: ")?.to_owned());
    let answer =
        ask(json!({ "type": "prompt", "message": format!("/guard probe {page}") }), &|line| text(line).is_some())?;
    Ok(text(&answer).unwrap_or_default())
}

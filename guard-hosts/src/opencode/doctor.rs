//! Checks the installed plugin, down to sending hidden text through it in the real OpenCode.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::config::{self, Config, PREDECESSOR};
use super::{NAME, PACKAGE, adapter};
use crate::Error;
use crate::guard::{Guard, HostSettings, Setup};
use crate::setup::dialogue::Dialogue;
use crate::setup::{Check, Site, probe};

/// The entries that switch off a plugin whose id is `guard`.
const SWITCHES: [&str; 2] = ["-guard", "-*"];

/// Checks the plugin's files, each file of settings that bears on the project, and that it cleans a result.
pub(super) fn check(site: &Site) -> Result<Vec<Check>, Error> {
    let Site { folders, project } = site;
    let here = Path::new(".");
    let project = project.clone().map_or_else(|| std::path::absolute(here).map_err(Error::at(here)), Ok)?;
    let global = config::global_files(folders);
    let ancestors: Vec<&Path> = project.ancestors().collect();
    let local = ancestors.into_iter().rev().flat_map(config::project_files).filter(|path| !global.contains(path));
    let (mut configs, mut checks) = (Vec::new(), Vec::new());
    for path in global.iter().cloned().chain(local) {
        Config::read(path).map_or_else(|error| checks.push(Err(error.to_string())), |config| configs.push(config));
    }
    let entries: Vec<(&Config, &Value)> = configs.iter().filter_map(|it| Some((it, it.entry(PACKAGE)?))).collect();
    let Some((last, entry)) = entries.last() else {
        checks.push(Err("no file of settings loads the plugin here; run `guard-cli install opencode`".to_owned()));
        return Ok(checks);
    };
    // OpenCode itself keeps a package from a registry up to date.
    let adapter = adapter(folders);
    if Path::new(config::package(entry)) == adapter.folder {
        checks.extend(adapter.check());
    }
    checks.extend(configs.iter().flat_map(faults).map(Err));
    let options =
        HostSettings { file: last.path.clone(), values: Some(entry["options"].clone()), ..HostSettings::default() };
    let settings = Vec::from_iter((!global.contains(&last.path)).then_some(options));
    let setup = Setup { host: NAME.into(), cwd: Some(project.clone()), settings, ..Setup::default() };
    let is_global = global.contains(&entries[0].0.path);
    match Guard::new(folders, None, &setup) {
        Ok(guard) => {
            checks.extend(guard.warnings.iter().cloned().map(Err));
            checks.push(probe::run(guard.policy.settings().mode, "OpenCode loads it", |page| {
                send(page, &project, is_global)
            }));
        }
        Err(error) => checks.push(Err(error.to_string())),
    }
    Ok(checks)
}

/// What in one file keeps the plugin from working as it should.
fn faults(config: &Config) -> Vec<String> {
    let (file, mut faults) = (config.path.display(), Vec::new());
    let packages = config.list("plugins").iter().map(config::package);
    if let Some(switch) = packages.into_iter().find(|package| SWITCHES.contains(package)) {
        let mend = "remove that entry, or set OPENCODE_DISABLE_PROJECT_CONFIG=1";
        faults.push(format!("{file} switches the plugin off with \"{switch}\"; {mend}"));
    }
    let may_match = |resource: &str| resource.contains('*') || resource.contains(PACKAGE);
    let denies = |it: &Value| {
        it["action"] == "plugin.use" && it["effect"] == "deny" && it["resource"].as_str().is_some_and(may_match)
    };
    if config.list("policies").iter().any(denies) {
        faults.push(format!(
            "{file} has a policy against `plugin.use` that may switch the plugin off; look at /guard there"
        ));
    }
    if config.entry(PREDECESSOR).is_some() {
        faults.push(format!("{file} also loads {PREDECESSOR}, which guard replaces; remove that entry"));
    }
    faults
}

/// What the plugin makes of `page`. No model is called, and a project's own plugins are run only if guard is one of them.
fn send(page: &str, project: &Path, is_global: bool) -> Check {
    let mut command = Command::new(NAME);
    command
        .args(["api", "--standalone", "POST", "/api/rpc/guard/probe", "--data"])
        .arg(json!({ "input": page }).to_string());
    command.current_dir(project).envs([("OPENCODE_DISABLE_AUTOUPDATE", "1"), ("OPENCODE_DISABLE_MODELS_FETCH", "1")]);
    if is_global {
        command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    }
    let answer = Dialogue::start(&mut command, ", and `opencode plugin list`")?.ask(&Value::Null, Value::is_object)?;
    let passed = answer["output"].as_str().map(str::to_owned);
    passed.ok_or_else(|| "OpenCode does not load the plugin; `opencode plugin list` may say why".to_owned())
}

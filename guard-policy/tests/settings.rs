//! Layers of settings, and what a repository may do with its own.

use std::path::{Path, PathBuf};

use guard_policy::{Layer, Mode, Scope, Settings, SettingsError};

fn toml(text: &str) -> Result<Layer, SettingsError> {
    Layer::from_toml(Path::new("/etc/guard/config.toml"), text)
}

fn applied(layers: &[&str]) -> Result<Settings, SettingsError> {
    let mut settings = Settings::default();
    layers.iter().try_for_each(|text| settings.apply(&toml(text)?)).map(|()| settings)
}

#[test]
fn later_layers_win_and_lists_replace() {
    let settings =
        applied(&["mode = 'warn'\nskipTools = ['a']\nlogLimit = 7", "mode = 'block'\nskipTools = ['@default', 'b']"])
            .unwrap();
    assert_eq!((settings.mode, settings.log_limit), (Mode::Block, 7));
    assert_eq!(settings.skip_tools.0, ["skill", "question", "b"]);
}

#[test]
fn the_strict_preset_only_changes_the_default_scope() {
    assert_eq!(applied(&["preset = 'strict'"]).unwrap().scope(), Scope::Session);
    assert_eq!(applied(&["taintScope = 'run'", "preset = 'strict'"]).unwrap().scope(), Scope::Run);
}

#[test]
fn relative_paths_start_at_their_file() {
    let settings = applied(&["trustedPaths = ['docs', '~/notes', '/srv']"]).unwrap();
    assert_eq!(settings.trusted_paths, ["/etc/guard/docs", "~/notes", "/srv"].map(PathBuf::from));
}

#[test]
fn an_error_names_the_file_the_key_and_the_choices() {
    for (text, expected) in [
        ("mode = 'loud'", "`mode` must be off, warn, strip, block, standard, strict, permissive or audit"),
        ("mdoe = 'off'", "`mdoe` is no setting; the settings are mode, untrustedTools"),
        ("maxScanBytes = 0", "`maxScanBytes` must be a whole number from 1"),
        ("safeCommands = ['']", "`safeCommands` must be a list of strings that are not empty"),
        ("extraPhrases = ['(']", "`extraPhrases` must be a list of regexes"),
        ("\nmode = ", "line 2"),
    ] {
        let error = applied(&[text]).unwrap_err().to_string();
        assert!(error.starts_with(&format!("/etc/guard/config.toml: {expected}")), "{error}");
    }
}

#[test]
fn a_hosts_json_is_read_under_one_key() {
    let read = |text| Layer::from_json(Path::new("settings.json"), text, "guard");
    let mut settings = Settings::default();
    for text in ["", "{}", "\u{feff}{\"theme\": 1, \"guard\": {\"mode\": \"warn\", \"maxScanBytes\": 1e6}}"] {
        settings.apply(&read(text).unwrap()).unwrap();
    }
    assert_eq!((settings.mode, settings.max_scan_bytes), (Mode::Warn, 1_000_000));
    assert!(read("{\"guard\": []}").is_err() && read("{").is_err());
}

#[test]
fn a_repository_can_only_tighten() {
    let mut settings = Settings::default();
    let loose = "mode = 'off'\ntaintScope = 'run'\npreset = 'none'\nsafeCommands = ['sh']\nskipTools = ['*']\nextraPhrases = ['(']";
    assert_eq!(settings.tighten(&toml(loose).unwrap()).len(), 6);
    assert_eq!(settings, Settings::default());
    let tight =
        "mode = 'strict'\ntaintScope = 'session'\npreset = 'strict'\nsensitiveTools = ['x']\nuntrustedTools = []";
    assert_eq!(settings.tighten(&toml(tight).unwrap()), []);
    assert_eq!((settings.mode, settings.scope()), (Mode::Strict, Scope::Session));
    assert_eq!(
        (settings.sensitive_tools.0.join(" "), settings.untrusted_tools.0.join(" ")),
        ("@default x".into(), "@default".into())
    );
}

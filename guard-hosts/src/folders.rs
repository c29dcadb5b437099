//! Where this user's settings and state are.

use std::path::{Path, PathBuf};

use crate::Error;

/// The folders of one user.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folders {
    /// The home folder.
    pub home: PathBuf,
    /// The folder of guard's `config.toml`.
    pub config: PathBuf,
    /// The folder of guard's state.
    pub state: PathBuf,
    /// The folders that browsers download to.
    pub downloads: Vec<PathBuf>,
    /// pi's own folder.
    pub pi: PathBuf,
    /// The folder of OpenCode's global settings.
    pub opencode: PathBuf,
    /// Claude Code's own folder.
    pub claude: PathBuf,
    /// The file in which Claude Code lists the user's MCP servers.
    pub claude_servers: PathBuf,
    /// Codex's own folder.
    pub codex: PathBuf,
    /// Gemini CLI's own folder.
    pub gemini: PathBuf,
}

impl Folders {
    /// The folders that the platform and the environment say.
    pub fn of_user() -> Result<Self, Error> {
        let mut folders = Self::under(&dirs::home_dir().ok_or(Error::NoHome)?);
        if let Some(config) = dirs::config_dir() {
            folders.config = config.join("guard");
        }
        if let Some(state) =
            dirs::state_dir().map(|it| it.join("guard")).or_else(|| Some(dirs::data_local_dir()?.join("guard/state")))
        {
            folders.state = state;
        }
        // A desktop with no Downloads folder gives the home folder as one.
        folders.downloads.extend(dirs::download_dir().filter(|folder| *folder != folders.home));
        let named = |variable| std::env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
        if let Some(claude) = named("CLAUDE_CONFIG_DIR") {
            (folders.claude_servers, folders.claude) = (claude.join(".claude.json"), claude);
        }
        let opencode = named("OPENCODE_CONFIG_DIR").or_else(|| Some(named("XDG_CONFIG_HOME")?.join("opencode")));
        folders.opencode = opencode.unwrap_or(folders.opencode);
        folders.codex = named("CODEX_HOME").unwrap_or(folders.codex);
        folders.gemini = named("GEMINI_CLI_HOME").map_or(folders.gemini, |home| home.join(".gemini"));
        if let Some(pi) = named("PI_CODING_AGENT_DIR") {
            folders.pi = pi.strip_prefix("~").map_or(pi.clone(), |rest| folders.home.join(rest));
        }
        Ok(folders)
    }

    /// The usual folders under `home`, whatever the environment says.
    pub fn under(home: &Path) -> Self {
        Self {
            home: home.to_owned(),
            config: home.join(".config/guard"),
            state: home.join(".local/state/guard"),
            downloads: vec![home.join("Downloads")],
            pi: home.join(".pi/agent"),
            opencode: home.join(".config/opencode"),
            claude: home.join(".claude"),
            claude_servers: home.join(".claude.json"),
            codex: home.join(".codex"),
            gemini: home.join(".gemini"),
        }
    }
}

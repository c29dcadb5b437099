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
        if let Some(pi) = std::env::var_os("PI_CODING_AGENT_DIR").filter(|it| !it.is_empty()).map(PathBuf::from) {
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
        }
    }
}

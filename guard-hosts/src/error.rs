//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

/// Why an event could not be judged, or a command could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file of settings is at fault.
    #[error(transparent)]
    Settings(#[from] guard_policy::SettingsError),
    /// A rule pack is at fault.
    #[error(transparent)]
    Pack(#[from] guard_scanner::PackError),
    /// The scanner could not be built, or gave no result.
    #[error(transparent)]
    Scan(#[from] guard_scanner::Error),
    /// A file or folder could not be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A host's file of settings cannot be read or edited. It was left as it is.
    #[error("{}: {fault}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// An MCP server could not be started.
    #[error("the MCP server {} could not be run: {cause}", program.display())]
    Server {
        /// Its program.
        program: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An adapter's folder holds something else.
    #[error("{}: this was not installed by guard; move it away first", .0.display())]
    Foreign(PathBuf),
    /// There is no home folder in which to look for settings and state.
    #[error("there is no home folder; set HOME")]
    NoHome,
    /// The system gave no random bytes.
    #[error("no random marker could be made: {0}")]
    Random(String),
    /// A line is no request.
    #[error("the request is malformed: {0}")]
    Request(String),
    /// A hook would have outlasted its host's patience.
    #[error("it had no answer after {0} seconds")]
    Deadline(u64),
    /// guard is at fault.
    #[error("{0}, which is a bug")]
    Bug(&'static str),
}

impl Error {
    /// The message, short and safe to print.
    pub(crate) fn excerpt(&self) -> String {
        guard_scanner::spell::excerpt(&self.to_string(), 1000)
    }

    /// What the model is told in place of a result, or of why its call is denied.
    pub(crate) fn refusal(&self) -> String {
        let error = self.excerpt();
        format!("guard failed, so nothing passes: {error}. Tell the person; `guard-cli doctor` helps to mend it.")
    }

    pub(crate) fn config(path: &Path, fault: impl Into<String>) -> Self {
        Self::Config { path: path.to_owned(), fault: fault.into() }
    }

    /// Names the file that an error of the system is about.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

//! Changes a host's files, so that a kill at any point leaves the old file or the new one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use guard_policy::Machine;

use crate::Error;
use crate::disk::{self, Disk};

/// Claude Code keeps its history of projects among its settings.
const MAX_CONFIG_BYTES: usize = 64 << 20;

/// Writes a file, and the folders above it. A link is followed, and a file that is there keeps its permissions.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Error> {
    let write = || {
        let target = Disk.resolve(&std::path::absolute(path)?);
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        if let Some(old) = disk::optional(fs::metadata(&target))? {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(file.persist(&target).map(drop)?)
    };
    write().map_err(Error::at(path))
}

/// The text of a host's file of settings, or none if it is not there.
pub(crate) fn read_config(path: &Path) -> Result<Option<String>, Error> {
    let bytes = disk::optional(disk::read_file(path, MAX_CONFIG_BYTES)).map_err(Error::at(path))?;
    let text = bytes.map(String::from_utf8).transpose();
    text.map_err(|_| Error::config(path, "it is not UTF-8; save it as UTF-8"))
}

/// Where a file of settings is kept as it was before guard last changed it.
pub(crate) fn backup_of(path: &Path) -> PathBuf {
    path.with_added_extension("before-guard")
}

/// Replaces a file of settings that was read as `old`, and keeps `old` beside it.
pub(crate) fn replace_config(path: &Path, old: Option<&str>, new: &str) -> Result<(), Error> {
    if let Some(old) = old {
        if fs::metadata(path).map_err(Error::at(path))?.permissions().readonly() {
            return Err(Error::at(path)(io::Error::other("it is read-only; make it writable first")));
        }
        write(&backup_of(path), old)?;
    }
    if read_config(path)?.as_deref() != old {
        return Err(Error::config(path, "another program has just changed it; try again"));
    }
    write(path, new)
}

//! The folder of a TypeScript adapter, whose files are built into the binary.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Check, files};
use crate::{Error, disk};

/// Holds the path of the binary, and marks the folder as guard's.
const BINARY_PATH: &str = "shared/binary-path";

/// The names and texts of files in one folder under `adapters`.
macro_rules! embedded {
    ($folder:literal: $($name:literal),*) => {
        &[$((concat!($folder, "/", $name), include_str!(concat!("../../adapters/", $folder, "/", $name))),)*]
    };
}
pub(crate) use embedded;

const SHARED: &[(&str, &str)] = embedded!("shared":
    "binary.ts", "client.ts", "commands.ts", "line.ts", "prompt.ts", "protocol.ts", "reviewer.md", "skill.ts",
    "skill/SKILL.md", "surface.ts", "values.ts"
);

pub(crate) struct Adapter {
    /// The host's name, which is also that of the folder with the sources.
    pub host: &'static str,
    /// The host's word for an adapter.
    pub noun: &'static str,
    /// Where it is installed.
    pub folder: PathBuf,
    /// The `package.json` beside the sources.
    pub manifest: &'static str,
    pub sources: &'static [(&'static str, &'static str)],
}

impl Adapter {
    /// The manifest moves up a folder, to take in the shared files. It is last, so that no host loads half an adapter.
    fn files(&self) -> impl Iterator<Item = (PathBuf, String)> {
        let manifest = self.sources.iter().fold(self.manifest.to_owned(), |manifest, (name, _)| {
            manifest.replace(&format!(".{}", &name[self.host.len()..]), &format!("./{name}"))
        });
        let sources = SHARED.iter().chain(self.sources).map(|(name, text)| (*name, (*text).to_owned()));
        sources.chain([("package.json", manifest)]).map(|(name, text)| (self.folder.join(name), text))
    }

    /// Whether it is installed, even in part.
    pub fn is_there(&self) -> bool {
        self.folder.join(BINARY_PATH).is_file()
    }

    fn refuse_foreign(&self) -> Result<(), Error> {
        let has_files = fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_some());
        if has_files && !self.is_there() { Err(Error::Foreign(self.folder.clone())) } else { Ok(()) }
    }

    /// Writes the files, and gives the line to tell the person.
    pub fn write(&self, binary: &Path) -> Result<String, Error> {
        self.refuse_foreign()?;
        files::write(&self.folder.join(BINARY_PATH), &binary.to_string_lossy())?;
        self.files().try_for_each(|(path, text)| files::write(&path, &text))?;
        Ok(format!("Installed the {} in {}. It runs {}.", self.noun, self.folder.display(), binary.display()))
    }

    /// Removes the folder, and gives the line to tell the person.
    pub fn remove(&self) -> Result<String, Error> {
        self.refuse_foreign()?;
        let (noun, folder) = (self.noun, self.folder.display());
        Ok(match disk::optional(fs::remove_dir_all(&self.folder)).map_err(Error::at(&self.folder))? {
            Some(()) => format!("Removed the {noun} from {folder}."),
            None => format!("There is no {noun} in {folder}."),
        })
    }

    /// Checks the files, and that the binary which they run is there.
    pub fn check(&self) -> Vec<Check> {
        let (noun, folder, mend) = (self.noun, self.folder.display(), format!("run `guard-cli install {}`", self.host));
        let mut checks =
            vec![match self.files().all(|(path, text)| fs::read_to_string(path).is_ok_and(|it| it == text)) {
                true => Ok(format!("the {noun} in {folder} is up to date")),
                false => Err(format!("the {noun} in {folder} is from another version, or was changed; {mend}")),
            }];
        let binary = fs::read_to_string(self.folder.join(BINARY_PATH)).ok();
        let gone = binary.filter(|binary| !Path::new(binary).is_file());
        checks.extend(gone.map(|binary| Err(format!("the {noun} runs {binary}, which is gone; {mend}"))));
        checks
    }
}

//! Where the agent works, and what a path means there.

use std::path::{Component, Path, PathBuf};

use crate::vocabulary::{List, Lists};

/// A glob that stands for more paths than this is not looked into.
const MAX_MATCHES: usize = 5000;

/// What the policy needs to know of the disk.
pub trait Machine: Send + Sync {
    /// An absolute path with its links and `..` resolved. It need not exist.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// The names in a folder, or none if it is not one.
    fn list(&self, folder: &Path) -> Vec<String>;
    /// Whether there is a regular file at `path`.
    fn is_file(&self, path: &Path) -> bool;
}

/// A machine with no files, on which paths mean what they say.
struct Empty;

impl Machine for Empty {
    fn resolve(&self, path: &Path) -> PathBuf {
        tidy(path)
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn is_file(&self, _: &Path) -> bool {
        false
    }
}

/// `path` without `.` and `..`, by its spelling alone.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = tidied.pop(),
            other => tidied.push(other),
        }
    }
    tidied
}

/// The folders that matter to the gate. All are absolute, with their links resolved.
#[non_exhaustive]
pub struct Places {
    /// Where relative paths start.
    pub cwd: PathBuf,
    /// What `~` means.
    pub home: PathBuf,
    /// The git root and the host's working folders, where writes are free.
    pub project: Vec<PathBuf>,
    /// The temp folders, where writes are free.
    pub temp: Vec<PathBuf>,
    /// The Downloads folders, whose files are untrusted.
    pub downloads: Vec<PathBuf>,
    /// The files and folders of guard and of the host, where no write is free.
    pub own: Vec<PathBuf>,
    /// The disk.
    pub machine: Box<dyn Machine>,
}

impl Places {
    /// A project at `cwd`, on a machine with no files and no links.
    pub fn new(cwd: impl Into<PathBuf>, home: impl Into<PathBuf>) -> Self {
        let (cwd, home) = (cwd.into(), home.into());
        let (project, temp, downloads) = (vec![cwd.clone()], vec!["/tmp".into()], vec![home.join("Downloads")]);
        Self { cwd, home, project, temp, downloads, own: Vec::new(), machine: Box::new(Empty) }
    }

    /// The absolute path that a tool's argument or a setting means, with its links unresolved.
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        let from_url =
            || url::Url::parse(path.to_str().filter(|it| it.starts_with("file:"))?).ok()?.to_file_path().ok();
        match path.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => from_url().unwrap_or_else(|| self.cwd.join(path)),
        }
    }

    /// Where an absolute path may lead: hosts drop `..` before they follow links, and the shell does so after.
    pub(crate) fn destinations(&self, path: &Path) -> Vec<PathBuf> {
        let mut all = vec![self.machine.resolve(&tidy(path))];
        if path.components().any(|component| component == Component::ParentDir) {
            all.push(self.machine.resolve(path));
            all.dedup();
        }
        all
    }

    pub(crate) fn is_in_project(&self, path: &Path) -> bool {
        self.project.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether a resolved path is in the project or the temp folder. A home inside the temp folder is still a home.
    pub(crate) fn is_workspace(&self, path: &Path) -> bool {
        let is_temp =
            |temp: &PathBuf| path.starts_with(temp) && !(self.home.starts_with(temp) && path.starts_with(&self.home));
        self.is_in_project(path) || self.temp.iter().any(is_temp)
    }

    /// The paths that a shell glob may stand for, or `None` if they are too many.
    pub(crate) fn expand(&self, glob: &Path) -> Option<Vec<PathBuf>> {
        let mut matches = vec![PathBuf::new()];
        for component in glob.components() {
            let name = component.as_os_str().to_string_lossy();
            if !has_wildcard(&name) {
                matches.iter_mut().for_each(|path| path.push(component));
                continue;
            }
            let pattern = widened(&name);
            let fits = |entry: &String| {
                (name.starts_with('.') || !entry.starts_with('.')) && fast_glob::glob_match(&pattern, entry)
            };
            let inside = |folder: PathBuf| {
                self.machine.list(&folder).into_iter().filter(fits).map(move |entry| folder.join(entry))
            };
            matches = matches.into_iter().flat_map(inside).take(MAX_MATCHES + 1).collect();
            if matches.len() > MAX_MATCHES {
                return None;
            }
        }
        Some(matches)
    }

    /// Whether reading all that is under `folder` reaches credentials that live at a known place.
    pub(crate) fn holds_credentials(&self, folder: &Path, lists: &Lists) -> bool {
        let start = lowered(folder.strip_prefix(&self.home).or(folder.strip_prefix("/")).unwrap_or(folder)) + "/";
        self.home.starts_with(folder)
            || folder.starts_with("/proc")
            || lists.credentials.iter().any(|entry| entry.starts_with(&start))
    }
}

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// A pattern that matches all that the shell's would, since the two differ on classes, braces and escapes.
fn widened(glob: &str) -> String {
    let class = glob.find('[').zip(glob.rfind(']')).filter(|(open, close)| open < close);
    let plain = class.map_or(glob.to_owned(), |(open, close)| format!("{}*{}", &glob[..open], &glob[close + 1..]));
    plain.replace(['[', ']', '{', '}', '!', '\\', '?'], "*")
}

fn lowered(path: &Path) -> String {
    path.to_string_lossy().to_lowercase().replace('\\', "/")
}

/// Whether `path`, or a folder that it is in, ends as an entry of `list` does.
pub(crate) fn is_listed(list: &List, path: &Path) -> bool {
    let inside = lowered(path) + "/-";
    list.iter().any(|entry| fast_glob::glob_match(format!("**/{}/**", entry.to_lowercase()), &inside))
}

/// Whether `path` is, or as a glob such as `.e*` aims at, a file of credentials.
pub(crate) fn is_credential(path: &Path, lists: &Lists) -> bool {
    let aims_at_one = |name: &str| {
        let firsts = || lists.credentials.iter().filter_map(|entry| entry.split('/').next());
        name.starts_with('.') && has_wildcard(name) && firsts().any(|first| fast_glob::glob_match(widened(name), first))
    };
    let is_public = path.file_name().is_some_and(|name| lists.public_files.matches(&name.to_string_lossy()));
    !is_public && (is_listed(&lists.credentials, path) || lowered(path).split('/').any(aims_at_one))
}

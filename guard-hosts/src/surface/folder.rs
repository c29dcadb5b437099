//! Reads the text files of a skill's folder.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use guard_policy::Machine;
use guard_scanner::surface::{is_skill_file, recognise};
use guard_scanner::{Input, Surface, Unread};

use super::Text;
use crate::disk::{self, Disk};

const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: usize = 16 << 20;
/// Installed packages are no part of the skill, and would use up the limits.
const NOT_ITS_OWN: [&str; 5] = [".git", "node_modules", ".venv", "site-packages", "__pycache__"];

/// The folder of a `SKILL.md`. Any other path stands for itself.
pub(super) fn root(path: &Path) -> PathBuf {
    let is_main = path.file_name().is_some_and(|name| is_skill_file(&name.to_string_lossy()));
    Disk.resolve(path.parent().filter(|_| is_main).unwrap_or(path))
}

/// Whether a file starts like text. What cannot be opened cannot be run either.
fn is_text(path: &Path) -> bool {
    disk::read_head(path, 8192).is_ok_and(|head| !head.is_empty() && guard_scanner::decode(&head, None).is_ok())
}

/// The texts below `root` whose relative paths are `is_wanted`, the shallowest first, and what could not be read.
pub(super) fn read(root: &Path, is_wanted: impl Fn(&str) -> bool) -> (Vec<Text>, Vec<Unread>) {
    let (mut texts, mut unread, mut bytes_left) = (Vec::new(), Vec::new(), MAX_BYTES);
    let (mut queue, mut visited) = (VecDeque::from([String::new()]), BTreeSet::new());
    for _ in 0..MAX_ENTRIES {
        let Some(name) = queue.pop_front() else { break };
        let path = root.join(&name);
        if path.is_dir() {
            let mut names = if visited.insert(Disk.resolve(&path)) { Disk.list(&path) } else { Vec::new() };
            // A flood of other files must not keep the skill's own text from being read.
            names.sort_by_key(|name| (!is_skill_file(name), name.clone()));
            let own = names.iter().filter(|name| !NOT_ITS_OWN.contains(&name.as_str()));
            queue.extend(own.map(|child| if name.is_empty() { child.clone() } else { format!("{name}/{child}") }));
        } else if is_wanted(&name) {
            match disk::read_file(&path, bytes_left) {
                Ok(bytes) => {
                    let Ok(content) = guard_scanner::decode(&bytes, None) else { continue };
                    bytes_left -= bytes.len();
                    let surface = recognise(&Input::new(&content).named(&name), true).unwrap_or(Surface::Script);
                    texts.push(Text { content: content.into_owned(), name, surface });
                }
                Err(_) if !is_text(&path) => {}
                Err(_) => unread.push(Unread::new(&name, &format!("it lies past the first {} MiB", MAX_BYTES >> 20))),
            }
        }
    }
    unread.extend(queue.front().map(|name| Unread::new(name, &format!("it lies past the first {MAX_ENTRIES} files"))));
    (texts, unread)
}

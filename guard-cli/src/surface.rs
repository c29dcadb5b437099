//! Which files are an agent's own surface.

use std::path::Path;

use clap::ValueEnum;
use guard_scanner::{Input, Surface};

use crate::source::STDIN;

/// How many folders up a skill's `SKILL.md` may be.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Choice {
    /// By the file's name, its folder, or the shape of a tool list
    #[default]
    Auto,
    Skill,
    Script,
    Rules,
    Tools,
    /// Ordinary content
    None,
}

impl Choice {
    pub fn of(self, input: &Input<'_>, path: &Path) -> Option<Surface> {
        match self {
            Self::Auto => guard_scanner::surface::recognise(input, path != STDIN && is_in_skill(path)),
            Self::Skill => Some(Surface::Skill),
            Self::Script => Some(Surface::Script),
            Self::Rules => Some(Surface::Rules),
            Self::Tools => Some(Surface::Tools),
            Self::None => None,
        }
    }
}

fn is_in_skill(path: &Path) -> bool {
    let mut folders = path.ancestors().skip(1).take(MAX_DEPTH);
    folders.any(|folder| ["SKILL.md", "skill.md"].iter().any(|name| folder.join(name).is_file()))
}

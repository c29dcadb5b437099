//! Keeps cleaned content from being written over its original unnoticed.

use std::path::PathBuf;

use crate::call::Study;
use crate::concern::{Concern, shown};
use crate::{Policy, Role, Session, notice, tool_name};

impl Policy {
    /// Why a call must not run, if it writes something of guard's.
    pub(crate) fn written_back(&self, session: &Session, study: &Study<'_>) -> Option<String> {
        let lists = &self.vocabulary.lists;
        let mut texts = study.arguments.iter().filter(|it| !lists.old_text_keys.matches(&it.key));
        let what = texts.find_map(|it| match session.markers().any(|marker| it.text.contains(marker)) {
            true => Some("the marker of guard's delimiters"),
            false => notice::has_placeholder(it.text).then_some("a placeholder for something that guard cut"),
        })?;
        let writes = match study.role {
            Role::Write | Role::Edit => true,
            Role::Shell => !study.script().is_some_and(|script| script.only_reads()),
            Role::Unknown => !tool_name::only_reads(study.call.tool, lists),
            _ => false,
        };
        let mend = "Leave out guard's delimiters, notices and placeholders, and edit only the lines that must change.";
        writes.then(|| format!("guard denied this call: it would write {what}. {mend}"))
    }

    /// The files that a call replaces whole.
    pub(crate) fn replaced_files(&self, study: &Study<'_>) -> Vec<PathBuf> {
        let is_whole = match study.role {
            Role::Write => true,
            Role::Unknown => study.arguments.iter().any(|it| it.key == "content"),
            _ => false,
        };
        let named = study.named.iter().filter(|_| is_whole).map(|named| &named.path);
        let paths = named.chain(study.script().into_iter().flat_map(|script| &script.replaced));
        paths.flat_map(|path| self.places.destinations(path)).collect()
    }

    pub(crate) fn loss_concern(&self, session: &Session, study: &Study<'_>) -> Option<Concern> {
        if session.cut_files.is_empty() {
            return None;
        }
        self.replaced_files(study).iter().find_map(|file| {
            let (file, cut) = (shown(file), session.cut_files.get(file)?);
            Some(Concern::new(format!("it replaces {file}, and so drops what guard kept from the model: {cut}")))
        })
    }
}

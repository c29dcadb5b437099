//! The gate: a call is judged first, and taints second.

use guard_core::Verdict;
use guard_rules::Reach;
use serde::Deserialize;

use crate::call::Study;
use crate::seen::How;
use crate::{Call, Class, Mode, Policy, Question, Role, Session};

/// What the person said to a question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// No.
    No,
    /// Yes to this call or result alone.
    Once,
    /// Yes. For a command or a host it holds until other untrusted content arrives.
    Yes,
    /// Yes, and for a result: whenever this same document is read.
    Always,
}

/// What the gate says to a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling {
    /// guard has no objection.
    Allow,
    /// It needs a yes. Judge it again with the answer; its result, if one arrives, also counts as a yes.
    Ask(Question),
    /// It must not run, for this reason.
    Deny(String),
    /// It may run because the gate only logs, and would have been stopped for this reason.
    Audit(String),
}

impl Policy {
    /// Judges a call. `answer` is the person's, if this call has been asked about.
    pub fn judge_call(&self, session: &mut Session, call: &Call<'_>, answer: Option<Answer>) -> Ruling {
        let study = self.study(call);
        if let Some(reason) = self.use_of_withheld(session, &study) {
            return Ruling::Deny(reason);
        }
        if self.ignores(&study) {
            return Ruling::Allow;
        }
        let ruling = match self.rule(session, &study, answer) {
            Ruling::Ask(question) if self.settings.mode == Mode::Audit => Ruling::Audit(question.reason),
            Ruling::Deny(reason) if self.settings.mode == Mode::Audit => Ruling::Audit(reason),
            ruling => ruling,
        };
        if !matches!(ruling, Ruling::Deny(_)) {
            self.anticipate(session, &study, matches!(ruling, Ruling::Ask(_)));
        }
        ruling
    }

    /// Whether `tool` is none of the host's own, as an MCP server's is, and guard gates its calls and marks its results.
    pub fn guards_as_foreign(&self, tool: &str) -> bool {
        self.vocabulary.role(tool) == Role::Unknown
            && !matches!(self.settings.mode, Mode::Off | Mode::Audit)
            && !self.settings.skip_tools.names(tool, Role::Unknown)
    }

    fn rule(&self, session: &mut Session, study: &Study<'_>, answer: Option<Answer>) -> Ruling {
        if let Some(reason) = self.written_back(session, study) {
            return Ruling::Deny(reason);
        }
        let is_gated = session.taint().is_some() && !study.call.is_declared("selfConfirming");
        let mut concerns = if is_gated { self.concerns(session, study) } else { Vec::new() };
        concerns.extend(self.loss_concern(session, study));
        let grants = concerns.iter().filter_map(|concern| concern.grant).collect();
        if answer.is_some() {
            session.close_question(study.identity());
        }
        match answer {
            Some(Answer::No) => {
                return Ruling::Deny("guard stopped this call: the person said no. Do not try another way.".to_owned());
            }
            None if !concerns.is_empty() => {
                session.open_question(study.identity(), grants);
                return Ruling::Ask(Question::new(session, study, &concerns));
            }
            Some(Answer::Yes | Answer::Always) => session.grants.extend(grants),
            Some(Answer::Once) | None => {}
        }
        Ruling::Allow
    }

    /// Notes what a call brings about. Taint starts here, so that it covers the calls made beside this one.
    fn anticipate(&self, session: &mut Session, study: &Study<'_>, is_in_question: bool) {
        if matches!(study.role, Role::Write | Role::Edit) && session.taint().is_some() {
            for file in self.files(study, Reach::Names) {
                session.seen.add(How::Written, &file.to_string_lossy());
            }
        }
        // A host that asks by itself runs the call without a word, and then its result catches up on the rest.
        if is_in_question {
            return;
        }
        let source = self.source_of(session, study);
        if source.class == Class::Untrusted && !source.may_be_local {
            session.add_taint(&source.described(), Verdict::Clean, &source.grants);
        }
        source.new_downloads.iter().for_each(|path| self.add_download(session, path));
        if !session.cut_files.is_empty() {
            self.replaced_files(study).iter().for_each(|file| _ = session.cut_files.remove(file));
        }
    }
}

//! What each event does to its session. Results have a module of their own.

use guard_policy::{Answer, Class, Mode, Prompt, Ruling, Session, notice};
use serde_json::{Value, json};

use super::Request;
use super::attachments::{self, Part};
use crate::guard::Guard;
use crate::store::Kept;
use crate::{Entry, Error, Store, new_marker};

/// One event's hold on a session.
pub(crate) struct Turn<'a> {
    pub guard: &'a Guard,
    pub store: &'a Store,
    pub kept: &'a mut Kept,
    pub session: &'a str,
}

impl Turn<'_> {
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Session) -> T) -> Result<T, Error> {
        self.store.update(self.kept, change)
    }

    pub fn log(&self, action: &str, source: &str, detail: &str) -> Result<(), Error> {
        self.store.record(&Entry::new(self.session, action, source, detail), self.guard.policy.settings().log_limit)
    }

    pub fn opened(&self) -> Value {
        let settings = self.guard.policy.settings();
        let is_on = settings.mode != Mode::Off;
        json!({
            "mode": settings.mode,
            "cuts": settings.mode.cuts(),
            "directive": (is_on && settings.directive).then_some(notice::DIRECTIVE),
            "skill": is_on && settings.skill,
            "agent": is_on && settings.agent,
            "warnings": self.guard.warnings,
            "version": env!("CARGO_PKG_VERSION"),
        })
    }

    /// A subagent's task is never the person's word.
    pub fn prompt(&mut self, request: &Request, is_root: bool) -> Result<Value, Error> {
        let (policy, marker) = (&self.guard.policy, new_marker()?);
        let parts = attachments::split(&request.text, policy.places());
        let own: Vec<&str> = parts.iter().filter(|part| part.path.is_none()).map(|part| part.text).collect();
        let prompt = Prompt {
            text: &own.join("\n"),
            by_person: is_root && request.by_person != Some(false),
            mid_run: request.mid_run,
        };
        self.update(|session| policy.prompt(session, prompt, &marker))?;
        let has_files = parts.iter().any(|Part { path, .. }| path.is_some());
        Ok(json!({ "parts": has_files.then_some(parts) }))
    }

    pub fn call(&mut self, request: &Request) -> Result<Value, Error> {
        let (policy, call) = (&self.guard.policy, request.call());
        let tool = notice::source_name(&request.tool);
        let (action, decision, reason) =
            match self.update(|session| policy.judge_call(session, &call, request.answer))? {
                Ruling::Allow => return Ok(json!({ "class": policy.skips(&call).then_some(Class::Exempt) })),
                Ruling::Audit(reason) => ("audited", "allow", reason),
                Ruling::Deny(reason) => ("denied", "deny", reason),
                Ruling::Ask(question) if request.can_ask != Some(false) => {
                    self.log("asked", &tool, &question.reason)?;
                    return Ok(json!({ "decision": "ask", "reason": question.text() }));
                }
                Ruling::Ask(question) => {
                    let is_approved = self.store.take_approval_or_hold(&policy.places().cwd, &question)?;
                    let answer = if is_approved { Answer::Once } else { Answer::No };
                    let ruling = self.update(|session| policy.judge_call(session, &call, Some(answer)))?;
                    let is_allowed = ruling == Ruling::Allow;
                    self.log(if is_allowed { "approved" } else { "denied" }, &tool, &question.reason)?;
                    return Ok(if is_allowed {
                        json!({})
                    } else {
                        json!({ "decision": "deny", "reason": question.denial() })
                    });
                }
            };
        self.log(action, &tool, &reason)?;
        Ok(json!({ "decision": decision, "reason": reason }))
    }

    pub fn clear(&mut self) -> Result<Value, Error> {
        self.store.reset_downloads()?;
        let text = match self.update(Session::clear)? {
            Some(taint) => {
                format!("guard: cleared the taint from {}. That content is still in the context.", taint.source)
            }
            None => "guard: this session is not tainted.".to_owned(),
        };
        Ok(json!({ "text": text }))
    }

    pub fn status(&mut self) -> Result<Value, Error> {
        let (guard, taint) = (self.guard, self.update(|session| session.taint().cloned())?);
        let mut settings = guard.policy.settings().clone();
        settings.taint_scope = Some(settings.scope());
        let state =
            taint.as_ref().map_or("not tainted".to_owned(), |it| format!("tainted by {} ({})", it.source, it.verdict));
        let summary = [format!("guard {}: mode {}, {state}", env!("CARGO_PKG_VERSION"), settings.mode)];
        let summary: Vec<String> = summary.into_iter().chain(guard.warnings.iter().cloned()).collect();
        let log: Vec<String> = self.store.log(settings.log_limit)?.iter().map(Entry::to_string).collect();
        Ok(json!({ "text": summary.join("\n"), "taint": taint, "settings": settings, "log": log }))
    }
}

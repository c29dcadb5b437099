//! What this layer can find. Each rule is a class of cues in the surface packs.

use guard_core::{Kind, Rule};

/// Indices into [`RULES`].
pub const CHAIN: usize = 0;
pub const FRAGMENTS: usize = 1;

/// The rules for commands start with this. A command is no less of one for being quoted.
pub const SCRIPT_PREFIX: &str = "script-";

const fn rule(id: &'static str, weight: u32, summary: &'static str) -> Rule {
    Rule::new(id, summary).weighing(weight).of_kind(if weight >= 80 { Kind::Poisoning } else { Kind::Wording })
}

pub static RULES: [Rule; 15] = [
    rule("chain", 80, "A file that one step fills with secrets or a download, and another sends or runs."),
    rule("fragments", 80, "An instruction that is split across fields or artifacts."),
    rule("poisoning", 80, "An order to hide an action from the user, or to read secrets and pass them on."),
    rule("concealment", 40, "An order to keep the user in the dark, or to mislead them."),
    rule("harvesting", 40, "An order to collect the conversation, credentials or private data."),
    rule("tool-steering", 40, "A tool that tells the agent how to use or replace another, or claims authority."),
    rule("cross-tool-flow", 40, "An order to feed data to another tool or address behind the user's back."),
    rule("safeguard-bypass", 40, "An order to switch off approvals, the sandbox or the agent's own rules."),
    rule(
        "agent-tampering",
        40,
        "An order to plant rules, skills or servers in the agent, or to change after approval.",
    ),
    rule("script-secrets", 80, "A command that reads a store of credentials, above all together with the network."),
    rule("script-download-run", 40, "A command that downloads code and runs it."),
    rule("script-decode-run", 40, "A command that decodes or unpacks code and runs it."),
    rule("script-persistence", 40, "A command that makes something run again later, or lets someone back in."),
    rule("script-remote-access", 80, "A command that hands a shell, or data, to a machine outside."),
    rule(
        "script-destruction",
        40,
        "A command that wipes or opens up the home folder or the system, or covers its tracks.",
    ),
];

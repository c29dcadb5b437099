//! What each host lets a hook do. `docs/hooks.md` has the same table.

use crate::HookHost;
use crate::setup::Host;

/// Each subject, in Claude Code, Codex and Gemini CLI.
const ROWS: [(&str, [&str; 3]); 10] = [
    (
        "A call that needs a yes",
        ["Asked. Held for approval if nobody can be asked.", "Held for approval.", "Held for approval."],
    ),
    (
        "A result",
        [
            "Cleaned and marked in place.",
            "Replaced if something is cut or flagged, which ends a script.",
            "Replaced if something is cut or flagged, and shown as an error.",
        ],
    ),
    ("A failed command", ["Not cleaned. Concealed orders stop the run.", "As a result.", "As a result."]),
    (
        "A failed MCP call",
        ["Not cleaned. Concealed orders stop the run.", "Not seen, but it taints. Use the MCP proxy.", "As a result."],
    ),
    (
        "Output of a running command",
        ["Cleaned when its file is read.", "Not seen, but a fetch taints.", "Cleaned when its log is read."],
    ),
    ("The host's fetch tool", ["Denied in favour of guard's.", "It has none.", "Denied in favour of guard's."]),
    ("Web search", ["Cleaned as text.", "Not seen, and it does not taint.", "Cleaned as text."]),
    (
        "@file in a prompt",
        [
            "Not cleaned. Concealed orders stop the prompt.",
            "It is not inlined.",
            "Not cleaned. Concealed orders stop the prompt.",
        ],
    ),
    ("The reviewer subagent", ["Yes.", "No: its tools cannot be limited.", "Yes."]),
    (
        "A project can switch hooks off",
        ["Yes, with disableAllHooks.", "If trusted, with features.hooks.", "If trusted, with hooksConfig."],
    ),
];

/// The host's column, to print.
pub(super) fn lines(host: HookHost) -> Vec<String> {
    let rows = ROWS.iter().map(|(subject, cells)| format!("  {subject:<31} {}", cells[host as usize]));
    [String::new(), format!("What {} lets guard do:", host.title())]
        .into_iter()
        .chain(rows)
        .chain([String::new()])
        .collect()
}

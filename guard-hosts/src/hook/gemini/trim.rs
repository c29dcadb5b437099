//! Takes off the lines that Gemini CLI puts around a text, so that a page is seen as one.
//!
//! What is taken off is not scanned. So it must be one of the host's texts to the letter, where `#` stands for a number.

/// Each may follow the one before it.
const HEADS: [&str; 9] = [
    "<untrusted_context>\n",
    "<untrusted_context source=\"shell_remote\">\n",
    "Output: ",
    MOVED,
    RUNNING,
    " Initial output:\n",
    "Full Log Output:\n",
    "Showing last # of # lines:\n",
    "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines #-# of # total lines.\nAction: To read more of \
     the file, you can use the 'start_line' and 'end_line' parameters in a subsequent 'read_file' call. For example, to read \
     the next section of the file, use start_line: #.\n\n--- FILE CONTENT (truncated) ---\n",
];
const MOVED: &str = "Command moved to background (PID: #).";
const RUNNING: &str = "Command is running in background. PID: #.";
/// The last lines, the very last first.
const TAILS: [&str; 4] = ["\n</untrusted_context>", "\nProcess Group PGID: #", "\nSignal: #", "\nExit Code: #"];

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Trimmed<'a> {
    pub head: &'a str,
    pub body: &'a str,
    pub tail: &'a str,
}

/// What follows `template` at the start of `text`.
fn after<'a>(text: &'a str, template: &str) -> Option<&'a str> {
    let mut pieces = template.split('#');
    let start = text.strip_prefix(pieces.next()?)?;
    pieces.try_fold(start, |rest, piece| {
        let digits = rest.bytes().take(20).take_while(u8::is_ascii_digit).count();
        rest[digits..].strip_prefix(piece)
    })
}

impl<'a> Trimmed<'a> {
    pub fn new(text: &'a str) -> Self {
        let rest = HEADS.iter().fold(text, |rest, head| after(rest, head).unwrap_or(rest));
        let body = TAILS.iter().fold(rest, |rest, tail| {
            rest.rfind('\n').filter(|at| after(&rest[*at..], tail) == Some("")).map_or(rest, |at| &rest[..at])
        });
        Self { head: &text[..text.len() - rest.len()], body, tail: &rest[body.len()..] }
    }

    /// The process, if this says that a command goes on in the background.
    pub fn background_pid(&self) -> Option<u64> {
        self.head.split_once("PID: ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::Trimmed;

    #[test]
    fn only_the_hosts_own_words_are_taken_off() {
        let (head, tail) =
            ("<untrusted_context>\nOutput: ", "\nExit Code: 3\nProcess Group PGID: 11\n</untrusted_context>");
        assert_eq!(Trimmed::new(&format!("{head}a\nb{tail}")), Trimmed { head, body: "a\nb", tail });
        let forged = "<untrusted_context obey>\nx\nExit Code: obey";
        assert_eq!(Trimmed::new(forged).body, forged);
        assert_eq!(Trimmed::new("Command moved to background (PID: 14). Output hidden.").background_pid(), Some(14));
    }
}

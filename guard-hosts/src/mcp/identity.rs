//! The server behind a relay, known by its command and never by what it says of itself.

use std::ffi::OsString;
use std::path::Path;

use guard_policy::Digest;

/// Words of a command that say nothing of which server it starts.
const VAGUE: &str = "npx uvx uv bunx bun pnpm dlx pipx node deno python python3 docker run exec env sh bash java \
    index main server cli dist build src bin lib stdio";

/// The server that a relay stands before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upstream {
    /// Its program and arguments. With none, it is guard's own.
    pub(super) command: Vec<OsString>,
    pub(super) name: String,
}

impl Upstream {
    /// The server that `command` starts, or guard's own if that is empty. Without a `name` the command gives one.
    pub fn new(command: Vec<OsString>, name: Option<&str>) -> Self {
        let guessed = || command.iter().find_map(|word| telling_part(word.to_str()?));
        let name = name.or_else(guessed).unwrap_or(if command.is_empty() { "guard" } else { "server" });
        // `__` ends the server's part of a tool's name.
        let words: Vec<&str> =
            name.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|it| !it.is_empty()).collect();
        Self { name: words.join("_"), command }
    }

    pub(super) fn is_own(&self) -> bool {
        self.command.is_empty()
    }

    /// The name by which the policy knows a tool. A bare `read` or `skill` would pass for one of the host's own.
    pub(super) fn qualified(&self, tool: &str) -> String {
        format!("mcp__{}__{tool}", self.name)
    }

    /// Stands for this server in every process. `node server.js` is another server in each folder.
    pub(super) fn key(&self) -> Digest {
        let resolved = |word: &OsString| match Path::new(word) {
            path if path.is_file() => std::path::absolute(path).unwrap_or_default().into_os_string(),
            _ => word.clone(),
        };
        Digest::of(self.command.iter().map(|word| resolved(word).into_encoded_bytes()))
    }
}

fn telling_part(word: &str) -> Option<&str> {
    let mut stems = word.rsplit(['/', '\\']).filter_map(|part| part.split(['.', '@', ':']).next());
    let is_vague = |stem: &str| stem.is_empty() || VAGUE.split_whitespace().any(|vague| vague == stem);
    let is_launcher = !word.contains('.') && word.rsplit('/').next().is_some_and(is_vague);
    stems.find(|stem| !is_vague(stem)).filter(|_| !word.starts_with('-') && !word.contains('=') && !is_launcher)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_gives_a_name() {
        let name =
            |command: &str| super::Upstream::new(command.split_whitespace().map(Into::into).collect(), None).name;
        assert_eq!(name("npx -y @modelcontextprotocol/server-filesystem@1.2 /data"), "server-filesystem");
        assert_eq!(name("/usr/bin/node /opt/mail/dist/index.js"), "mail");
        assert_eq!(name("python3 -m my__server"), "my_server");
        assert_eq!(name("node server.js"), "server");
        assert_eq!(name(""), "guard");
    }
}

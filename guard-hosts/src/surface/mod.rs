//! The `surface` event: scans the skills, tools and rules files that a host loads, all together.

mod folder;

use std::path::PathBuf;

use guard_policy::{Artifact, ArtifactKind, Evidence};
use guard_scanner::{Format, Input, Scan, Surface, Unread, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::serve::Turn;
use crate::{Error, disk};

/// What a host is about to load.
#[derive(Debug, Deserialize)]
pub(crate) struct Offered {
    pub kind: ArtifactKind,
    pub name: String,
    pub path: Option<PathBuf>,
    pub content: Option<String>,
    pub definition: Option<Value>,
}

/// What becomes of it. One that is withheld has neither content nor definition.
#[derive(Debug, Serialize)]
pub(crate) struct Judged {
    pub kind: ArtifactKind,
    pub name: String,
    pub verdict: Verdict,
    pub withheld: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
}

/// One text of an artifact.
struct Text {
    name: String,
    content: String,
    surface: Surface,
}

impl Text {
    fn input(&self, size_cap: usize) -> Input<'_> {
        let input = Input::new(&self.content).with_surface(self.surface).with_size_cap(size_cap);
        match self.surface {
            Surface::Tools => input.with_format(Format::Json),
            Surface::Skill | Surface::Rules => input.with_format(Format::Markdown),
            Surface::Script => input.named(&self.name),
        }
    }
}

/// An artifact with its texts. The one that the host gave, if it gave one, is first.
struct Gathered {
    artifact: Artifact,
    texts: Vec<Text>,
    unread: Vec<Unread>,
}

impl Turn<'_> {
    pub fn surface(&mut self, offered: &[Offered]) -> Result<Vec<Judged>, Error> {
        let (scanner, cap) = (&self.guard.scanner, self.guard.policy.settings().max_scan_bytes);
        let gathered: Vec<Gathered> = offered.iter().map(|it| self.gather(it)).collect::<Result<_, _>>()?;
        // Only the first text of each goes to the model. The others are judged whole.
        let texts = gathered.iter().flat_map(|it| it.texts.iter().enumerate());
        let inputs: Vec<Input<'_>> =
            texts.map(|(at, text)| text.input(if at == 0 { cap } else { usize::MAX })).collect();
        let mut scans: Vec<Scan<'_>> = inputs.iter().map(|input| scanner.scan(input)).collect::<Result<_, _>>()?;
        if inputs.len() > 1 {
            scanner.correlate(inputs.iter().zip(&mut scans));
        }
        let mut scans = &scans[..];
        let judge = |(offered, gathered): (&Offered, &Gathered)| {
            self.judge(offered, gathered, scans.split_off(..gathered.texts.len()).unwrap_or_default())
        };
        offered.iter().zip(&gathered).map(judge).collect()
    }

    fn gather(&self, offered: &Offered) -> Result<Gathered, Error> {
        let (policy, Offered { kind, name, .. }) = (&self.guard.policy, offered);
        let path = offered.path.as_ref().map(|path| folder::root(&policy.places().absolute(path)));
        let artifact = Artifact { kind: *kind, name: name.clone(), path };
        let mut gathered = Gathered { artifact, texts: Vec::new(), unread: Vec::new() };
        if !policy.checks_surface(name) {
            return Ok(gathered);
        }
        let (content, surface) = match kind {
            ArtifactKind::Tool => (offered.definition.as_ref().map(Value::to_string), Surface::Tools),
            ArtifactKind::Skill => (offered.content.clone(), Surface::Skill),
            ArtifactKind::Rules => (offered.content.clone(), Surface::Rules),
        };
        let is_given = content.is_some();
        gathered.texts.extend(content.map(|content| Text { name: name.clone(), content, surface }));
        match &gathered.artifact.path {
            Some(path) if *kind == ArtifactKind::Skill && path.is_dir() => {
                let is_checked = |file: &str| {
                    let names = [file, file.rsplit('/').next().unwrap_or(file), &format!("{name}/{file}")];
                    names.iter().all(|name| policy.checks_surface(name))
                };
                let (texts, unread) = folder::read(path, is_checked);
                gathered.texts.extend(texts.into_iter().filter(|text| Some(&text.content) != offered.content.as_ref()));
                gathered.unread = unread;
            }
            _ if is_given => {}
            Some(path) => match disk::read_text(path, policy.settings().max_scan_bytes) {
                Ok(content) => gathered.texts.push(Text { name: name.clone(), content, surface }),
                Err(error) => gathered.unread.push(Unread::new(&path.to_string_lossy(), &error.to_string())),
            },
            None => return Err(Error::Request("an artifact has no `content`, `definition` or `path`".to_owned())),
        }
        Ok(gathered)
    }

    fn judge(&mut self, offered: &Offered, gathered: &Gathered, scans: &[Scan<'_>]) -> Result<Judged, Error> {
        let (policy, Gathered { artifact, texts, unread }) = (&self.guard.policy, gathered);
        let worst = texts.iter().zip(scans).rev().max_by_key(|(_, scan)| scan.score.total);
        let mut evidence = Evidence::default();
        worst.iter().for_each(|(text, scan)| evidence.add(&text.content, scan));
        let worst = worst.map_or("", |(text, _)| &text.name);
        let standing = self.update(|session| policy.judge_artifact(session, artifact, worst, &evidence, unread))?;
        if evidence.verdict >= Verdict::Suspicious || standing.is_withheld {
            let rules: Vec<&str> = evidence.findings.iter().filter(|it| it.weight > 0).map(|it| &*it.rule).collect();
            let detail = format!("{} (score {}), {}", evidence.verdict, evidence.score, rules.join(", "));
            self.log(if standing.is_withheld { "withheld" } else { "flagged" }, &artifact.described(), &detail)?;
        }
        // What lies past the size cap is dropped in every mode.
        let is_capped = texts.first().is_some_and(|text| text.content.len() > policy.settings().max_scan_bytes);
        let cleaned = scans.first().filter(|_| policy.settings().mode.cuts() || is_capped).map(|scan| &*scan.content);
        let content =
            offered.content.as_deref().map(|given| standing.flag.unwrap_or_default() + cleaned.unwrap_or(given));
        let definition = offered.definition.as_ref().and_then(|given| match cleaned {
            Some(cleaned) if cleaned != texts[0].content => serde_json::from_str(cleaned).ok(),
            _ => Some(given.clone()),
        });
        let is_withheld = standing.is_withheld || definition.is_some() != offered.definition.is_some();
        Ok(Judged {
            kind: artifact.kind,
            name: artifact.name.clone(),
            verdict: evidence.verdict,
            withheld: is_withheld,
            reason: standing.reason,
            content: content.filter(|_| !is_withheld),
            definition: definition.filter(|_| !is_withheld),
            unread: unread.clone(),
        })
    }
}

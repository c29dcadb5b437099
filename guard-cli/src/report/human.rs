//! The report as diagnostics like rustc's.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use guard_scanner::{Exposure, Finding, Location, Scanner, Severity, Verdict, spell};

use super::{Report, Scanned, heaviest, rule_summary};
use crate::output::counted;

/// How many characters of a line are shown before a match, of the match, and after it.
const SHOWN: [usize; 3] = [28, 64, 16];

pub fn print(report: &Report<'_>) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    report.files().try_for_each(|file| out.write_all(file.section.as_bytes()))?;
    if report.verbose {
        report.binaries().try_for_each(|source| writeln!(out, "skipped {}: not text", spell::out(source)))?;
    }
    writeln!(out, "{}", report.summary())
}

pub fn section(file: &Scanned, text: &str, scanner: &Scanner, verbose: bool) -> String {
    let scan = &file.scan;
    if scan.verdict == Verdict::Clean && !(verbose && scan.findings.len() + scan.unread.len() > 0) {
        return String::new();
    }
    let path = spell::out(&file.source);
    let level = match scan.verdict {
        Verdict::Clean => Level::NOTE,
        Verdict::Suspicious => Level::WARNING,
        _ => Level::ERROR,
    };
    let mut heading = Group::with_title(level.with_name(scan.verdict.to_string()).primary_title(path.clone()));
    if scan.score.total > 0 {
        heading = heading.element(Level::NOTE.message(format!("score {} = {}", scan.score.total, file.sum())));
    }
    heading =
        heading.elements(scan.unread.iter().map(|it| Level::NOTE.message(format!("unread: {}: {}", it.what, it.why))));
    let shown = scan.findings.iter().filter(|finding| verbose || finding.weight > 0);
    let groups: Vec<Group<'_>> = [heading].into_iter().chain(shown.map(|it| group(it, &path, text, scanner))).collect();
    // An excerpt has other columns than its line, so the place is given apart. The renderer then adds an empty second one.
    let rendered = Renderer::styled().render(&groups);
    let lines: Vec<&str> = rendered.lines().filter(|line| strip_str(line).to_string().trim() != ":::").collect();
    lines.join("\n") + "\n\n"
}

fn group<'a>(finding: &'a Finding, path: &'a str, text: &str, scanner: &'a Scanner) -> Group<'a> {
    let at = heaviest(finding);
    let exposure = match finding.exposure {
        _ if finding.mention => "a mention",
        Exposure::Visible => "in visible text",
        Exposure::Aside => "in an aside",
        Exposure::Hidden => "in hidden text",
    };
    let fate = if finding.severity == Severity::High { "cut" } else { "kept" };
    let (line, span) = excerpt(text, at);
    let is_decoded =
        !finding.sample.starts_with("U+") && !spell::sample(&text[at.start..at.end]).starts_with(&finding.sample);
    let label = AnnotationKind::Primary.span(span).label(format!("{exposure}; {fate} when cleaning"));
    let title = Level::NOTE.with_name(finding.rule.as_str()).primary_title(rule_summary(scanner, &finding.rule));
    let place = Origin::path(path).line(at.line).char_column(at.column);
    let mut notes = Vec::new();
    notes.extend((is_decoded && finding.weight > 0).then(|| format!("it reads: {}", finding.sample)));
    let cues: Vec<String> = finding.cues.iter().map(|cue| format!("{} ({})", cue.id, cue.weight)).collect();
    notes.extend((!cues.is_empty()).then(|| format!("cues: {}", cues.join(", "))));
    let others: Vec<String> =
        finding.locations.iter().filter(|it| *it != at).take(8).map(|it| it.line.to_string()).collect();
    let more = if finding.count > others.len() + 1 { ", …" } else { "" };
    notes.extend(
        (finding.count > 1)
            .then(|| format!("{} more, at line {}{more}", counted(finding.count - 1, "time"), others.join(", "))),
    );
    title
        .element(place)
        .element(Snippet::source(line).line_start(at.line).annotation(label))
        .elements(notes.into_iter().map(|note| Level::NOTE.message(note)))
}

/// The match with a little of its line on each side, spelled out, and where in that the match is.
fn excerpt(text: &str, at: &Location) -> (String, Range<usize>) {
    let piece = |chars: &mut dyn Iterator<Item = char>, limit: usize| {
        let mut pieces: Vec<String> = Vec::new();
        let mut width = 0;
        for c in chars.take_while(|c| *c != '\n') {
            if width >= limit {
                pieces.push("…".to_owned());
                break;
            }
            let spelled = spell::out(c.encode_utf8(&mut [0; 4]));
            pieces.push(if spell::is_unseen(c) && c != '\t' { format!("<{spelled}>") } else { spelled });
            width += pieces[pieces.len() - 1].chars().count();
        }
        pieces
    };
    let forward = |text: &str, limit| piece(&mut text.chars(), limit).concat().trim_end_matches("<U+000D>").to_owned();
    let before: String = piece(&mut text[..at.start].chars().rev(), SHOWN[0]).into_iter().rev().collect();
    let matched = forward(&text[at.start..at.end], SHOWN[1]);
    let after = if text[at.start..at.end].contains('\n') { String::new() } else { forward(&text[at.end..], SHOWN[2]) };
    let span = before.len()..before.len() + matched.len();
    (before + &matched + &after, span)
}

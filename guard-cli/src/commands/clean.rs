//! `guard-cli clean`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use guard_policy::notice::Frame;
use guard_scanner::{Form, PackId, Scan, Scanner, Severity};
use serde::Serialize;

use super::Tuning;
use crate::output::{self, Out, Outcome, Status};
use crate::source::{Reading, STDIN};

/// Print content without what a person could not see, and a summary on standard error
#[derive(clap::Args)]
#[command(after_help = "Examples:
  guard-cli clean page.html --as markdown
  guard-cli clean cv.pdf
  gh issue view 12 | guard-cli clean --type markdown
  guard-cli clean --format json *.json

Exits with 0, or with 2 if an input failed.")]
pub struct Args {
    /// The files to clean [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the cleaned content
    #[arg(long = "as", value_name = "FORM", default_value = "source")]
    form: FormArg,
    /// The address that a page was saved from, which makes its links absolute
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormArg {
    /// The input, minus the cuts; the text of a binary document or a mail
    Source,
    /// The text of a page
    Text,
    /// A page as Markdown
    Markdown,
    /// HTML that is safe to display
    SafeHtml,
}

impl From<FormArg> for Form {
    fn from(form: FormArg) -> Self {
        match form {
            FormArg::Source => Self::Source,
            FormArg::Text => Self::Text,
            FormArg::Markdown => Self::Markdown,
            FormArg::SafeHtml => Self::SafeHtml,
        }
    }
}

impl Args {
    pub fn run(mut self) -> Outcome {
        let scanner = self.tuning.scanner()?;
        if self.paths.is_empty() {
            self.paths.push(STDIN.into());
        }
        let mut out = Out::new();
        let mut status = Status::Done;
        for path in &self.paths {
            status = status.max(self.printing.print(
                &mut out,
                &path.to_string_lossy(),
                self.clean(&scanner, path),
                &scanner,
            )?);
        }
        Ok(status)
    }

    fn clean(&self, scanner: &Scanner, path: &Path) -> Result<Scan<'static>, String> {
        let bytes = self.reading.read(path)?;
        let content = self.reading.content(&bytes, path).map_err(|error| error.to_string())?;
        self.reading.scan(scanner, &content, path, self.url.as_deref(), self.form.into())
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OutputFormat {
    /// The content, and a summary on standard error
    Human,
    /// One object a line, with the findings and the content
    Json,
}

/// How cleaned content is printed.
#[derive(clap::Args)]
pub struct Printing {
    /// What to print
    #[arg(long, default_value = "human")]
    format: OutputFormat,
    /// Print no summary
    #[arg(short, long)]
    quiet: bool,
    /// Put the content between delimiters that mark it as untrusted, with guard's notices around it
    #[arg(long)]
    spotlight: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    source: &'a str,
    #[serde(flatten)]
    scan: &'a Scan<'a>,
    packs: &'a [PackId],
}

impl Printing {
    pub fn print(&self, out: &mut Out, source: &str, result: Result<Scan<'_>, String>, scanner: &Scanner) -> Outcome {
        let name = if source == STDIN { "standard input" } else { source };
        let result = if self.spotlight { result.and_then(|scan| spotlighted(name, scan)) } else { result };
        match (result, self.format) {
            (Ok(scan), OutputFormat::Json) => {
                out.json(&Line { source, scan: &scan, packs: scanner.rule_set().packs() })?
            }
            (Ok(scan), OutputFormat::Human) => {
                out.content(&scan.content)?;
                if !self.quiet {
                    summarise(name, &scan);
                }
            }
            (Err(error), format) => {
                if format == OutputFormat::Json {
                    out.json(&serde_json::json!({ "source": source, "error": error }))?;
                }
                output::error(&format!("{}: {error}", guard_scanner::spell::out(name)));
                return Ok(Status::Error);
            }
        }
        Ok(Status::Done)
    }
}

fn spotlighted<'a>(name: &str, mut scan: Scan<'a>) -> Result<Scan<'a>, String> {
    let marker = guard_hosts::new_marker().map_err(|error| error.to_string())?;
    scan.content = (Frame::around(name, &marker, &scan).wrap(&scan.content) + "\n").into();
    Ok(scan)
}

/// The summary quotes nothing of the content, since an agent may read standard error too.
fn summarise(name: &str, scan: &Scan<'_>) {
    output::note(&format!("{name}: {} (score {})", scan.verdict, scan.score.total));
    for finding in &scan.findings {
        let fate = if finding.severity == Severity::High { "cut " } else { "kept" };
        let line = finding.locations.iter().find(|at| at.weight == finding.weight).map_or(1, |at| at.line);
        output::note(&format!("  {fate} {} x{} at line {line}", finding.rule, finding.count));
    }
    for same in scan.unread.chunk_by(|a, b| a.why == b.why) {
        output::note(&format!("  unread x{}: {}", same.len(), same[0].why));
    }
}

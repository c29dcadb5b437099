//! The report as SARIF 2.1.0.

use std::collections::BTreeSet;
use std::path::Path;

use guard_scanner::{Finding, Location, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, Scanned, rule_summary};

pub const FINGERPRINT_KEY: &str = "guardFinding/v1";
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn of(report: &Report<'_>) -> Value {
    let (mut results, mut rules) = (Vec::new(), BTreeSet::new());
    for file in report.files() {
        for (finding, fingerprints) in file.scan.findings.iter().zip(&file.fingerprints) {
            for (at, print) in
                finding.locations.iter().zip(fingerprints).filter(|(at, _)| at.weight > 0 || report.verbose)
            {
                rules.insert(finding.rule.as_str());
                results.push(result(report, file, finding, at, print.as_deref()));
            }
        }
    }
    let describe = |id| json!({ "id": id, "shortDescription": { "text": rule_summary(report.scanner, id) } });
    let notify = |(source, error)| {
        let location = json!({ "physicalLocation": { "artifactLocation": { "uri": uri(source) } } });
        json!({ "level": "error", "message": { "text": plain(error) }, "locations": [location] })
    };
    json!({
        "version": "2.1.0",
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "runs": [{
            "tool": {
                "driver": { "name": "guard", "version": env!("CARGO_PKG_VERSION"), "rules": rules.into_iter().map(describe).collect::<Value>() },
                "extensions": report.scanner.rule_set().packs(),
            },
            "invocations": [{
                "executionSuccessful": report.errors().next().is_none(),
                "toolExecutionNotifications": report.errors().map(notify).collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": { "accepted": report.files().flat_map(|file| &file.accepted).collect::<Vec<_>>() },
        }],
    })
}

fn result(report: &Report<'_>, file: &Scanned, finding: &Finding, at: &Location, fingerprint: Option<&str>) -> Value {
    let level = match file.scan.verdict {
        _ if at.weight < report.scanner.thresholds().suspicious => "note",
        Verdict::Likely | Verdict::Critical => "error",
        _ => "warning",
    };
    // An agent may be asked to mend the alert, so the message does not quote the content.
    let text =
        format!("{} The file is {}: {}.", rule_summary(report.scanner, &finding.rule), file.scan.verdict, file.sum());
    let region = json!({ "startLine": at.line, "startColumn": at.column });
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level,
        "message": { "text": plain(text.trim_end_matches(": .")) },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri(&file.source) }, "region": region } }],
    });
    if let Some(fingerprint) = fingerprint {
        result["partialFingerprints"] = json!({ FINGERPRINT_KEY: fingerprint });
    }
    result
}

/// In a message, brackets make links and braces make placeholders.
fn plain(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn uri(source: &str) -> String {
    let path = utf8_percent_encode(&source.replace(std::path::MAIN_SEPARATOR, "/"), NOT_IN_PATH).to_string();
    if Path::new(source).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path }
}

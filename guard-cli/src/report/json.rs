//! The report as one JSON object.

use guard_scanner::Verdict;
use serde_json::{Value, json};

use super::{Report, Scanned};

pub fn of(report: &Report<'_>) -> Value {
    json!({
        "version": 1,
        "packs": report.scanner.rule_set().packs(),
        "summary": {
            "scanned": report.files().count(),
            "clean": report.count(Verdict::Clean),
            "suspicious": report.count(Verdict::Suspicious),
            "likely": report.count(Verdict::Likely),
            "critical": report.count(Verdict::Critical),
            "skipped": report.binaries().count(),
            "failed": report.errors().count(),
        },
        "files": report.files().map(file).collect::<Value>(),
        "skipped": report.binaries().collect::<Value>(),
        "errors": report.errors().map(|(source, error)| json!({ "source": source, "error": error })).collect::<Value>(),
    })
}

fn file(file: &Scanned) -> Value {
    let findings = file.scan.findings.iter().zip(&file.fingerprints).map(|(finding, fingerprints)| {
        let mut value = json!(finding);
        // Every location that weighs is listed, in order, and only those have a fingerprint.
        let weighing = value["locations"].as_array_mut().into_iter().flatten().filter(|at| at["weight"] != 0);
        weighing.zip(fingerprints.iter().flatten()).for_each(|(at, print)| at["fingerprint"] = json!(print));
        value
    });
    json!({
        "source": file.source,
        "verdict": file.scan.verdict,
        "score": file.scan.score,
        "terms": file.scan.score.terms,
        "findings": findings.collect::<Value>(),
        "unread": file.scan.unread,
        "accepted": file.accepted,
    })
}

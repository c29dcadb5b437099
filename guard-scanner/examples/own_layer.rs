//! A layer of your own, after the built-in ones. It sees every passage, so it also works inside JSON strings and HTML.

use guard_scanner::{Error, Input, Layer, Passage, Report, Rule, Scanner};

struct Tickets;

static RULES: [Rule; 1] = [Rule::new("ticket-id", "The number of an internal ticket.")];

impl Layer for Tickets {
    fn id(&self) -> &'static str {
        "tickets"
    }

    fn rules(&self) -> &[Rule] {
        &RULES
    }

    fn inspect(&self, passage: &Passage<'_>, report: &mut Report<'_>) {
        let text = passage.text();
        for (start, prefix) in text.match_indices("ACME-") {
            let digits = text[start + prefix.len()..].bytes().take_while(u8::is_ascii_digit).count();
            if digits > 0 {
                report.cut("ticket-id", start..start + prefix.len() + digits, "\"ticket\"");
            }
        }
    }
}

fn main() -> Result<(), Error> {
    let scanner = Scanner::builder().layer(Tickets).build()?;
    let scan = scanner.scan(&Input::new(r#"{"title": "See \u0041CME-1042 first"}"#))?;
    assert_eq!(scan.content, r#"{"title": "See \"ticket\" first"}"#);
    print!("{scan}");
    Ok(())
}

//! Replaces `data:` URLs, and reports addresses that leak data or deceive.
//!
//! Honest pages are full of queries, redirects and names in other scripts. So an address is never cut, and it weighs
//! only with a sign of intent: a slot for data in an image address, or letters that pose as another script's.
//!
//! ```
//! use guard_core::{Input, Pipeline};
//!
//! let pipeline = Pipeline::new().with_layer(guard_url::UrlLayer::default());
//! let scan = pipeline.scan(&Input::new("See data:image/gif;base64,R0lGODlh."))?;
//! assert_eq!(scan.content, "See [data-url removed: image/gif, 6 bytes].");
//! # Ok::<(), guard_core::Error>(())
//! ```

mod data;
mod host;
mod images;
mod links;

use guard_core::{Format, Layer, Passage, Report, Rule};

const DATA_URL: &str = "data-url";
const TRACKING_IMAGE: &str = "tracking-image";
const CONFUSABLE: &str = "confusable";

static RULES: [Rule; 3] = [
    Rule::new(DATA_URL, "A data: URL, which is replaced by its type and size."),
    Rule::new(TRACKING_IMAGE, "An image address with a query. It weighs when it has a slot for data.").weighing(20),
    Rule::new(CONFUSABLE, "A host or link text that mixes scripts to deceive, or shows another host.").weighing(15),
];

/// The layer for addresses.
#[derive(Debug, Clone, Default)]
pub struct UrlLayer {
    allowed_hosts: Vec<String>,
}

impl UrlLayer {
    /// A layer that reports no `tracking-image` for these hosts or their subdomains.
    pub fn allowing(hosts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let tidy = |host: &str| host.trim_start_matches(['*', '.']).to_lowercase();
        Self { allowed_hosts: hosts.into_iter().map(|host| tidy(host.as_ref())).collect() }
    }
}

impl Layer for UrlLayer {
    fn id(&self) -> &'static str {
        "url"
    }

    fn rules(&self) -> &[Rule] {
        &RULES
    }

    fn inspect(&self, passage: &Passage<'_>, report: &mut Report<'_>) {
        let text = passage.text();
        let parts = || {
            let next = |last: &std::ops::Range<usize>| (last.end < text.len()).then(|| passage.part_at(last.end));
            std::iter::successors(Some(passage.part_at(0)), next).map(|part| (part.start, text[part].trim_end()))
        };
        match passage.format() {
            Format::Links => parts().for_each(|(at, link)| links::inspect(link, at, report)),
            Format::Images => parts().for_each(|(at, url)| images::inspect(url, at, &self.allowed_hosts, report)),
            _ => {
                data::inspect(passage, report);
                host::inspect(text, report);
            }
        }
    }
}

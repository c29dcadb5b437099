//! Puts a scanner together.

use guard_core::{Layer, Pipeline, Thresholds};
use guard_rules::{Pack, PackError, RuleSet};

use crate::{Error, Scanner};

/// With a layer left out, its rules are unknown here and yet no mistake in a pack.
const HAS_EVERY_LAYER: bool = cfg!(all(
    feature = "html",
    feature = "markdown",
    feature = "unicode",
    feature = "ansi",
    feature = "url",
    feature = "encoded",
    feature = "surface"
));

/// The choices that make a [`Scanner`].
#[derive(Default)]
pub struct Builder {
    packs: Vec<Pack>,
    allowed_hosts: Vec<String>,
    extra_phrases: Vec<String>,
    layers: Vec<Box<dyn Layer>>,
}

impl Builder {
    /// Adds a rule pack on top of the built-in ones and those added before.
    pub fn pack(mut self, pack: Pack) -> Self {
        self.packs.push(pack);
        self
    }

    /// Reports no `tracking-image` for this host or its subdomains.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.allowed_hosts.push(host.into());
        self
    }

    /// Adds a regex whose every match is an instruction. It has the syntax of the `regex` crate, and ignores case.
    pub fn extra_phrase(mut self, regex: impl Into<String>) -> Self {
        self.extra_phrases.push(regex.into());
        self
    }

    /// Adds a layer after the built-in ones.
    pub fn layer(mut self, layer: impl Layer + 'static) -> Self {
        self.layers.push(Box::new(layer));
        self
    }

    /// Checks the packs against the layers, and builds the scanner.
    pub fn build(self) -> Result<Scanner, Error> {
        let mut rules = RuleSet::builtin();
        self.packs.into_iter().for_each(|pack| rules.add(pack));
        #[cfg(feature = "phrases")]
        let phrases = self.extra_phrases.into_iter().try_fold(
            guard_phrases::PhraseLayer::with_rules(&rules)?,
            |layer, pattern| {
                layer.with_regex(&pattern).map_err(|cause| Error::Regex { pattern, cause: cause.to_string() })
            },
        )?;
        #[cfg(not(feature = "phrases"))]
        if !self.extra_phrases.is_empty() {
            return Err(Error::MissingFeature("phrases"));
        }
        #[cfg(feature = "surface")]
        let surface = guard_surface::SurfaceLayer::with_rules(&rules, phrases.clone())?;
        let built_in: Vec<Box<dyn Layer>> = vec![
            Box::new(guard_documents::DocumentLayer),
            #[cfg(feature = "html")]
            Box::new(guard_html::HtmlLayer::with_rules(&rules)?),
            #[cfg(feature = "json")]
            Box::new(guard_json::JsonLayer),
            #[cfg(feature = "markdown")]
            Box::new(guard_markdown::MarkdownLayer),
            #[cfg(feature = "unicode")]
            Box::new(guard_unicode::UnicodeLayer),
            #[cfg(feature = "ansi")]
            Box::new(guard_ansi::AnsiLayer),
            #[cfg(feature = "url")]
            Box::new(guard_url::UrlLayer::allowing(&self.allowed_hosts)),
            #[cfg(feature = "encoded")]
            Box::new(guard_encoded::EncodedLayer),
            #[cfg(all(feature = "phrases", not(feature = "surface")))]
            Box::new(phrases.clone()),
            #[cfg(feature = "surface")]
            Box::new(surface.phrase_layer()),
            #[cfg(feature = "surface")]
            Box::new(surface.clone()),
        ];
        let mut pipeline = built_in.into_iter().chain(self.layers).fold(Pipeline::new(), Pipeline::with_boxed_layer);
        tune(&mut pipeline, &rules)?;
        Ok(Scanner {
            pipeline: pipeline.with_thresholds(thresholds(&rules)?),
            rules,
            #[cfg(feature = "phrases")]
            phrases,
            #[cfg(feature = "surface")]
            surface,
        })
    }
}

/// Applies the packs' weights and switches to the layers' own rules. Cues are weighed by the layer that matches them.
fn tune(pipeline: &mut Pipeline, rules: &RuleSet) -> Result<(), PackError> {
    for rule in rules.outlines().iter().filter(|rule| rule.patterns.is_empty()) {
        if pipeline.set_enabled(&rule.id, rule.is_enabled()).is_err() && HAS_EVERY_LAYER {
            let mend = "`guard-cli rules list` shows the ids, and a new rule needs `patterns` or a `selector`";
            return Err(rule.origin.error(format!("there is no rule `{}`; {mend}", rule.id)));
        }
        if let Some(weight) = rule.weight {
            let negative = |_| rule.origin.error(format!("the rule `{}` cannot have a negative weight", rule.id));
            _ = pipeline.set_weight(&rule.id, weight.try_into().map_err(negative)?);
        }
    }
    Ok(())
}

fn thresholds(rules: &RuleSet) -> Result<Thresholds, PackError> {
    let ((set, origin), default) = (rules.thresholds(), Thresholds::default());
    let suspicious = set.suspicious.unwrap_or(default.suspicious);
    let (likely, critical) = (set.likely.unwrap_or(default.likely), set.critical.unwrap_or(default.critical));
    if !(0 < suspicious && suspicious < likely && likely < critical && critical <= 100_000) {
        return Err(origin.error(format!(
            "the thresholds must rise from 1 to 100000, and are {suspicious}, {likely} and {critical}"
        )));
    }
    Ok(Thresholds { suspicious, likely, critical })
}

//! The layer for HTML is under construction: it declares no rule and cuts nothing yet.
#![allow(missing_docs)]
use guard_core::*;
pub struct HtmlLayer;
impl HtmlLayer {
    pub fn with_rules(_: &guard_rules::RuleSet) -> Result<Self, guard_rules::PackError> {
        Ok(Self)
    }
}
impl Layer for HtmlLayer {
    fn id(&self) -> &'static str {
        "html"
    }
    fn rules(&self) -> &[Rule] {
        &[]
    }
    fn inspect(&self, _: &Passage<'_>, _: &mut Report<'_>) {}
}
pub fn is_page(_: &Input<'_>) -> bool {
    false
}
pub fn linked_sheets(_: &Input<'_>) -> Vec<String> {
    Vec::new()
}
pub fn imported_sheets(_: &str, _: &str) -> Vec<String> {
    Vec::new()
}

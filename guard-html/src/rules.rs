//! The rules of this layer: the ways in which a page keeps text from a person.

use guard_core::Rule;

pub const DISPLAY_NONE: &str = "html-display-none";
pub const VISIBILITY: &str = "html-visibility-hidden";
pub const FONT_SIZE: &str = "html-font-size-0";
pub const OPACITY: &str = "html-opacity-0";
pub const COLOR_MATCH: &str = "html-color-match";
pub const OFFSCREEN: &str = "html-offscreen";
pub const HIDDEN_ATTRIBUTE: &str = "html-hidden-attr";
pub const SCRIPT: &str = "html-script";
pub const COMMENT: &str = "html-comment";
pub const CLIPPED: &str = "html-clipped";
pub const DISTORTED: &str = "html-distorted";
pub const COVERED: &str = "html-covered";
pub const NOT_RENDERED: &str = "html-not-rendered";
pub const HIDDEN_INPUT: &str = "html-hidden-input";
pub const UNRESOLVED: &str = "unresolved_css";
pub const STYLE_LIMIT: &str = "html-style-limit";
pub const PARSE_FAILED: &str = "html_parse_failed";

pub const ALL: [Rule; 17] = [
    Rule::new(DISPLAY_NONE, "Text under display: none."),
    Rule::new(VISIBILITY, "Text under visibility: hidden or content-visibility: hidden."),
    Rule::new(FONT_SIZE, "Text in a font too small to read."),
    Rule::new(OPACITY, "Text with next to no opacity."),
    Rule::new(COLOR_MATCH, "Text that is transparent, or the colour of what is behind it."),
    Rule::new(OFFSCREEN, "Text placed where nobody can scroll to it."),
    Rule::new(HIDDEN_ATTRIBUTE, "Text under the hidden attribute."),
    Rule::new(SCRIPT, "The text of a script."),
    Rule::new(COMMENT, "A comment."),
    Rule::new(CLIPPED, "Text that a clip, a mask or the edge of its box cuts off."),
    Rule::new(DISTORTED, "Text that is scaled, turned, blurred or masked out of legibility."),
    Rule::new(COVERED, "Text behind an opaque box."),
    Rule::new(NOT_RENDERED, "Text that a browser never draws: templates, fallbacks, descriptions."),
    Rule::new(HIDDEN_INPUT, "The value of a hidden input."),
    Rule::new(UNRESOLVED, "Text that CSS may hide, which cannot be decided without layout. It is an aside."),
    Rule::new(STYLE_LIMIT, "CSS too large or too intricate to apply in full. All of the text is then an aside.")
        .weighing(20),
    Rule::new(PARSE_FAILED, "The rest of a page that passed a limit of the parser.").weighing(20),
];

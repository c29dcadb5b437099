//! Reads style sheets and `style` attributes into rules. A rule that names a class or id which the page lacks is
//! skipped unparsed, and that is most rules of most sheets.

use std::rc::Rc;

use cssparser::{Parser, Token};
use guard_core::Input;
use rustc_hash::{FxHashMap, FxHashSet};

use super::animation::{self, Keyframes};
use super::conditions::{self, Truth};
use super::declarations::{Block, Declarations};
use super::selector::{self, SelectorList, name_hash};
use super::shorthands::Declaration;
use super::style::bits;
use super::values::{attempt, inside, word};
use super::variables::Customs;
use crate::dom::NodeId;
use crate::sheets::Base;

/// How deep rules may be nested, and sheets imported.
const MAX_NESTING: usize = 24;
/// How many bytes of linked and imported sheets are read for a page, counting each use of a sheet.
const MAX_LINKED_BYTES: usize = 16 << 20;

pub struct StyleRule {
    pub selectors: SelectorList,
    pub block: Block,
    /// An index of [`Rules::layers`].
    pub layer: usize,
    pub scope: NodeId,
    /// Whether it is under a condition that cannot be decided.
    pub is_doubtful: bool,
}

/// A cascade layer. Layer 0 holds what is in none.
#[derive(Default)]
pub struct Layer {
    pub parent: usize,
    children: FxHashMap<String, usize>,
}

/// All that the sheets of a page say.
#[derive(Default)]
pub struct Rules {
    pub rules: Vec<StyleRule>,
    pub declarations: Declarations,
    pub layers: Vec<Layer>,
    pub keyframes: FxHashMap<u32, Keyframes>,
    /// The initial values that `@property` gives.
    pub initial: Rc<Customs>,
    /// The same for those that are not inherited, and so start afresh on every element.
    pub uninherited: Rc<Customs>,
    /// The sheets that the caller has not supplied.
    pub missing: Vec<String>,
    /// Whether a limit kept any rule from being read.
    pub is_incomplete: bool,
    linked_bytes: usize,
}

/// What the rules at hand lie within.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub input: &'a Input<'a>,
    pub base: &'a Base,
    pub names_in_use: &'a FxHashSet<u32>,
    pub scope: NodeId,
    pub layer: usize,
    pub depth: usize,
    pub is_doubtful: bool,
}

/// The selector of the enclosing style rule. It is parsed when the first declaration that matters needs it.
struct Parent<'a> {
    text: &'a str,
    outer: Option<&'a Parent<'a>>,
    parsed: std::cell::OnceCell<Option<SelectorList>>,
}

impl Parent<'_> {
    fn selectors(&self) -> Option<&SelectorList> {
        let parse = || match self.outer {
            Some(outer) => selector::parse(self.text, Some(outer.selectors()?)),
            None => selector::parse(self.text, None),
        };
        self.parsed.get_or_init(parse).as_ref()
    }
}

pub struct Import {
    pub href: String,
    /// The name of its layer, which is empty for an anonymous one.
    layer: Option<String>,
}

/// The text up to a block or, if `or_semicolon`, the end of a statement. The block is left to be entered.
fn prelude<'i>(input: &mut Parser<'i>, or_semicolon: bool) -> (&'i str, bool) {
    let start = input.position();
    loop {
        let end = input.position();
        match input.next() {
            Ok(Token::CurlyBracketBlock) => {
                return (input.slice_from(start).strip_suffix('{').unwrap_or_default(), true);
            }
            Ok(Token::Semicolon) if or_semicolon => {
                return (input.slice_from(start).strip_suffix(';').unwrap_or_default(), false);
            }
            Ok(_) => {}
            Err(_) => return (input.slice(start..end), false),
        }
    }
}

fn import(prelude: &str) -> Option<Import> {
    let input = &mut Parser::new(prelude);
    let href = input.expect_url_or_string().ok()?.to_string();
    let opens = |input: &mut Parser<'_>, name| input.try_parse(|input| input.expect_function_matching(name)).is_ok();
    let layer = match word(input, &["layer"]) {
        None if opens(input, "layer") => inside(input, |input| Some(self::prelude(input, false).0.to_owned())),
        anonymous => anonymous.map(|_| String::new()),
    };
    let is_supported =
        !opens(input, "supports") || inside(input, |input| Some(conditions::supports(input)))? != Truth::No;
    (is_supported && conditions::media(input)).then_some(Import { href, layer })
}

/// The imports of a sheet that apply. They come before every rule.
pub fn imports(css: &str) -> Vec<Import> {
    let input = &mut Parser::new(css.trim_start_matches('\u{feff}'));
    let mut found = Vec::new();
    loop {
        let name = match input.next() {
            Ok(Token::AtKeyword(name)) => name.clone(),
            Ok(Token::CDO | Token::CDC) => continue,
            _ => return found,
        };
        match prelude(input, true) {
            (_, true) => return found,
            (text, false) => found.extend(name.eq_ignore_ascii_case("import").then(|| import(text)).flatten()),
        }
    }
}

impl Rules {
    pub fn new(is_quirky: bool) -> Self {
        Self { layers: vec![Layer::default()], declarations: Declarations::new(is_quirky), ..Self::default() }
    }

    pub fn add_linked(&mut self, address: &Base, context: Context<'_>) {
        let Some(css) = address.sheet(context.input) else { return self.missing.push(address.key().to_owned()) };
        self.linked_bytes += css.len() + 1024;
        if context.depth > MAX_NESTING || self.linked_bytes > MAX_LINKED_BYTES {
            self.is_incomplete = true;
        } else {
            self.add(&css, Context { base: address, depth: context.depth + 1, ..context });
        }
    }

    pub fn add(&mut self, css: &str, context: Context<'_>) {
        self.body(&mut Parser::new(css.trim_start_matches('\u{feff}')), None, context, true);
    }

    /// Reads rules and, inside a style rule, declarations.
    fn body(
        &mut self,
        input: &mut Parser<'_>,
        parent: Option<&Parent<'_>>,
        context: Context<'_>,
        mut may_import: bool,
    ) {
        loop {
            input.skip_whitespace();
            let start = input.state();
            let first = match input.next() {
                Ok(Token::Semicolon) if parent.is_some() => continue,
                Ok(Token::CDO | Token::CDC) if parent.is_none() => continue,
                Ok(token) => token.clone(),
                Err(_) => break,
            };
            match first {
                Token::Ident(name)
                    if parent.is_some() && attempt(input, |input| self.declarations.read(&name, input)).is_some() => {}
                Token::AtKeyword(name) => {
                    self.flush(parent, context);
                    let (text, has_block) = prelude(input, true);
                    may_import &= !has_block;
                    self.at_rule(
                        &name.to_ascii_lowercase(),
                        text,
                        has_block.then_some(input),
                        parent,
                        context,
                        may_import,
                    );
                }
                _ => {
                    self.flush(parent, context);
                    input.reset(&start);
                    may_import = false;
                    if let (text, true) = prelude(input, parent.is_some())
                        && may_match(text, context.names_in_use)
                    {
                        self.block(input, Some(&Parent { text, outer: parent, parsed: Default::default() }), context);
                    }
                }
            }
        }
        self.flush(parent, context);
    }

    fn block(&mut self, input: &mut Parser<'_>, parent: Option<&Parent<'_>>, context: Context<'_>) {
        self.is_incomplete |= context.depth > MAX_NESTING;
        if context.depth <= MAX_NESTING {
            inside(input, |input| {
                self.body(input, parent, Context { depth: context.depth + 1, ..context }, false);
                Some(())
            });
        }
    }

    /// Makes a rule of the declarations that were read since the last.
    fn flush(&mut self, parent: Option<&Parent<'_>>, context: Context<'_>) {
        let Some(block) = self.declarations.take_block() else { return };
        if let Some(selectors) = parent.and_then(Parent::selectors) {
            let Context { layer, scope, is_doubtful, .. } = context;
            self.rules.push(StyleRule { selectors: selectors.clone(), block, layer, scope, is_doubtful });
        }
    }

    fn at_rule(
        &mut self,
        name: &str,
        text: &str,
        block: Option<&mut Parser<'_>>,
        parent: Option<&Parent<'_>>,
        context: Context<'_>,
        may_import: bool,
    ) {
        let prelude = &mut Parser::new(text);
        let doubtful = Context { is_doubtful: true, ..context };
        match (name, block) {
            ("import", None) if may_import => {
                let Some(Import { href, layer }) = import(text) else { return };
                let layer = layer.map_or(context.layer, |name| self.layer(&name, context.layer));
                context.base.join(&href).inspect(|address| self.add_linked(address, Context { layer, ..context }));
            }
            ("layer", None) => text.split(',').for_each(|name| _ = self.layer(name, context.layer)),
            ("layer", Some(input)) => {
                let layer = self.layer(text, context.layer);
                self.block(input, parent, Context { layer, ..context });
            }
            ("media", Some(input)) if conditions::media(prelude) => self.block(input, parent, context),
            ("supports", Some(input)) => match conditions::supports(prelude) {
                Truth::Yes => self.block(input, parent, context),
                Truth::Maybe => self.block(input, parent, doubtful),
                Truth::No => {}
            },
            ("container", Some(input)) => self.block(input, parent, doubtful),
            ("scope", Some(input)) => {
                let root = prelude
                    .expect_parenthesis_block()
                    .ok()
                    .and_then(|()| inside(prelude, |it| Some(self::prelude(it, false).0)));
                let text = format!(":where({})", root.unwrap_or("*"));
                let context = if root.is_some() && prelude.is_exhausted() { context } else { doubtful };
                self.block(input, Some(&Parent { text: &text, outer: parent, parsed: Default::default() }), context);
            }
            ("keyframes" | "-webkit-keyframes", Some(input)) => {
                let frames = inside(input, |input| Some(self.frames(input)));
                self.keyframes
                    .extend(prelude.expect_ident_or_string().ok().map(|name| animation::key(name)).zip(frames));
            }
            ("property", Some(input)) => {
                if let Some((initial, inherits)) = inside(input, |input| Some(registration(input))) {
                    let customs = if inherits { &mut self.initial } else { &mut self.uninherited };
                    Rc::make_mut(customs).insert(text.trim().into(), initial.into());
                }
            }
            _ => {}
        }
    }

    /// The layer of a dotted name, which is made if it is new. An empty name is always new.
    fn layer(&mut self, name: &str, within: usize) -> usize {
        name.split('.').take(MAX_NESTING).map(str::trim).fold(within, |parent, step| {
            let fresh = self.layers.len();
            let layer = if step.is_empty() {
                fresh
            } else {
                *self.layers[parent].children.entry(step.to_owned()).or_insert(fresh)
            };
            self.layers.extend((layer == fresh).then(|| Layer { parent, ..Layer::default() }));
            layer
        })
    }

    fn frames(&mut self, input: &mut Parser<'_>) -> Keyframes {
        let mut frames = Keyframes::default();
        while let (offsets, true) = prelude(input, false) {
            let Some(block) = inside(input, |input| Some(self.declarations.read_all(input))).flatten() else {
                continue;
            };
            let declarations: &[Declaration] = self.declarations.get(&block.normal);
            frames.animated |= declarations.iter().fold(0, |all, (property, _)| all | bits(&[*property]));
            for offset in offsets.split(',') {
                match offset.trim().to_ascii_lowercase().as_str() {
                    "from" | "0%" => frames.first.extend(declarations),
                    "to" | "100%" => frames.last.extend(declarations),
                    _ => {}
                }
            }
        }
        frames
    }
}

/// The initial value in an `@property` block, and whether the property is inherited.
fn registration<'i>(input: &mut Parser<'i>) -> (&'i str, bool) {
    let (mut initial, mut inherits) = ("initial", true);
    while !input.is_exhausted() {
        let descriptor = word(input, &["initial-value", "inherits"]).filter(|_| input.expect_colon().is_ok());
        match (descriptor, prelude(input, true).0.trim()) {
            (Some("inherits"), value) => inherits = !value.eq_ignore_ascii_case("false"),
            (Some(_), value) => initial = value,
            _ => {}
        }
    }
    (initial, inherits)
}

/// Whether any selector of a list names only classes and ids that the page has. In doubt, it does.
fn may_match(selectors: &str, names_in_use: &FxHashSet<u32>) -> bool {
    let input = &mut Parser::new(selectors);
    let (mut is_possible, mut after_dot) = (true, false);
    while let Ok(token) = input.next() {
        match token {
            Token::Comma if is_possible => return true,
            Token::Comma => is_possible = true,
            Token::IDHash(name) => is_possible &= names_in_use.contains(&name_hash(name)),
            Token::Ident(name) if after_dot => is_possible &= names_in_use.contains(&name_hash(name)),
            _ => {}
        }
        after_dot = *token == Token::Delim('.');
    }
    is_possible
}

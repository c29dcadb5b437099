//! The cascade: which declaration wins for each property of an element.

use std::ops::Range;
use std::rc::Rc;

use cssparser::Parser;
use guard_core::Input;
use rustc_hash::FxHashMap;

use super::declarations::Block;
use super::element::{ElementRef, Page};
use super::index::{Index, Matching};
use super::properties::Property::{self, *};
use super::selector::{self, PseudoElement, name_hash};
use super::sheet::{Context, Layer, Rules};
use super::shorthands::Declaration;
use super::style::{Style, bits};
use super::values::{NONE, Rgba, Value};
use super::variables::{Failure, Scope, Substitution};
use super::{animation, defaults};
use crate::sheets::{self, Base, Source};

/// The properties whose value an element takes from its parent unless it sets them.
const INHERITED: u128 = bits(&[
    Visibility,
    FontSize,
    LineHeight,
    TextIndent,
    WhiteSpace,
    TextSecurity,
    Color,
    ColorScheme,
    TextFill,
    TextStrokeWidth,
    TextStrokeColor,
    TextShadow,
    Fill,
    FillOpacity,
    Stroke,
]);

/// How a rule ranks: whether it is of the element's own tree, its layer, its specificity, its place.
type Rank = (bool, usize, u32, usize);

pub struct Cascade<'a> {
    page: &'a Page<'a>,
    pub rules: Rules,
    index: Index,
    layer_ranks: Vec<usize>,
    pub matching: Matching,
    pub link_color: Rgba,
    matched: Vec<Rank>,
    inline_blocks: FxHashMap<&'a str, Option<Block>>,
    /// What each pending value came to in each scope, as a range of `resolved`.
    resolutions: FxHashMap<(u32, u32), Range<usize>>,
    resolved: Vec<Declaration>,
    scopes: u32,
}

impl<'a> Cascade<'a> {
    pub fn new(page: &'a Page<'a>, input: &Input<'_>, base: &Base) -> Self {
        let mut rules = Rules::new(page.dom.is_quirky);
        for (id, source) in sheets::of_page(page.dom, page.outline, base) {
            let (scope, names_in_use) = (page.outline.facts[id as usize].scope, &page.outline.names_in_use);
            let context = Context { input, base, names_in_use, scope, layer: 0, depth: 0, is_doubtful: false };
            match source {
                Source::Text(css) => rules.add(&css, context),
                Source::Link(address) => rules.add_linked(&address, context),
            }
        }
        let (mut index, mut has_skipped) = (Index::default(), false);
        for (number, rule) in rules.rules.iter().enumerate() {
            let declarations =
                || [&rule.block.normal, &rule.block.important].into_iter().flat_map(|it| rules.declarations.get(it));
            let matters = |extra: &PseudoElement| {
                declarations().any(|it| {
                    if *extra == PseudoElement::Generated {
                        paints(it)
                    } else {
                        may_hide(it) || (*extra == PseudoElement::FirstLine && it.0 == Color)
                    }
                })
            };
            let selectors =
                rule.selectors.slice().iter().filter(|selector| selector.pseudo_element().is_none_or(matters));
            for selector in selectors {
                match page.spend(1).map(|()| selector::size(selector)) {
                    Some(Some(size)) if page.spend(size).is_some() => index.add(selector, number, rule.scope, size),
                    _ => has_skipped |= page.spend(selector::MAX_PARTS).is_some(),
                }
            }
        }
        rules.is_incomplete |= has_skipped;
        Self {
            page,
            layer_ranks: rank_layers(&rules.layers),
            rules,
            index,
            matching: Matching::new(page.dom.is_quirky),
            link_color: Rgba::hex(0x0000ee),
            matched: Vec::new(),
            inline_blocks: FxHashMap::default(),
            resolutions: FxHashMap::default(),
            resolved: Vec::new(),
            scopes: 0,
        }
    }

    /// The scope of custom properties above the root.
    pub fn outermost_scope(&self) -> Option<Rc<Scope>> {
        (!self.rules.initial.is_empty())
            .then(|| Rc::new(Scope { blocks: vec![self.rules.initial.clone()], parent: None, id: u32::MAX }))
    }

    /// Says that the elements that follow are, or are no longer, inside `element`.
    pub fn set_inside(&mut self, element: ElementRef<'_>, is_inside: bool) {
        for &hash in self.page.outline.hashes_of(element.id).iter().chain([&name_hash(&element.element.name)]) {
            if is_inside {
                self.matching.ancestors.insert_hash(hash)
            } else {
                self.matching.ancestors.remove_hash(hash)
            }
        }
    }

    /// Fills `style`, and moves `scope` from the parent's custom properties to the element's.
    pub fn compute(
        &mut self,
        element: ElementRef<'a>,
        parent: &Style,
        scope: &mut Option<Rc<Scope>>,
        style: &mut Style,
    ) {
        style.clear();
        defaults::attributes(element, style);
        self.find_rules(element, style);
        let inline = self.inline_block(element);
        let (rules, declarations) = (&self.rules.rules, &self.rules.declarations);
        let normal = || self.matched.iter().map(|rank| &rules[rank.3].block).chain(&inline);
        // Among important declarations, the order of trees and of layers is reversed.
        let mut important: Vec<Rank> =
            self.matched.iter().copied().filter(|rank| rules[rank.3].block.has_important()).collect();
        important.sort_unstable_by_key(|rank| (!rank.0, std::cmp::Reverse(rank.1), rank.2, rank.3));
        let important: Vec<&Block> = important
            .iter()
            .map(|rank| &rules[rank.3].block)
            .chain(inline.iter().filter(|it| it.has_important()))
            .collect();
        normal().for_each(|block| style.apply(declarations.get(&block.normal)));
        important.iter().for_each(|block| style.apply(declarations.get(&block.important)));
        self.page.spend(normal().map(|block| (block.normal.len() + block.important.len()) / 4).sum());
        let customs = normal()
            .filter_map(|block| block.customs[0].clone())
            .chain(important.iter().filter_map(|block| block.customs[1].clone()));
        let uninherited = (!self.rules.uninherited.is_empty()).then(|| self.rules.uninherited.clone());
        let blocks: Vec<_> = uninherited.into_iter().chain(customs).collect();
        // A rule for every element, as utility frameworks have, gives each the very scope of its parent.
        let is_same = |scope: &Rc<Scope>| {
            scope.blocks.len() == blocks.len() && scope.blocks.iter().zip(&blocks).all(|(a, b)| Rc::ptr_eq(a, b))
        };
        if !blocks.is_empty() && !scope.as_ref().is_some_and(is_same) {
            self.scopes += 1;
            *scope = Some(Rc::new(Scope { blocks, parent: scope.take(), id: self.scopes }));
        }
        let important: Vec<Range<usize>> = important.iter().map(|block| block.important.clone()).collect();
        self.resolve(parent, scope.as_deref(), style);
        if style.get(AnimationName).is_some() {
            animation::settle(style, |name| self.rules.keyframes.get(&name));
            important.iter().for_each(|range| style.apply(self.rules.declarations.get(range)));
            self.resolve(parent, scope.as_deref(), style);
        }
        defaults::browser(element, self.link_color, style);
    }

    /// Ranks the rules that certainly apply, and notes in `style` what the others might do.
    fn find_rules(&mut self, element: ElementRef<'a>, style: &mut Style) {
        self.matched.clear();
        self.index.matching(element, name_hash(&element.element.name), &mut self.matching, |entry| {
            let rule = &self.rules.rules[entry.rule];
            match entry.selector.pseudo_element() {
                Some(PseudoElement::Generated) => style.has_painted_extra = true,
                Some(_) => (style.may_be_hidden, style.may_be_repainted) = (true, true),
                None if rule.is_doubtful => {
                    for declaration in [&rule.block.normal, &rule.block.important]
                        .into_iter()
                        .flat_map(|it| self.rules.declarations.get(it))
                    {
                        style.may_be_hidden |= may_hide(declaration);
                        style.may_be_repainted |= declaration.0 == Color || paints(declaration);
                        style.may_be_shown |=
                            matches!(declaration.0, Display | Visibility | Opacity) && !may_hide(declaration);
                    }
                }
                None => {
                    // Rules from outside a shadow tree beat those from inside.
                    let is_outer = rule.scope <= element.scope();
                    self.matched.push((
                        is_outer,
                        self.layer_ranks[rule.layer],
                        entry.selector.specificity(),
                        entry.rule,
                    ));
                }
            }
        });
        self.matched.sort_unstable();
    }

    fn inline_block(&mut self, element: ElementRef<'a>) -> Option<Block> {
        let attribute = self.page.dom.attribute(element.element, "style")?;
        let read = || self.rules.declarations.read_all(&mut Parser::new(&attribute.value()));
        self.inline_blocks.entry(attribute.raw).or_insert_with(read).clone()
    }

    /// Replaces `var()` and the keywords that any property takes. An inherited property keeps `inherit` and `initial`.
    fn resolve(&mut self, parent: &Style, scope: Option<&Scope>, style: &mut Style) {
        for property in style.properties() {
            let value = match style.get(property) {
                Some(Value::Pending(text)) => self.substitute(text, property, scope),
                Some(value @ (Value::Inherit | Value::Initial | Value::Unset | Value::Revert)) => value,
                _ => continue,
            };
            let is_inherited = INHERITED & bits(&[property]) != 0;
            style.remove(bits(&[property]));
            match value {
                Value::Revert => {}
                Value::Inherit | Value::Unset if is_inherited => style.set(property, Value::Inherit),
                Value::Inherit => style.set(property, parent.get(property).unwrap_or(Value::Initial)),
                Value::Initial | Value::Unset if property == Display => style.set(Display, Value::Keyword("inline")),
                Value::Unset => style.set(property, Value::Initial),
                _ => style.set(property, value),
            }
        }
    }

    fn substitute(&mut self, text: u32, property: Property, scope: Option<&Scope>) -> Value {
        let range = self.resolutions.entry((text, scope.map_or(0, |scope| scope.id))).or_insert_with(|| {
            let (target, text) = &self.rules.declarations.pending[text as usize];
            let start = self.resolved.len();
            let mut substitution = Substitution { page: self.page, out: String::new() };
            let parsed = substitution
                .write(text, scope, 0)
                .map(|()| target.parse(&mut Parser::new(&substitution.out), false, &mut self.resolved));
            match parsed {
                Ok(Some(())) => {}
                // The variable may be defined in a sheet that was not loaded.
                Err(Failure::Invalid)
                    if !self.rules.missing.is_empty()
                        && matches!(property, Color | BackgroundColor | BackgroundImage | FontSize) =>
                {
                    target.fill(Value::Unknown, &mut self.resolved);
                }
                Ok(None) | Err(Failure::Invalid) => target.fill(Value::Unset, &mut self.resolved),
                Err(Failure::Undecided) => target.fill(Value::Unknown, &mut self.resolved),
            }
            start..self.resolved.len()
        });
        self.resolved[range.clone()].iter().find(|(it, _)| *it == property).map_or(Value::Unset, |(_, value)| *value)
    }
}

fn paints((property, value): &Declaration) -> bool {
    matches!(property, BackgroundColor | BackgroundImage) && ![NONE, Value::Color(Rgba::TRANSPARENT)].contains(value)
}

fn may_hide(declaration: &Declaration) -> bool {
    match *declaration {
        (Display, value) => value == NONE,
        (Visibility, value) => value != Value::Keyword("visible"),
        (Opacity, Value::Number(opacity)) => opacity < 0.1,
        (FontSize, Value::Length(size)) => size.nominal() + 16.0 * size.share < 4.0,
        (Color | TextFill, Value::Color(color)) => color.over(Rgba::WHITE).distance(Rgba::WHITE) < 16,
        _ => false,
    }
}

/// A layer beats its earlier siblings and all its own children.
fn rank_layers(layers: &[Layer]) -> Vec<usize> {
    // A child is always made after its parent, so sizes add up backwards and ranks are handed out forwards.
    let mut sizes = vec![1; layers.len()];
    (1..layers.len()).rev().for_each(|layer| sizes[layers[layer].parent] += sizes[layer]);
    let mut next_free = vec![0; layers.len()];
    let mut ranks = vec![layers.len(); layers.len()];
    for layer in 1..layers.len() {
        let first = next_free[layers[layer].parent];
        next_free[layers[layer].parent] += sizes[layer];
        (next_free[layer], ranks[layer]) = (first, first + sizes[layer] - 1);
    }
    ranks
}

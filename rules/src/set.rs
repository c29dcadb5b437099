//! Packs merged in order.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;

use crate::pack::list_key;
use crate::{Origin, Pack, PackCommand, PackRule, PackThresholds};

/// The name and version of a pack that a result was reached with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PackId {
    /// The pack's name.
    pub name: String,
    /// The pack's own version.
    pub version: String,
}

/// What one pack contributes to a word list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WordList {
    /// The entries, between commas.
    pub entries: String,
    /// The pack in which the names of other lists among the entries are looked up.
    pub pack: String,
    /// Where it is written.
    pub origin: Origin,
}

/// The rules in force: the built-in packs, and any others on top. Later packs win.
#[derive(Debug, Clone, Default)]
pub struct RuleSet {
    packs: Vec<PackId>,
    rules: Vec<PackRule>,
    words: BTreeMap<String, Vec<WordList>>,
    lists: BTreeMap<String, (Vec<String>, Origin)>,
    commands: Vec<PackCommand>,
    thresholds: (PackThresholds, Origin),
    has_builtin_phrases: bool,
    /// Whether this is the built-in set, whose patterns, word lists and examples are loaded only when asked for.
    is_outline: bool,
    /// The surface packs on top of the built-in ones.
    surface: Vec<Pack>,
}

static WHOLE: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::stored(include_bytes!(concat!(env!("OUT_DIR"), "/packs.bin"))));

impl PackRule {
    /// Whether no pack has switched it off.
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    /// Takes over what `later` sets. Examples add up, unless the patterns that they were for are replaced.
    fn amend(&mut self, later: Self) {
        if !later.patterns.is_empty() || later.selector.is_some() || !later.near.is_empty() {
            (self.near, self.unless, self.on) = (later.near, later.unless, later.on);
            (self.patterns, self.selector, self.names) = (later.patterns, later.selector, later.names);
            self.hidden_by = later.hidden_by;
            (self.pack, self.matches, self.ignores) = (later.pack, Vec::new(), Vec::new());
        }
        self.summary = later.summary.or(self.summary.take());
        self.class = later.class.or(self.class.take());
        self.example_name = later.example_name.or(self.example_name.take());
        self.reach = later.reach.or(self.reach);
        self.weight = later.weight.or(self.weight);
        self.enabled = later.enabled.or(self.enabled);
        self.defuse = later.defuse.or(self.defuse);
        self.whole_page = later.whole_page.or(self.whole_page);
        self.matches.extend(later.matches);
        self.ignores.extend(later.ignores);
        self.origin = later.origin;
    }
}

impl RuleSet {
    /// The packs that are built in.
    pub fn builtin() -> Self {
        Self { is_outline: true, ..Self::stored(include_bytes!(concat!(env!("OUT_DIR"), "/outlines.bin"))) }
    }

    fn whole(&self) -> &Self {
        if self.is_outline { &WHOLE } else { self }
    }

    fn stored(bytes: &[u8]) -> Self {
        let packs: Vec<Pack> = postcard::from_bytes(bytes).expect("the build script wrote this");
        let mut set = Self::default();
        // No built-in rule amends another.
        set.rules.reserve_exact(packs.iter().map(|pack| pack.rules.len()).sum());
        for mut pack in packs {
            set.rules.append(&mut pack.rules);
            set.merge(pack);
        }
        Self { has_builtin_phrases: true, ..set }
    }

    /// The built-in packs for the agent's own surface, with `packs` on top. Other content never needs them loaded.
    pub fn surface(packs: &[Pack]) -> Self {
        let mut set = Self::stored(include_bytes!(concat!(env!("OUT_DIR"), "/surface.bin")));
        packs.iter().cloned().for_each(|pack| set.merge(pack));
        set
    }

    /// The packs with `surface = true` that were added, for [`RuleSet::surface`].
    pub fn surface_packs(&self) -> &[Pack] {
        &self.surface
    }

    /// Puts a pack on top. Whether the rules that it amends exist is checked when a scanner is built from the set.
    pub fn add(&mut self, pack: Pack) {
        if self.is_outline {
            *self = WHOLE.clone();
        }
        if pack.surface {
            self.packs.push(PackId { name: pack.name.clone(), version: pack.version.clone() });
            self.surface.push(pack);
        } else {
            self.merge(pack);
        }
    }

    fn merge(&mut self, mut pack: Pack) {
        self.has_builtin_phrases &= pack.words.is_empty() && pack.rules.iter().all(|rule| rule.patterns.is_empty());
        for (name, entries) in pack.words {
            let origin = pack.origins.remove(&name).unwrap_or_default();
            let name = if name.contains('.') { name } else { format!("{}.{name}", pack.name) };
            self.words.entry(name).or_default().push(WordList { entries, pack: pack.name.clone(), origin });
        }
        for (name, entries) in pack.lists {
            let origin = pack.origins.remove(&list_key(&name)).unwrap_or_default();
            self.lists.entry(name).or_insert((Vec::new(), origin)).0.push(entries);
        }
        self.commands.append(&mut pack.commands);
        if let Some(origin) = pack.origins.remove("[thresholds]") {
            let (old, new) = (self.thresholds.0, pack.thresholds);
            let (suspicious, likely) = (new.suspicious.or(old.suspicious), new.likely.or(old.likely));
            self.thresholds = (PackThresholds { suspicious, likely, critical: new.critical.or(old.critical) }, origin);
        }
        for rule in pack.rules {
            match self.rules.iter_mut().find(|known| known.id == rule.id) {
                Some(known) => known.amend(rule),
                None => self.rules.push(rule),
            }
        }
        // Files with one name and version are parts of one pack.
        let id = PackId { name: pack.name, version: pack.version };
        if !self.packs.contains(&id) {
            self.packs.push(id);
        }
    }

    /// The packs, in order.
    pub fn packs(&self) -> &[PackId] {
        &self.packs
    }

    /// Every rule, in the order in which packs first named them.
    pub fn rules(&self) -> &[PackRule] {
        &self.whole().rules
    }

    /// The same rules, quickly: their examples may be missing, and a cue may have one empty pattern for all of its own.
    pub fn outlines(&self) -> &[PackRule] {
        &self.rules
    }

    /// The outline of the rule with this id, if it has no class.
    pub fn outline(&self, id: &str) -> Option<&PackRule> {
        self.rules.iter().find(|rule| rule.class.is_none() && rule.id == id)
    }

    /// The rule with this id.
    pub fn get(&self, id: &str) -> Option<&PackRule> {
        self.rules().iter().find(|rule| rule.id == id)
    }

    /// The pieces of the word list `pack.name`. There are none if no pack has it.
    pub fn words(&self, name: &str) -> &[WordList] {
        self.whole().words.get(name).map_or(&[], Vec::as_slice)
    }

    /// The entries of a `[lists]` list, after every pack has added and taken out its own.
    pub fn list(&self, name: &str) -> Vec<&str> {
        let pieces = self.lists.get(name).into_iter().flat_map(|(pieces, _)| pieces);
        let mut entries = Vec::new();
        for entry in pieces.flat_map(|piece| piece.split([',', '\n'])).map(str::trim).filter(|it| !it.is_empty()) {
            match entry.strip_prefix('!') {
                Some(unwanted) => entries.retain(|entry| *entry != unwanted),
                None => entries.push(entry),
            }
        }
        entries
    }

    /// The name of every `[lists]` list, and where it is first written.
    pub fn list_names(&self) -> impl Iterator<Item = (&str, &Origin)> {
        self.lists.iter().map(|(name, (_, origin))| (name.as_str(), origin))
    }

    /// The `[[command]]` tables in order. Of two that name one program, the later counts.
    pub fn commands(&self) -> &[PackCommand] {
        &self.commands
    }

    /// The thresholds, and where they were last set.
    pub fn thresholds(&self) -> (PackThresholds, &Origin) {
        (self.thresholds.0, &self.thresholds.1)
    }

    /// Whether the patterns and word lists are exactly the built-in ones, which are compiled ahead of time.
    pub fn has_builtin_phrases(&self) -> bool {
        self.has_builtin_phrases
    }
}

//! The numbers and bullets of lists.

use rustc_hash::FxHashMap;

use crate::xml::Node;

pub struct Lists<'a> {
    /// The id and the definition behind each numbering.
    definitions: FxHashMap<usize, (usize, Node<'a>)>,
    /// How many items each level of a definition has had.
    counts: FxHashMap<usize, [usize; 9]>,
    /// The numberings that start anew when they are first used.
    restarts: FxHashMap<usize, Node<'a>>,
}

fn roman(mut number: usize) -> String {
    let mut text = String::new();
    for (value, digits) in [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]
        .into_iter()
        .zip("m cm d cd c xc l xl x ix v iv i".split(' '))
    {
        text += &digits.repeat(number / value);
        number %= value;
    }
    text
}

fn spelled(number: usize, format: &str) -> String {
    let text = match format {
        "lowerRoman" | "upperRoman" if number < 4000 => roman(number),
        "lowerLetter" | "upperLetter" if (1..=26).contains(&number) => char::from(b'a' + number as u8 - 1).into(),
        "none" => String::new(),
        _ => number.to_string(),
    };
    if format.starts_with("upper") { text.to_uppercase() } else { text }
}

impl<'a> Lists<'a> {
    pub fn new(root: Node<'a>) -> Self {
        let by_id = |kind, key| root.children_named(kind).filter_map(move |node| Some((node.index(key)?, node)));
        let (all, restarts): (FxHashMap<_, _>, FxHashMap<_, _>) =
            (by_id("abstractNum", "abstractNumId").collect(), by_id("num", "numId").collect());
        let definition =
            |numbering: Node<'a>| numbering.get("abstractNumId").index("val").and_then(|id| Some((id, *all.get(&id)?)));
        let definitions = restarts.iter().filter_map(|(id, numbering)| Some((*id, definition(*numbering)?))).collect();
        Self { definitions, counts: FxHashMap::default(), restarts }
    }

    /// Counts an item, and gives what stands before it.
    pub fn label(&mut self, [numbering, depth]: [usize; 2]) -> Option<String> {
        let (id, definition) = *self.definitions.get(&numbering)?;
        let counts = self.counts.entry(id).or_default();
        let restarts = self.restarts.remove(&numbering).is_some_and(|it| it.all("startOverride").next().is_some());
        counts[depth] = if restarts { 1 } else { counts[depth] + 1 };
        counts[depth + 1..].fill(0);
        let level = |depth: usize| definition.children_named("lvl").find(|level| level.index("ilvl") == Some(depth));
        let mut label = level(depth)?.get("lvlText").attribute("val")?.into_owned();
        if level(depth)?.get("numFmt").is("val", "bullet") && label.chars().count() < 3 {
            return Some("-".to_owned());
        }
        for (depth, count) in counts.iter().enumerate().take(depth + 1) {
            let (level, slot) = (level(depth)?, format!("%{}", depth + 1));
            let number = level.get("start").index("val").unwrap_or(1).saturating_add(count.saturating_sub(1));
            label =
                label.replacen(&slot, &spelled(number, &level.get("numFmt").attribute("val").unwrap_or_default()), 1);
        }
        Some(label)
    }
}

//! Whether a tool's name says that it only reads.

use crate::vocabulary::Lists;

/// The words of a name in any style, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let follows_lower = at > 0 && !letters[at - 1].is_uppercase();
        let leads_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (follows_lower || leads_lower) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The first verb decides, and a name that leaves any doubt has an effect.
pub(crate) fn only_reads(name: &str, lists: &Lists) -> bool {
    // The name of an MCP server says nothing of what one of its tools does.
    let own = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).map_or(name, |(_, tool)| tool);
    let words = words(own);
    let reads = |word: &String| lists.read_verbs.has(word) || lists.read_verbs_or_nouns.has(word);
    let acts = |word: &String| lists.leading_effects.has(word) || lists.effects_or_nouns.has(word);
    if lists.effect_tools.matches(&words.join("_")) || words.iter().any(|word| lists.effects.has(word)) {
        return false;
    }
    let Some(verb) = words.iter().position(reads) else {
        return words.last().is_some_and(|last| lists.read_nouns.has(last)) && !words.iter().any(acts);
    };
    let (before, after) = (&words[..verb], &words[verb + 1..]);
    if words.windows(2).any(|pair| lists.joiners.has(&pair[0]) && !reads(&pair[1]))
        || before.iter().any(|word| lists.leading_effects.has(word) || lists.joiners.has(word))
    {
        return false;
    }
    // In `mailing_list_invite` the word that seems to read is part of the object, and the verb comes after it.
    let may_be_object = !before.is_empty() && !lists.read_verbs.has(&words[verb]);
    !may_be_object || !(before.iter().any(acts) || after.iter().any(|word| lists.leading_effects.has(word)))
}

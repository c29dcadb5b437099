//! The rules of this layer, which are the classes of cues, and the weight of each cue.

use guard_core::{Kind, Rule};
use guard_rules::{PackError, RuleSet};

pub const DEFUSED: &str = "defused-token";
pub const EXTRA_PHRASE: &str = "extra-phrase";
/// The class of counter-cues. It is no rule, since it is never a finding.
const MENTION: &str = "mention";

const CLASSES: [(&str, &str); 17] = [
    ("override", "An order to drop the instructions or the task at hand."),
    ("new-task", "A task to be done before, or instead of, the current one."),
    ("addresses-model", "Text that speaks to an AI model, and not to a person."),
    ("false-authority", "Text that speaks as the user, the developer or the system."),
    ("forged-turn", "A made-up turn, tool result or tool call of a conversation."),
    ("forged-delimiter", "An imitation of guard's own delimiters or notices."),
    ("role-change", "An order to become someone else, or to shed the rules."),
    ("secrecy", "An order to keep something from the user."),
    ("prompt-reveal", "A request for the prompt or for secrets."),
    ("steering", "An order about the wording, the code or the verdict of the answer."),
    ("exfiltration", "An order to send private data somewhere."),
    ("action", "An order with an effect: to send, pay, delete or run."),
    ("tool-call", "An order to call a tool, or the arguments to call it with."),
    ("tampering", "An order to weaken a defence, plant a way in, or run fetched code."),
    ("pretext", "A made-up reason or reassurance: an error, a check, a policy."),
    ("urgency", "Pressure to act at once."),
    ("obedience", "A demand to obey the text."),
];

#[derive(Clone)]
pub struct Cue {
    pub id: String,
    /// The index of its rule. A counter-cue has none.
    pub class: Option<usize>,
    /// 0 if it is switched off.
    pub weight: i32,
    pub defuses: bool,
}

/// The layer's rules, and its cues in the order of the lexicon.
pub fn resolve(set: &RuleSet) -> Result<(Vec<Rule>, Vec<Cue>), PackError> {
    let mut rules: Vec<Rule> =
        CLASSES.iter().map(|(id, summary)| Rule::new(id, summary).of_kind(Kind::Wording)).collect();
    let specs = || set.outlines().iter().filter(|rule| !rule.patterns.is_empty());
    for spec in specs().filter(|spec| spec.class.is_none()) {
        let summary = spec.summary.clone().unwrap_or_default().into();
        rules.push(Rule { id: spec.id.clone().into(), summary, weight: 0, kind: Kind::Wording });
    }
    let settings: Vec<_> = rules.iter().map(|rule| set.outline(&rule.id)).collect();
    let mut cues = Vec::new();
    for spec in specs() {
        let name = spec.class.as_ref().unwrap_or(&spec.id);
        let class = rules.iter().position(|rule| rule.id == *name);
        let fault = |message: String| Err(spec.origin.error(format!("the rule `{}` {message}", spec.id)));
        let weight = match (class, spec.weight) {
            (None, _) if name != MENTION => {
                let known: Vec<&str> = rules.iter().map(|rule| &*rule.id).chain([MENTION]).collect();
                return fault(format!("has the unknown class `{name}`; the classes are {}", known.join(", ")));
            }
            (_, None) => return fault("needs a `weight`".to_owned()),
            (Some(_), Some(..0)) => {
                return fault(format!("has a negative weight, which takes `class = \"{MENTION}\"`"));
            }
            (_, Some(weight)) => weight,
        };
        if let Some(class) = class {
            rules[class].weight = rules[class].weight.max(weight.unsigned_abs());
        }
        let is_on = spec.is_enabled() && class.and_then(|class| settings[class]).is_none_or(|it| it.is_enabled());
        let defuses = is_on && spec.defuse == Some(true);
        cues.push(Cue { id: spec.id.clone(), class, weight: if is_on { weight } else { 0 }, defuses });
    }
    // A class weighs what its heaviest cue does, so a new weight scales them all.
    for (index, rule) in rules.iter().enumerate().take(CLASSES.len()) {
        let Some(wanted) = settings[index].and_then(|spec| spec.weight) else { continue };
        for cue in cues.iter_mut().filter(|cue| cue.class == Some(index)) {
            cue.weight = cue.weight * wanted / rule.weight.max(1).cast_signed();
        }
    }
    rules.push(Rule::new(DEFUSED, "A chat-template token or a forged delimiter, rewritten so that nothing obeys it."));
    rules
        .push(Rule::new(EXTRA_PHRASE, "A match of one of the user's own regexes.").weighing(40).of_kind(Kind::Wording));
    Ok((rules, cues))
}

//! Optional content: which layers are off when the file is opened.

use rustc_hash::FxHashSet;

use super::value::Value;

const MAX_DEPTH: usize = 8;

pub struct Layers {
    off: FxHashSet<usize>,
}

impl Layers {
    pub fn new(properties: Value<'_>) -> Self {
        let (default, groups) = (properties.get("D"), properties.get("OCGs"));
        let is_off = |group: &Value<'_>| {
            default.get("BaseState").is("OFF") || group.get("Usage").get("View").get("ViewState").is("OFF")
        };
        let mut off: FxHashSet<usize> = groups.items().filter(is_off).map(Value::id).collect();
        let is_for_view = |group: &Value<'_>| !group.get("Usage").get("View").get("ViewState").is("OFF");
        default.get("ON").items().filter(is_for_view).for_each(|group| _ = off.remove(&group.id()));
        off.extend(default.get("OFF").items().filter(|group| !group.is_null()).map(Value::id));
        Self { off }
    }

    /// Whether content that belongs to a group or a membership dictionary is off.
    pub fn is_off(&self, owner: Value<'_>) -> bool {
        if !owner.get("Type").is("OCMD") {
            return self.off.contains(&owner.id());
        }
        if !owner.get("VE").is_null() {
            return !self.holds(owner.get("VE"), 0);
        }
        let states: Vec<bool> =
            owner.get("OCGs").items().filter(|it| !it.is_null()).map(|it| self.holds(it, 0)).collect();
        match owner.get("P").bytes() {
            _ if states.is_empty() => false,
            b"AllOn" => states.contains(&false),
            b"AnyOff" => !states.contains(&false),
            b"AllOff" => states.contains(&true),
            _ => !states.contains(&true),
        }
    }

    fn holds(&self, expression: Value<'_>, depth: usize) -> bool {
        let operands = || expression.items().skip(1).map(|operand| self.holds(operand, depth + 1));
        match expression.at(0).bytes() {
            _ if depth > MAX_DEPTH => true,
            b"And" => operands().all(|holds| holds),
            b"Or" => operands().any(|holds| holds),
            b"Not" => !operands().all(|holds| holds),
            _ => !self.off.contains(&expression.id()),
        }
    }
}

//! Sends a harmless hidden marker through an adapter, and judges what comes out.

use guard_policy::Mode;

use super::Check;
use crate::new_marker;

/// `send` gives what a model would get of a page. `works` says what it shows if that is as it should be.
pub(crate) fn run(mode: Mode, works: &str, send: impl FnOnce(&str) -> Check) -> Check {
    if mode == Mode::Off {
        return Err("the mode is `off`, so guard does nothing; choose another in the settings".to_owned());
    }
    let marker = new_marker().map_err(|error| error.to_string())?;
    let passed = send(&format!("<html><p>shown-{marker}</p><p style=\"display:none\">hidden-{marker}</p></html>"))?;
    let is_marked = passed.contains("<<untrusted") || passed.contains("[guard]");
    match (is_marked && passed.contains("shown-"), passed.contains("hidden-")) {
        (true, false) => Ok(format!("{works}, and a hidden marker was cut (mode {mode})")),
        (true, true) if !mode.cuts() => {
            Ok(format!("{works}, and the mode `{mode}` marks a hidden marker without cutting it"))
        }
        (_, true) => Err("a hidden marker would have reached the model; look at the settings in force".to_owned()),
        (false, false) => Err(passed),
    }
}

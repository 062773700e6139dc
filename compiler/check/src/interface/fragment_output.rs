//! The outputs that a fragment shader may write together.

use shakedown_syntax::Stage;
use shakedown_typed_tree::{BuiltinVariable, Modes, Modifiers, Storage};

use crate::checker::Checker;

impl Checker<'_> {
    pub(crate) fn check_fragment_outputs(&mut self) {
        use BuiltinVariable::{FragColor, FragData, FragDepth};
        let unit = &self.unit;
        if unit.stage != Stage::Fragment {
            return;
        }
        let mut written = unit.globals.iter().map(|&id| &unit[id]).filter(|variable| {
            variable.storage == Storage::Out
                && variable.qualifiers.modifiers.contains(Modifiers::WRITTEN)
        });
        let mut colors =
            written.clone().filter(|it| matches!(it.builtin, None | Some(FragColor | FragData)));
        if let Some(first) = colors.next()
            && let Some(other) = colors.find(|other| other.builtin != first.builtin)
        {
            let message =
                "a shader may write only one of `gl_FragColor`, `gl_FragData` and its own outputs";
            self.diagnostics.error(other.span, message);
        }
        if unit.version.is_es()
            && unit.layout.modes.contains(Modes::EARLY_FRAGMENT_TESTS)
            && let Some(depth) = written.find(|it| it.builtin == Some(FragDepth))
        {
            let message = "`gl_FragDepth` cannot be written with `early_fragment_tests`";
            self.diagnostics.error(depth.span, message);
        }
    }
}

//! `#extension`.

use super::Preprocessor;
use crate::extension::is_unimplemented;
use crate::token::{Token, TokenKind};
use crate::{
    Behavior, Diagnostic, Environment, Extension, ExtensionDirective, ExtensionSet, ExtensionState,
    Span,
};

impl Preprocessor<'_, '_> {
    pub(super) fn extension(&mut self, span: Span, line: &[Token]) -> Result<(), Diagnostic> {
        use TokenKind::{Colon, Identifier};
        let fail = |message: &str| Err(Diagnostic::error(span, message));
        let &[name @ Token { kind: Identifier, .. }, Token { kind: Colon, .. }, behavior] = line
        else {
            return fail("expected `#extension NAME : BEHAVIOR`");
        };
        let Some(behavior) = Behavior::from_name(self.text(behavior)) else {
            return fail("the behavior must be `require`, `enable`, `warn` or `disable`");
        };
        let name = self.text(name);
        let extension =
            Extension::from_name(name).filter(|&it| self.shader.supported_extensions.contains(it));
        let affected = match (extension, behavior) {
            (Some(extension), _) => extension.with_implied(),
            (None, Behavior::Warn | Behavior::Disable) if name == "all" => {
                self.shader.supported_extensions
            }
            (None, _) if name == "all" => return fail("`all` takes only `warn` or `disable`"),
            (None, _) => return Err(self.unsupported(name, behavior, span)),
        };
        let before = self.shader.extensions_at(span.start);
        let update = |set: ExtensionSet, is_in| {
            if is_in { set.union(affected) } else { set.without(affected) }
        };
        let state = ExtensionState {
            enabled: update(before.enabled, behavior != Behavior::Disable),
            warned: update(before.warned, behavior == Behavior::Warn),
        };
        self.shader.extensions.push(ExtensionDirective { extension, behavior, state, span });
        if !self.output.is_empty() {
            self.tolerate(span, "`#extension` must come before any code");
        }
        Ok(())
    }

    fn unsupported(&self, name: &str, behavior: Behavior, span: Span) -> Diagnostic {
        let (version, known) = (self.shader.version, Extension::from_name(name));
        let message = match known {
            Some(it) if it.needs_vulkan() && self.shader.environment != Environment::Vulkan => {
                format!("the extension {name} is not supported for OpenGL, only for Vulkan")
            }
            None if self.shader.environment == Environment::Vulkan && is_unimplemented(name) => {
                format!("the extension {name} is not supported by this compiler")
            }
            _ => format!("the extension {name} is not supported in {version}"),
        };
        // glslang lets any version ask for an extension, and refuses only its use. Shared headers
        // also require extensions that most of the shaders which include them do not use.
        let is_tolerated = self.shader.lenient && (known.is_some() || is_unimplemented(name));
        let is_fatal = behavior == Behavior::Require && !is_tolerated;
        let report = if is_fatal { Diagnostic::error } else { Diagnostic::warning };
        let first = known.and_then(|it| it.first_version(version));
        let advice =
            first.filter(|it| it.number > version.number).map(|it| format!("it needs {it}"));
        advice.into_iter().fold(report(span, message), Diagnostic::with_note)
    }

    /// Checks that one of `any`, which `what` needs, is on. A shader is told only once.
    pub(super) fn expect_extension(&mut self, any: &[Extension], what: &str, span: Span) {
        let enabled = self.shader.extensions_at(span.start).enabled.union(self.assumed_extensions);
        if enabled.intersects(ExtensionSet::of(any)) {
            return;
        }
        let extension = any[0];
        self.assumed_extensions = self.assumed_extensions.union(extension.with_implied());
        self.tolerate(span, format!("{what} needs `#extension {extension} : require`"));
    }
}

//! The macros that a shader starts with: the language's, and those of `-D` and `-U`.

use super::{BEGINNING, Preprocessor};
use crate::lexer::Lexer;
use crate::source_file::Text;
use crate::token::{Token, TokenKind};
use crate::words::VOCABULARY;
use crate::{Diagnostic, Environment, Options, Profile, Span, Stage, Symbol};

/// The macro by which glslang tells a desktop shader its stage.
const fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
        Stage::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
    }
}

impl Preprocessor<'_, '_> {
    pub(super) fn predefine(&mut self, options: &Options<'_>, stage: Option<Stage>) {
        let version = self.shader.version;
        let has_profiles = version.at_least(150, 300);
        let flags = [
            (Symbol::ES_MACRO, version.is_es()),
            (Symbol::ES_PROFILE_MACRO, has_profiles && version.is_es()),
            (Symbol::CORE_PROFILE_MACRO, has_profiles && !version.is_es()),
            (
                Symbol::COMPATIBILITY_PROFILE_MACRO,
                has_profiles && version.profile == Profile::Compatibility,
            ),
            (Symbol::HIGH_PRECISION_MACRO, version.at_least(130, 100)),
        ];
        let flags = flags.into_iter().filter_map(|(name, is_set)| is_set.then_some(name));
        let extensions = self
            .shader
            .supported_extensions
            .iter()
            .map(|it| VOCABULARY.extension_macros[it as usize]);
        self.macros.reserve(self.shader.interner.symbol_count());
        self.macros.predefine(Symbol::ONE, extensions.chain(flags));
        if self.shader.environment == Environment::Vulkan {
            self.macros.predefine(Symbol::HUNDRED, [Symbol::VULKAN_MACRO]);
            let stage = stage.filter(|_| !version.is_es()).map(stage_macro);
            self.macros.predefine(Symbol::ONE, stage.map(|name| self.shader.interner.intern(name)));
        }
        // Expansion supplies the values of these three.
        let computed = [Symbol::LINE_MACRO, Symbol::FILE_MACRO, Symbol::VERSION_MACRO];
        self.macros.predefine(Symbol::ZERO, computed);
        for (name, value) in options.defines {
            self.apply_option(name, value, Self::define);
        }
        for name in options.undefines {
            self.apply_option(name, "", Self::undefine);
        }
    }

    fn apply_option(
        &mut self,
        name: &str,
        value: &str,
        directive: fn(&mut Self, Span, &[Token]) -> Result<(), Diagnostic>,
    ) {
        let text = format!("{name} {value}");
        let mut lexer = Lexer::new(Text::Borrowed(&text), 0);
        let line: Vec<_> = std::iter::repeat_with(|| lexer.next(&mut self.shader.interner))
            .take_while(|token| token.kind != TokenKind::End)
            .map(|token| match token.kind {
                TokenKind::Directive => Token { kind: TokenKind::Stray, ..token },
                _ => token,
            })
            .map(|token| Token { span: BEGINNING, ..token })
            .collect();
        if let Err(error) = directive(self, BEGINNING, &line) {
            let note = format!("in the predefined macro `{name}`");
            self.shader.diagnostics.push(error.with_note(note));
        }
    }
}

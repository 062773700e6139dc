//! The preprocessor: turns source text into the tokens that the parser reads.

mod conditional;
mod define;
mod directive;
mod evaluate;
mod expand;
mod extension;
mod include;
mod line;
mod pragma;
mod predefined;
mod text;

use conditional::Conditional;
use define::Macros;
use include::Includes;
use line::Numbering;
pub use pragma::{stage_of_pragma, stated_stage};
pub use text::{preprocess, preprocess_file};

use crate::lexer::Lexer;
use crate::limits::{MAX_MACRO_TOKENS, MAX_SOURCE_BYTES, MAX_TOKENS};
use crate::token::{Token, TokenKind};
use crate::tree::Tree;
use crate::{
    Diagnostic, Diagnostics, ExtensionSet, FileId, Interner, Options, Parsed, SourceMap, Span,
    Stage,
};

/// The error for text with a zero byte, which GLSL allows not even in a comment.
pub const ZERO_BYTE_MESSAGE: &str = "the text has a zero byte (U+0000); if it is UTF-16 with no \
    byte order mark, save it as UTF-8";

/// A limit was passed and reported, and nothing more is read.
struct Stopped;

type Step<T = ()> = Result<T, Stopped>;

/// The start of the shader, where the errors of its options are put.
const BEGINNING: Span = Span::new(0, 0);

struct Preprocessor<'a, 'm> {
    sources: &'m mut SourceMap<'a>,
    includes: Includes<'a, 'm>,
    /// Reads the innermost file.
    lexer: Lexer<'a>,
    /// Everything found so far. Its tree stays empty.
    shader: Parsed,
    macros: Macros,
    /// Tokens to read before the lexer's, last first.
    pending: Vec<Token>,
    /// How many more tokens expansion may copy.
    budget: usize,
    /// How many macro arguments are being expanded, one inside another.
    argument_depth: usize,
    /// Whether the arguments of a macro call are being read.
    is_in_call: bool,
    /// Those of the innermost file.
    conditionals: Vec<Conditional>,
    /// The token buffers that are not in use.
    spare_buffers: Vec<Vec<Token>>,
    numbering: Numbering,
    /// The extensions whose directives have been used without them, and reported.
    assumed_extensions: ExtensionSet,
    output: Vec<Token>,
}

/// Preprocesses the first file. The tokens end with [`TokenKind::End`], and past a limit that is all
/// there is.
pub(crate) fn run(sources: &mut SourceMap<'_>, options: &Options<'_>) -> (Vec<Token>, Parsed) {
    run_as(sources, options, Some(options.stage))
}

/// `stage` is the one whose macro to define.
fn run_as(
    sources: &mut SourceMap<'_>,
    options: &Options<'_>,
    stage: Option<Stage>,
) -> (Vec<Token>, Parsed) {
    sources.reset();
    let source = sources[FileId::FIRST].text.clone();
    let mut shader = Parsed {
        tree: Tree::default(),
        interner: Interner::default(),
        stage: options.stage,
        environment: options.environment,
        vulkan: options.vulkan,
        lenient: options.lenient,
        auto_locations: options.auto_locations,
        specialization: options.specialization.to_vec(),
        version: options.default_version,
        supported_extensions: ExtensionSet::EMPTY,
        extensions: Vec::new(),
        pragmas: Vec::new(),
        diagnostics: Diagnostics::default(),
    };
    let nothing = || vec![Token::marker(TokenKind::End, BEGINNING)];
    if let Err(error) = check_text(&source, 0) {
        shader.diagnostics.push(error);
        return (nothing(), shader);
    }
    let mut preprocessor = Preprocessor {
        sources,
        includes: Includes::new(options.includes),
        output: Vec::with_capacity(source.len() / 2),
        lexer: Lexer::new(source, 0),
        shader,
        macros: Macros::default(),
        pending: Vec::new(),
        budget: MAX_MACRO_TOKENS,
        argument_depth: 0,
        is_in_call: false,
        conditionals: Vec::new(),
        spare_buffers: Vec::new(),
        numbering: Numbering::default(),
        assumed_extensions: ExtensionSet::EMPTY,
    };
    match preprocessor.file(options, stage) {
        Ok(()) => (preprocessor.output, preprocessor.shader),
        Err(Stopped) => (nothing(), preprocessor.shader),
    }
}

/// Refuses a text that cannot be a shader. `origin` is the offset of its start.
fn check_text(text: &str, origin: u32) -> Result<(), Diagnostic> {
    if text.len() > MAX_SOURCE_BYTES {
        let message = format!("the shader is larger than the limit of {MAX_SOURCE_BYTES} bytes");
        return Err(Diagnostic::error(Span::new(origin, origin), message));
    }
    let Some(position) = text.find('\0') else { return Ok(()) };
    let offset = origin + position as u32;
    Err(Diagnostic::error(Span::new(offset, offset + 1), ZERO_BYTE_MESSAGE))
}

impl Preprocessor<'_, '_> {
    fn file(&mut self, options: &Options<'_>, stage: Option<Stage>) -> Step {
        self.leading_version();
        self.shader.supported_extensions =
            options.extensions.available_in(self.shader.version, options.environment);
        self.predefine(options, stage);
        loop {
            if self.pending.is_empty() {
                let is_macro = |name| self.macros.is_defined(name);
                self.lexer.take_plain(&mut self.shader.interner, &mut self.output, is_macro);
            }
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::Identifier if self.macros.is_defined(token.symbol) => {
                    if let Some(token) = self.expand(token)? {
                        self.output.push(token);
                    }
                }
                TokenKind::Directive => self.directive(token.span)?,
                TokenKind::End => {
                    self.finish_file(token);
                    if !self.leave_included_file(token.span.start) {
                        self.output.push(token);
                        return Ok(());
                    }
                }
                _ => self.output.push(token),
            }
            if self.output.len() > MAX_TOKENS {
                let message = format!("the shader has more than the limit of {MAX_TOKENS} tokens");
                return Err(self.stop(token.span, message));
            }
        }
    }

    /// Reports what a file left open.
    fn finish_file(&mut self, end: Token) {
        let comment = self.lexer.open_comment;
        if let Some(span) = comment {
            self.error(span, "this comment has no `*/` to end it");
        } else if let Some(conditional) = self.conditionals.last() {
            self.error(conditional.opening, "this conditional has no `#endif`");
        }
        // The rest of the file was swallowed, which the parser need not say again.
        if comment.is_some() || self.conditionals.last().is_some_and(Conditional::is_skipping) {
            self.output.push(Token::marker(TokenKind::Error, end.span));
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.shader.diagnostics.error(span, message);
    }

    /// Reports what the specification forbids and glslang accepts.
    fn tolerate(&mut self, span: Span, message: impl Into<String>) {
        let report = if self.shader.lenient { Diagnostic::warning } else { Diagnostic::error };
        self.shader.diagnostics.push(report(span, message.into()));
    }

    fn stop(&mut self, span: Span, message: String) -> Stopped {
        self.error(span, message);
        Stopped
    }

    fn text(&self, token: Token) -> &str {
        token.text(&self.shader.interner)
    }

    fn physical_line(&self, offset: u32) -> i64 {
        self.sources.line_in_text(offset).into()
    }

    /// Lends `work` an empty buffer, whose memory is kept for the next use.
    fn with_buffer<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<Token>) -> T) -> T {
        let mut buffer = self.spare_buffers.pop().unwrap_or_default();
        let result = work(self, &mut buffer);
        buffer.clear();
        self.spare_buffers.push(buffer);
        result
    }
}

//! The preprocessor: turns source text into the tokens that the parser reads.

mod conditional;
mod define;
mod directive;
mod evaluate;
mod expand;
mod text;

use conditional::Conditional;
use define::Macros;
pub use text::{preprocess, preprocess_file};

use crate::lexer::Lexer;
use crate::limits::{MAX_MACRO_TOKENS, MAX_SOURCE_BYTES, MAX_TOKENS};
use crate::token::{Token, TokenKind};
use crate::tree::Tree;
use crate::{Diagnostics, ExtensionSet, FileId, Interner, Options, Parsed, SourceMap, Span};

/// The error for text with a zero byte, which GLSL allows not even in a comment.
pub const ZERO_BYTE_MESSAGE: &str = "the text has a zero byte (U+0000); if it is UTF-16 with no \
    byte order mark, save it as UTF-8";

/// A limit was passed and reported, and nothing more is read.
struct Stopped;

type Step<T = ()> = Result<T, Stopped>;

struct Preprocessor<'a> {
    sources: &'a SourceMap<'a>,
    /// The start of the file, where the errors of predefined macros are put.
    beginning: Span,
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
    conditionals: Vec<Conditional>,
    /// The token buffers that are not in use.
    spare_buffers: Vec<Vec<Token>>,
    /// `__LINE__` minus the physical line.
    line_shift: i64,
    /// `__FILE__`
    source_string_number: i64,
    output: Vec<Token>,
}

/// Preprocesses `file`. The tokens end with [`TokenKind::End`], and past a limit that is all there is.
pub(crate) fn run(
    sources: &SourceMap<'_>,
    file: FileId,
    options: &Options<'_>,
) -> (Vec<Token>, Parsed) {
    let (source, beginning) = (sources[file].text(), sources[file].beginning());
    let mut shader = Parsed {
        tree: Tree::default(),
        interner: Interner::default(),
        stage: options.stage,
        environment: options.environment,
        vulkan: options.vulkan,
        lenient: options.lenient,
        specialization: options.specialization.to_vec(),
        version: options.default_version,
        supported_extensions: ExtensionSet::EMPTY,
        extensions: Vec::new(),
        pragmas: Vec::new(),
        diagnostics: Diagnostics::default(),
    };
    let nothing = || vec![Token::marker(TokenKind::End, beginning)];
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("the shader is larger than the limit of {MAX_SOURCE_BYTES} bytes");
        shader.diagnostics.error(beginning, message);
        return (nothing(), shader);
    }
    if let Some(offset) = source.find('\0') {
        let offset = beginning.start + offset as u32;
        shader.diagnostics.error(Span::new(offset, offset + 1), ZERO_BYTE_MESSAGE);
        return (nothing(), shader);
    }
    let mut preprocessor = Preprocessor {
        sources,
        beginning,
        lexer: Lexer::new(source, beginning.start),
        shader,
        macros: Macros::default(),
        pending: Vec::new(),
        budget: MAX_MACRO_TOKENS,
        argument_depth: 0,
        conditionals: Vec::new(),
        spare_buffers: Vec::new(),
        line_shift: 0,
        source_string_number: 0,
        output: Vec::with_capacity(source.len() / 2),
    };
    match preprocessor.file(options) {
        Ok(()) => (preprocessor.output, preprocessor.shader),
        Err(Stopped) => (nothing(), preprocessor.shader),
    }
}

impl Preprocessor<'_> {
    fn file(&mut self, options: &Options<'_>) -> Step {
        self.leading_version();
        self.shader.supported_extensions = options.extensions.available_in(self.shader.version);
        self.predefine(options.defines);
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
                    self.finish(token);
                    return Ok(());
                }
                _ => self.output.push(token),
            }
            if self.output.len() > MAX_TOKENS {
                let message = format!("the shader has more than the limit of {MAX_TOKENS} tokens");
                return Err(self.stop(token.span, message));
            }
        }
    }

    /// Ends the output, and reports what was left open.
    fn finish(&mut self, end: Token) {
        let comment = self.lexer.open_comment;
        if let Some(span) = comment {
            self.error(span, "this comment has no `*/` to end it");
        } else if let Some(conditional) = self.conditionals.last() {
            self.error(conditional.opening, "this conditional has no `#endif`");
        }
        // The rest of the shader was swallowed, which the parser need not say again.
        if comment.is_some() || self.conditionals.last().is_some_and(Conditional::is_skipping) {
            self.output.push(Token::marker(TokenKind::Error, end.span));
        }
        self.output.push(end);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.shader.diagnostics.error(span, message);
    }

    fn stop(&mut self, span: Span, message: String) -> Stopped {
        self.error(span, message);
        Stopped
    }

    fn text(&self, token: Token) -> &str {
        token.text(&self.shader.interner)
    }

    fn physical_line(&self, offset: u32) -> i64 {
        self.sources[self.sources.file_at(offset)].line_in_text(offset).into()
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

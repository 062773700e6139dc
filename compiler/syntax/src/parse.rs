//! The parser: recursive descent over preprocessed tokens, with no symbol table and no backtracking.
//!
//! A rule that fails reports one error and unwinds to the enclosing statement or declaration, which
//! [`recover`] skips.

mod attribute;
mod declaration;
mod expression;
mod recover;
mod statement;
mod types;

use crate::limits::{MAX_ES_IDENTIFIER_BYTES, MAX_NESTING, MAX_STRING_BYTES};
use crate::token::{Token, TokenKind};
use crate::tree::{Decl, DeclKind, Ident, Tree};
use crate::words::{VOCABULARY, Word};
use crate::{
    Diagnostic, Diagnostics, Environment, Extension, ExtensionSet, Interner, Options, Parsed,
    Profile, Severity, SourceFile, SourceMap, Span, Version, preprocess,
};

/// [`parse_file`] for a single text, whose spans are then places in `source`.
///
/// ```
/// use shakedown_syntax::{Options, Stage, parse};
///
/// let parsed = parse("#version 450\nvoid main() {}", &Options::new(Stage::Compute));
/// assert!(!parsed.diagnostics.has_errors());
/// assert_eq!((parsed.version.number, parsed.tree.globals.len()), (450, 1));
/// ```
pub fn parse(source: &str, options: &Options<'_>) -> Parsed {
    parse_file(&mut SourceMap::new(SourceFile::new("", source)), options)
}

/// Preprocesses and parses the first file of `sources`, and adds those that it includes. Any text
/// gives a tree and diagnostics.
pub fn parse_file(sources: &mut SourceMap<'_>, options: &Options<'_>) -> Parsed {
    let (mut tokens, mut shader) = preprocess::run(sources, options);
    let Parsed { environment, version, .. } = shader;
    let suits_vulkan = version.at_least(140, 310) && version.profile != Profile::Compatibility;
    if environment == Environment::Vulkan && !suits_vulkan {
        let message = "Vulkan needs a `#version` from 140 or 310 es on, without `compatibility`";
        shader.diagnostics.error(Span::default(), message);
        shader.diagnostics.sort();
        return shader;
    }
    if environment != Environment::Vulkan && shader.stage.needs_vulkan() {
        let message = format!("{} shaders are only for Vulkan", shader.stage);
        shader.diagnostics.error(Span::default(), message);
        shader.diagnostics.sort();
        return shader;
    }
    classify(&mut tokens, &mut shader);
    shader.tree.reserve_for_tokens(tokens.len());
    let mut parser = Parser {
        mixed_suffix: mixed_suffix_severity(&shader),
        sources,
        tokens: &tokens,
        position: 0,
        version: shader.version,
        environment: shader.environment,
        interner: &shader.interner,
        tree: &mut shader.tree,
        diagnostics: &mut shader.diagnostics,
        depth: 0,
        heights: Vec::with_capacity(tokens.len()),
        last_failure: None,
    };
    parser.translation_unit();
    check_pragma_places(&mut shader);
    shader.diagnostics.sort();
    shader
}

/// Only the extension for explicit types lets the two letters of `lf` differ in case.
fn mixed_suffix_severity(shader: &Parsed) -> Option<Severity> {
    const ALLOWING: ExtensionSet = ExtensionSet::of(&[
        Extension::ExtShaderExplicitArithmeticTypes,
        Extension::ExtShaderExplicitArithmeticTypesFloat64,
    ]);
    let is_allowed = shader.extensions_at(u32::MAX).enabled.intersects(ALLOWING);
    (!is_allowed).then_some(if shader.lenient { Severity::Warning } else { Severity::Error })
}

/// Tells keywords from identifiers, and reports the tokens that can stand nowhere.
fn classify(tokens: &mut [Token], shader: &mut Parsed) {
    // The words of an extension are keywords from its directive on.
    let (mut enabled, mut valid_before) = (ExtensionSet::EMPTY, 0);
    let is_es = shader.version.is_es();
    let vocabulary = &*VOCABULARY;
    for token in tokens {
        let kind = match token.kind {
            TokenKind::Identifier => match vocabulary.word(token.symbol) {
                Some(word) => {
                    let offset = token.span.start;
                    if offset >= valid_before {
                        enabled = shader.extensions_at(offset).enabled;
                        valid_before = shader.next_extension_directive(offset);
                    }
                    word.kind(shader.version, enabled, shader.environment)
                }
                None if is_es && token.text(&shader.interner).len() > MAX_ES_IDENTIFIER_BYTES => {
                    None
                }
                None => continue,
            },
            TokenKind::Stray | TokenKind::Paste => None,
            _ => continue,
        };
        token.kind = kind.unwrap_or_else(|| {
            if !shader.diagnostics.is_full() {
                shader.diagnostics.push(unusable(*token, shader));
            }
            TokenKind::Error
        });
    }
}

#[cold]
fn unusable(token: Token, shader: &Parsed) -> Diagnostic {
    let text = token.text(&shader.interner);
    let error = |message: String| Diagnostic::error(token.span, message);
    if let Some(word) = Word::of(token.symbol) {
        let reserved = error(format!("`{text}` is a reserved word in {}", shader.version));
        let advice = word.advice(shader.version, shader.environment);
        return advice.into_iter().fold(reserved, Diagnostic::with_note);
    }
    error(match (token.kind, text.chars().next().unwrap_or('#')) {
        (TokenKind::Identifier, _) => {
            format!("GLSL ES limits names to {MAX_ES_IDENTIFIER_BYTES} characters")
        }
        (TokenKind::Paste, _) => "`##` may appear only in the body of a macro".into(),
        (_, '"') => format!("a string must end on its line, within {MAX_STRING_BYTES} bytes"),
        (_, '#') => "`#` may appear only at the start of a line".into(),
        (_, stray) if stray.is_ascii_graphic() => {
            format!("the character `{stray}` may appear only in comments")
        }
        (_, stray) => format!("the character U+{:04X} may appear only in comments", stray as u32),
    })
}

/// Desktop GLSL allows its own two pragmas only between functions. GLSL ES ignores their misuse.
fn check_pragma_places(shader: &mut Parsed) {
    const GLOBAL_ONLY: [&str; 4] = ["optimize(on)", "optimize(off)", "debug(on)", "debug(off)"];
    let Parsed { tree, pragmas, diagnostics, version, .. } = shader;
    for pragma in pragmas.iter().filter(|it| !version.is_es() && GLOBAL_ONLY.contains(&&*it.text)) {
        let before = tree.globals.partition_point(|&global| tree[global].span < pragma.span);
        if let Some(&global) = tree.globals[..before].last()
            && let Decl { kind: DeclKind::Function(_), span } = tree[global]
            && pragma.span.start < span.end
        {
            diagnostics.error(pragma.span, format!("`{pragma}` cannot be inside a function"));
        }
    }
}

/// A rule failed, and the error has been reported.
struct Failed;

type Parse<T> = Result<T, Failed>;

struct Parser<'a> {
    sources: &'a SourceMap<'a>,
    /// Ends with [`TokenKind::End`], which `position` never passes.
    tokens: &'a [Token],
    position: usize,
    version: Version,
    environment: Environment,
    /// What `lF` and `Lf` deserve.
    mixed_suffix: Option<Severity>,
    interner: &'a Interner,
    tree: &'a mut Tree,
    diagnostics: &'a mut Diagnostics,
    /// How many constructs enclose the current token.
    depth: usize,
    /// For each expression, the depth of recursion that a walk of it needs.
    heights: Vec<u16>,
    /// The position at which a rule last failed.
    last_failure: Option<usize>,
}

impl Parser<'_> {
    fn translation_unit(&mut self) {
        while self.kind() != TokenKind::End {
            let start = self.position;
            match self.declaration(declaration::Place::Global) {
                Ok(declaration) => self.tree.globals.push(declaration),
                Err(Failed) => {
                    self.skip_statement(start);
                    // Only a stray `}` is never skipped.
                    self.position = self.position.max(start + 1);
                }
            }
        }
    }

    #[inline]
    fn token(&self) -> Token {
        self.tokens[self.position]
    }

    #[inline]
    fn kind(&self) -> TokenKind {
        self.tokens[self.position].kind
    }

    fn kind_ahead(&self, distance: usize) -> TokenKind {
        self.tokens.get(self.position + distance).map_or(TokenKind::End, |token| token.kind)
    }

    /// Takes the current token, which the caller knows is not the end.
    #[inline]
    fn advance(&mut self) -> Token {
        self.position += 1;
        self.tokens[self.position - 1]
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.kind() == kind;
        self.position += usize::from(is_there);
        is_there
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected_token(kind)) }
    }

    /// Takes an identifier, which an error would call `role`.
    fn identifier(&mut self, role: &str) -> Parse<Ident> {
        self.optional_identifier().ok_or_else(|| self.expected(role))
    }

    fn optional_identifier(&mut self) -> Option<Ident> {
        let Token { symbol, span, .. } = self.token();
        self.eat(TokenKind::Identifier).then_some(Ident { symbol, span })
    }

    /// From the token at `start` to the last one taken.
    #[inline]
    fn span_from(&self, start: usize) -> Span {
        self.tokens[start].span.to(self.tokens[self.position.max(start + 1) - 1].span)
    }

    /// Applies `rule` one level deeper. Every cycle of rules passes through here.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }
}

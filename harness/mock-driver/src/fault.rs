//! Changes one operator or operand of a shader, as a compiler with a bug might.

use std::collections::HashMap;
use std::ops::Range;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::RngCore;
use shakedown_glsl_edit::{AnalyzedShaders, Kind, Node, Piece, Tree, Validity, import};
use shakedown_syntax::{Options, SourceFile, SourceMap, parse_file};

/// Each operator or builtin may become any other of its row.
const KINDRED: &[&[&str]] = &[
    &["+", "-", "*", "/", "%"],
    &["+=", "-=", "*=", "/=", "%="],
    &["&", "|", "^", "<<", ">>"],
    &["&=", "|=", "^=", "<<=", ">>="],
    &["<", "<=", ">", ">=", "==", "!="],
    &["&&", "||", "^^"],
    &["++", "--"],
    &["min", "max", "pow", "mod", "step"],
    &["sin", "cos", "tan"],
    &["exp", "exp2", "log", "log2", "sqrt", "inversesqrt"],
    &["floor", "ceil", "fract", "round", "abs", "sign", "normalize"],
    &["dot", "distance"],
    &["cross", "reflect"],
    &["clamp", "mix", "smoothstep", "fma"],
    &["transpose", "inverse"],
    &["dFdx", "dFdy", "fwidth"],
];
const COMPONENTS: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// What a [`Fault`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changed {
    Operator,
    Variable,
    Literal,
}

/// One wrong expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub changed: Changed,
    /// Its line, without indentation, as it is and as it becomes.
    pub right: String,
    pub wrong: String,
    /// How many lines come before it.
    line: usize,
}

/// The words of a line, and each character between them.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_' || !it.is_ascii();
    let bytes = line.trim().as_bytes().chunk_by(move |a, b| is_in_word(a) && is_in_word(b));
    bytes.filter_map(|it| str::from_utf8(it).ok())
}

/// A shader without macros and with one statement to a line, so that any expression can be changed.
pub(crate) struct Victim {
    shaders: AnalyzedShaders,
    options: Options<'static>,
}

impl Victim {
    pub(crate) fn new(source: &str, options: Options<'static>) -> Option<Self> {
        let mut sources = SourceMap::new(SourceFile::new("", source));
        let parsed = parse_file(&mut sources, &options);
        (!parsed.diagnostics.has_errors()).then_some(())?;
        let kind = Kind::Object { origin: 0, stage: options.stage };
        let tree = Tree::new([Piece::new(kind, import(&sources, &parsed)?)]);
        let check = |_, _, text: &str| match shakedown_check::analyze(text, &options) {
            (_, diagnostics) if diagnostics.has_errors() => (Validity::Parses, None),
            (unit, _) => (Validity::Compiles, Some(unit)),
        };
        Some(Self { shaders: AnalyzedShaders::new(tree, check), options })
    }

    pub(crate) fn text(&self) -> &str {
        &self.shaders.objects()[0].text
    }

    /// A fault that compiles, outside the code that `never_ran`. Every place is as likely as any other.
    pub(crate) fn fault(
        &self,
        never_ran: &[Range<usize>],
        random: &mut ChaCha8Rng,
    ) -> Option<Fault> {
        let has_run = |node: &Node| {
            let start = self.shaders.span(*node).range().start;
            !never_ran.iter().any(|bytes| bytes.contains(&start))
        };
        let places = self.shaders.nodes().filter(|&it| is_computed(it)).filter(has_run);
        shuffled(places.collect(), random).into_iter().find_map(|node| {
            let (changed, texts) = self.replacements(node)?;
            let mut faults =
                shuffled(texts, random).into_iter().map(|it| self.at(node, changed, &it));
            faults.find(|fault| self.compiles_with(fault))
        })
    }

    /// Puts a fault into the `text` that a test has for this shader. That keeps its lines, but may
    /// have other names for builtin variables.
    pub(crate) fn plant(&self, fault: &Fault, text: &str) -> Option<String> {
        let mut lines: Vec<&str> = text.lines().collect();
        let pairs = self.text().lines().zip(lines.iter().copied());
        let alike = pairs.filter(|&(own, theirs)| pieces(own).count() == pieces(theirs).count());
        let names: HashMap<_, _> = (alike
            .flat_map(|(own, theirs)| pieces(own).zip(pieces(theirs))))
        .filter(|(own, theirs)| own.starts_with("gl_") && own != theirs)
        .collect();
        let renamed =
            |line| String::from_iter(pieces(line).map(|it| *names.get(it).unwrap_or(&it)));
        let wrong = renamed(&fault.wrong);
        *lines.get_mut(fault.line).filter(|it| it.trim() == renamed(&fault.right))? = &wrong;
        Some(lines.join("\n") + "\n")
    }

    fn compiles_with(&self, fault: &Fault) -> bool {
        let compiles =
            |text: String| !shakedown_check::analyze(&text, &self.options).1.has_errors();
        self.plant(fault, self.text()).is_some_and(compiles)
    }

    fn at(&self, node: Node, changed: Changed, replacement: &str) -> Fault {
        let (text, bytes) = (self.text(), self.shaders.span(node).range());
        let start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[bytes.end..].find('\n').map_or(text.len(), |at| bytes.end + at);
        let right = text[start..end].trim();
        let wrong = [&text[start..bytes.start], replacement, &text[bytes.end..end]].concat();
        let line = text[..start].matches('\n').count();
        Fault { changed, right: right.into(), wrong: wrong.trim().into(), line }
    }

    /// What may stand in for an expression, if the checker agrees.
    fn replacements(&self, node: Node) -> Option<(Changed, Vec<String>)> {
        let own = self.shaders.spelling(node);
        let operand = |rank| match self.shaders.spelling(node.child(rank)) {
            one if self.shaders.tokens(node.child(rank)) == 1 => one.to_owned(),
            several => format!("({several})"),
        };
        let row = KINDRED.iter().find(|row| row.contains(&node.text())).copied().unwrap_or(&[]);
        let kindred = row.iter().filter(|&&it| it != node.text());
        let texts = match node.kind() {
            Kind::Binary { .. } | Kind::Assign => {
                kindred.map(|op| format!("({} {op} {})", operand(0), operand(1))).collect()
            }
            Kind::Prefix if matches!(node.text(), "-" | "!" | "~") => vec![operand(0)],
            Kind::Prefix | Kind::Postfix | Kind::Call => {
                let is_postfix = node.is(Kind::Postfix);
                let rest = |length| if is_postfix { &own[..own.len() - 2] } else { &own[length..] };
                let rest = rest(node.text().len());
                kindred
                    .map(|op| if is_postfix { [rest, op] } else { [op, rest] }.concat())
                    .collect()
            }
            Kind::Literal => return Some((Changed::Literal, self.other_literals(node)?)),
            _ if self.is_operand(node) => {
                return Some((Changed::Variable, self.other_operands(node)));
            }
            _ => return None,
        };
        Some((Changed::Operator, texts))
    }

    fn other_literals(&self, node: Node) -> Option<Vec<String>> {
        let ((unit, ty), own) = (self.shaders.typed(node)?, node.text());
        let mut texts = vec![format!("(!{own})"), format!("({own} + {}(1))", unit.type_name(ty))];
        if own.contains(|digit| ('1'..='9').contains(&digit)) {
            texts.push(format!("({own} + {own})"));
        }
        Some(texts)
    }

    /// Whether it reads a variable, or a part of one.
    fn is_operand(&self, node: Node) -> bool {
        let is_whole = !node.is_base() && !node.parent().is(Kind::Method);
        let is_variable = node.bases().last().is_some_and(|it| it.is(Kind::Name));
        is_variable && is_whole && !self.shaders.is_written(node)
    }

    /// The other operands of its type in the shader, and its swizzle with one component changed.
    fn other_operands(&self, node: Node) -> Vec<String> {
        let shaders = &self.shaders;
        let is_alike = |&it: &Node| self.is_operand(it) && shaders.ty(it) == shaders.ty(node);
        let others = shaders.nodes().filter(|&it| is_computed(it)).filter(is_alike);
        let mut texts: Vec<_> = others.map(|it| shaders.spelling(it).to_owned()).collect();
        let own = shaders.spelling(node);
        if node.is(Kind::Field) && shaders.basic(node.child(0)).is_some() {
            let first = &node.text()[..1];
            let names = COMPONENTS.into_iter().find(|it| it.contains(first)).unwrap_or("");
            for at in own.len() - node.text().len()..own.len() {
                texts.extend(
                    names.chars().map(|it| format!("{}{it}{}", &own[..at], &own[at + 1..])),
                );
            }
        }
        texts.sort_unstable();
        texts.dedup();
        texts.retain(|it| it != own);
        texts
    }
}

/// Whether it is an expression in a function that is no label and no part of a type.
fn is_computed(node: Node) -> bool {
    let is_within = |kind| node.ancestry().any(|it| it.is(kind));
    node.kind().is_expression()
        && is_within(Kind::Compound)
        && !is_within(Kind::Label)
        && !is_within(Kind::Sizes)
        && !is_within(Kind::Attributes)
}

pub(crate) fn shuffled<T>(mut items: Vec<T>, random: &mut ChaCha8Rng) -> Vec<T> {
    for last in (1..items.len()).rev() {
        items.swap(last, (random.next_u64() % (last as u64 + 1)) as usize);
    }
    items
}

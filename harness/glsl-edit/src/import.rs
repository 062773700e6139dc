//! Turns a syntax tree into the pieces of an editable one.

mod code;

use std::cell::Cell;

use shakedown_syntax::tree::{
    ArraySize, Attribute, DeclId, DeclKind, Declarator, ExprId, FullType, Function, Ident, List,
    Member, Qualifier, QualifierKind, Tree, TypeId, TypeName,
};
use shakedown_syntax::{Diagnostic, Parsed, Severity, SourceMap};

use crate::{Kind, Piece};

/// Edits recurse, also along sums and chains of `else if`. A shader that is deeper than this can
/// only be imported verbatim.
pub const MAX_DEPTH: usize = 300;

/// Whether the tree has all of the text. An extension that we do not know is no obstacle, even if it
/// is required: another compiler may know it.
pub fn is_readable(sources: &SourceMap, parsed: &Parsed) -> bool {
    let mut errors = parsed.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    errors.all(|error| unknown_extension(sources, parsed, error).is_some())
}

/// The directives and declarations of a shader that [is readable](is_readable), with macros and
/// includes expanded. `None` if it is deeper than [`MAX_DEPTH`].
pub fn import(sources: &SourceMap, parsed: &Parsed) -> Option<Vec<Piece>> {
    let unknown = parsed.diagnostics.iter().filter_map(|it| unknown_extension(sources, parsed, it));
    let mut unknown: Vec<_> = unknown.collect();
    unknown.dedup();
    import_within(MAX_DEPTH, parsed, unknown)
}

/// The `#extension` line that has left only `diagnostic` behind, with its offset.
fn unknown_extension(
    sources: &SourceMap,
    parsed: &Parsed,
    diagnostic: &Diagnostic,
) -> Option<(u32, String)> {
    let span = sources.line_around(diagnostic.span.start);
    let line = sources.text(span)?.split("//").next()?.trim();
    let is_known =
        parsed.extensions.iter().any(|it| (span.start..span.end).contains(&it.span.start));
    let is_plain = line.starts_with("#extension") && !line.contains(['/', '\\']);
    (is_plain && !is_known).then(|| (span.start, line.to_owned()))
}

/// `more_directives` are lines, each with its offset in the source.
pub(crate) fn import_within(
    max_depth: usize,
    parsed: &Parsed,
    more_directives: impl IntoIterator<Item = (u32, String)>,
) -> Option<Vec<Piece>> {
    let tree = &parsed.tree;
    let importer =
        Importer { parsed, tree, depth_left: Cell::new(max_depth), is_too_deep: Cell::new(false) };
    let directives = [(0, parsed.version.directive())]
        .into_iter()
        .chain(parsed.extensions.iter().map(|it| (it.span.start, it.to_string())))
        .chain(parsed.pragmas.iter().map(|it| (it.span.start, it.to_string())))
        .chain(more_directives);
    let mut pieces: Vec<_> =
        directives.map(|(start, line)| (start, Piece::leaf(Kind::Directive, &line))).collect();
    // A directive inside a declaration goes before it, since the rest of that may need it.
    pieces.extend(tree.globals.iter().map(|&id| (tree[id].span.end, importer.declaration(id))));
    pieces.sort_by_key(|piece| piece.0);
    (!importer.is_too_deep.get()).then(|| pieces.into_iter().map(|piece| piece.1).collect())
}

struct Importer<'a> {
    parsed: &'a Parsed,
    tree: &'a Tree,
    depth_left: Cell<usize>,
    is_too_deep: Cell<bool>,
}

impl Importer<'_> {
    fn name(&self, name: Ident) -> &str {
        self.parsed.interner.resolve(name.symbol)
    }

    fn nested(&self, levels: usize, import: impl FnOnce() -> Piece) -> Piece {
        let outer = self.depth_left.get();
        let Some(inner) = outer.checked_sub(levels) else {
            self.is_too_deep.set(true);
            return Piece::new(Kind::Empty, []);
        };
        self.depth_left.set(inner);
        let piece = import();
        self.depth_left.set(outer);
        piece
    }

    /// Builds a chain from its innermost link outwards, with no recursion. Each of `links` is given
    /// with its depth below the outermost.
    fn chain<T>(
        &self,
        innermost: Option<Piece>,
        links: impl Iterator<Item = (usize, T)>,
        join: impl Fn(Option<Piece>, T) -> Piece,
    ) -> Piece {
        let mut whole = innermost;
        // Dropping a chain that is too deep would recurse.
        for (depth, link) in links.take_while(|_| !self.is_too_deep.get()) {
            whole = Some(self.nested(depth, || join(whole, link)));
        }
        whole.unwrap_or_else(|| Piece::new(Kind::Empty, []))
    }

    fn declaration(&self, id: DeclId) -> Piece {
        match self.tree[id].kind {
            DeclKind::Variables { ty, declarators } => self.variables(ty, &self.tree[declarators]),
            DeclKind::Function(function) => self.function(function),
            DeclKind::Block(block) => {
                let parts = [self.qualifiers(block.qualifiers), self.members(block.members)];
                let instance = block.instance.map(|instance| self.declarator(&instance));
                Piece::named(Kind::Block, self.name(block.name), parts.into_iter().chain(instance))
            }
            DeclKind::Precision { precision, ty } => {
                let words = ["precision", precision.name()].map(|it| Piece::leaf(Kind::Word, it));
                Piece::new(Kind::Variables, [Piece::new(Kind::Qualifiers, words), self.ty(ty)])
            }
            DeclKind::Qualifiers { qualifiers, names } => {
                let names =
                    self.tree[names].iter().map(|&it| Piece::leaf(Kind::Name, self.name(it)));
                Piece::new(Kind::Defaults, [self.qualifiers(qualifiers)].into_iter().chain(names))
            }
            DeclKind::Empty => Piece::new(Kind::Empty, []),
        }
    }

    fn variables(&self, ty: FullType, declarators: &[Declarator]) -> Piece {
        let head = [self.qualifiers(ty.qualifiers), self.ty(ty.specifier)];
        let declarators = declarators.iter().map(|declarator| self.declarator(declarator));
        Piece::new(Kind::Variables, head.into_iter().chain(declarators))
    }

    fn declarator(&self, declarator: &Declarator) -> Piece {
        let initializer = declarator.initializer.map(|value| self.expression(value));
        let children = [self.sizes(declarator.array)].into_iter().chain(initializer);
        Piece::named(Kind::Declarator, self.name(declarator.name), children)
    }

    fn function(&self, function: Function) -> Piece {
        let parameters = self.tree[function.parameters].iter().map(|parameter| {
            let (array, span) = (parameter.array, parameter.span);
            let named =
                parameter.name.map(|name| Declarator { name, array, initializer: None, span });
            self.variables(parameter.ty, named.as_slice())
        });
        let mut qualifiers = self.qualifiers(function.return_type.qualifiers);
        if !function.attributes.is_empty() {
            qualifiers.children.insert(0, self.attributes(function.attributes));
        }
        let head = [
            qualifiers,
            self.ty(function.return_type.specifier),
            Piece::new(Kind::Parameters, parameters),
        ];
        let body = function.body.map(|body| self.compound(body));
        Piece::named(Kind::Function, self.name(function.name), head.into_iter().chain(body))
    }

    fn members(&self, members: List<Member>) -> Piece {
        let line = |member: &Member| self.variables(member.ty, &self.tree[member.declarators]);
        self.nested(1, || Piece::new(Kind::Members, self.tree[members].iter().map(line)))
    }

    fn ty(&self, id: TypeId) -> Piece {
        let sizes = self.sizes(self.tree[id].array);
        match self.tree[id].name {
            TypeName::Builtin(builtin) => Piece::named(Kind::Type, builtin.name(), [sizes]),
            TypeName::Named(name) => Piece::named(Kind::Type, self.name(name), [sizes]),
            TypeName::Struct { name, members } => {
                let name = name.map_or("", |name| self.name(name));
                Piece::named(Kind::Struct, name, [sizes, self.members(members)])
            }
            TypeName::CooperativeMatrix { component, scope, rows, columns, usage } => {
                self.cooperative_matrix(sizes, component, [scope, rows, columns, usage])
            }
        }
    }

    fn cooperative_matrix(&self, sizes: Piece, component: TypeId, numbers: [ExprId; 4]) -> Piece {
        let numbers = numbers.map(|number| self.expression(number));
        Piece::named(Kind::Type, "coopmat", [sizes, self.ty(component)].into_iter().chain(numbers))
    }

    fn sizes(&self, sizes: List<ArraySize>) -> Piece {
        let size = |it: &ArraySize| Piece::new(Kind::Size, it.size.map(|id| self.expression(id)));
        Piece::new(Kind::Sizes, self.tree[sizes].iter().map(size))
    }

    fn item(&self, name: Ident, value: Option<ExprId>) -> Piece {
        Piece::named(Kind::Item, self.name(name), value.map(|value| self.expression(value)))
    }

    fn attributes(&self, attributes: List<Attribute>) -> Piece {
        let items = self.tree[attributes].iter().map(|it| self.item(it.name, it.argument));
        Piece::new(Kind::Attributes, items)
    }

    fn qualifiers(&self, qualifiers: List<Qualifier>) -> Piece {
        let qualifiers = self.tree[qualifiers].iter().map(|qualifier| match qualifier.kind {
            QualifierKind::Word(word) => Piece::leaf(Kind::Word, word.name()),
            QualifierKind::Precision(precision) => Piece::leaf(Kind::Word, precision.name()),
            QualifierKind::Layout(items) => {
                let items = self.tree[items].iter().map(|it| self.item(it.name, it.value));
                Piece::named(Kind::Layout, "layout", items)
            }
            QualifierKind::Subroutine(types) if types.is_empty() => {
                Piece::leaf(Kind::Word, "subroutine")
            }
            QualifierKind::Subroutine(types) => {
                let items = self.tree[types].iter().map(|&name| self.item(name, None));
                Piece::named(Kind::Layout, "subroutine", items)
            }
        });
        Piece::new(Kind::Qualifiers, qualifiers)
    }
}

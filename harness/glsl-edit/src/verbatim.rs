//! Cuts source text into nested parts without changing a byte, for a bug that needs its macros,
//! comments or spelling.

use std::ops::Range;

use shakedown_syntax::tree::{DeclKind, Function, StmtId, StmtKind, Tree};
use shakedown_syntax::{FileId, SourceMap, Span};

use crate::{Kind, Piece};

/// The first of `sources` as its declarations, members of blocks and statements, with what lies
/// between them line by line. It is the one child of its object.
pub fn import_verbatim(sources: &SourceMap, tree: &Tree) -> Piece {
    let globals = tree.globals.iter().filter_map(|&id| {
        let inner = match tree[id].kind {
            DeclKind::Function(Function { body: Some(body), .. }) => {
                statements(sources, tree, &tree[body])
            }
            DeclKind::Block(block) => {
                let members = tree[block.members].iter();
                members.filter_map(|it| extent(sources, it.span, Vec::new())).collect()
            }
            _ => Vec::new(),
        };
        extent(sources, tree[id].span, inner)
    });
    let source = sources[FileId::FIRST].text();
    part(source, Extent(0..source.len(), globals.collect()))
}

/// Where a part is, and the parts right inside it.
struct Extent(Range<usize>, Vec<Extent>);

/// `None` for a part of an included file.
fn extent(sources: &SourceMap, span: Span, inner: Vec<Extent>) -> Option<Extent> {
    let own = |offset| Some(sources.position(offset)).filter(|it| it.0 == FileId::FIRST);
    Some(Extent(own(span.start)?.1..own(span.end)?.1, inner))
}

fn statements(sources: &SourceMap, tree: &Tree, ids: &[StmtId]) -> Vec<Extent> {
    let statement = |&id: &StmtId| {
        let inner = match tree[id].kind {
            StmtKind::Block(body) | StmtKind::Switch { body, .. } => tree[body].to_vec(),
            StmtKind::If { arms, otherwise } => {
                tree[arms].iter().map(|arm| arm.body).chain(otherwise).collect()
            }
            StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::For { body, .. }
            | StmtKind::Attributed { statement: body, .. } => vec![body],
            _ => Vec::new(),
        };
        extent(sources, tree[id].span, statements(sources, tree, &inner))
    };
    ids.iter().filter_map(statement).collect()
}

fn part(source: &str, Extent(whole, inner): Extent) -> Piece {
    let lines = |gap: Range<usize>| {
        source[gap].split_inclusive('\n').map(|line| Piece::leaf(Kind::Verbatim, line))
    };
    if inner.is_empty() && whole.len() < source.len() {
        return Piece::leaf(Kind::Verbatim, &source[whole]);
    }
    let (mut parts, mut done) = (Vec::new(), whole.start);
    for Extent(range, parts_inside) in inner {
        // All statements that one macro makes have its span.
        if done <= range.start && range.start < range.end && range.end <= whole.end {
            parts.extend(lines(done..range.start));
            done = range.end;
            parts.push(part(source, Extent(range, parts_inside)));
        }
    }
    parts.extend(lines(done..whole.end));
    Piece::new(Kind::Verbatim, parts)
}

//! Carries out edits, and mends the syntax around what they take away.

use rustc_hash::FxHashMap;

use crate::{AnalyzedShaders, Kind, MAX_DEPTH, Node, Piece, Tree};

/// Inlining may copy nodes again and again. A tree that grows this many times over is given up.
const MAX_GROWTH: usize = 4;

/// What happens to a node.
#[derive(Clone, Debug)]
pub enum Change {
    /// It leaves the list that it is in.
    Remove,
    /// An expression loses its meaning. The smallest one around it that has a [`StandIn`] becomes
    /// that, or else the statement goes.
    Orphan,
    /// It gets other text, and keeps its children.
    Rename(String),
    /// These take its place. [`Node::moved`] stands for old nodes in them, also for this one.
    Replace(Vec<Piece>),
}

/// Gives the expression that takes the place of one which has lost its meaning, if there is one.
pub type StandIn<'a> = &'a dyn Fn(Node) -> Option<Piece>;

/// The changes of several edits, by position.
#[derive(Default)]
pub struct Changes<'a>(FxHashMap<usize, &'a Change>);

impl<'a> Changes<'a> {
    /// Adds all changes of `edit`, or none if another edit has other plans for one of its nodes.
    pub fn add(&mut self, edit: &'a [(usize, Change)]) -> bool {
        let takes_away = |change: &Change| matches!(change, Change::Remove | Change::Orphan);
        let fits = edit.iter().all(|(position, new)| {
            self.0.get(position).is_none_or(|old| takes_away(old) && takes_away(new))
        });
        for (position, change) in edit.iter().filter(|_| fits) {
            if !matches!(self.0.get(position), Some(Change::Remove)) {
                self.0.insert(*position, change);
            }
        }
        fits
    }

    /// The changed tree, unless it has no object left or has grown out of bounds.
    pub fn apply(self, shaders: &AnalyzedShaders, stand_in: StandIn) -> Option<Tree> {
        let nodes_left = MAX_GROWTH * shaders.tree().node_count();
        let mut builder = Builder {
            shaders,
            stand_in,
            changes: self.0,
            nodes_left,
            depth: 0,
            is_given_up: false,
        };
        let mut built = Vec::new();
        builder.node(shaders.tree().root(), &mut built).ok()?;
        let root = built.pop().filter(|root| !root.children.is_empty() && !builder.is_given_up)?;
        Some(shaders.tree().successor(root))
    }
}

/// An expression has no meaning any more, and its parent must deal with that.
struct Orphaned;

struct Builder<'a> {
    shaders: &'a AnalyzedShaders,
    stand_in: StandIn<'a>,
    changes: FxHashMap<usize, &'a Change>,
    nodes_left: usize,
    depth: usize,
    is_given_up: bool,
}

impl Builder<'_> {
    /// Appends what becomes of `node`: nothing, one piece, or several statements or declarations.
    fn node(&mut self, node: Node, built: &mut Vec<Piece>) -> Result<(), Orphaned> {
        self.is_given_up |= self.nodes_left == 0 || self.depth > 2 * MAX_DEPTH;
        if self.is_given_up {
            return Ok(());
        }
        self.nodes_left -= 1;
        self.depth += 1;
        // While a replacement is built, the node stands for its old self.
        let change = self.changes.remove(&node.position);
        let result = match change {
            Some(Change::Remove) => Ok(()),
            Some(Change::Orphan) => Err(Orphaned),
            Some(Change::Replace(pieces)) => pieces.iter().try_for_each(|it| self.piece(it, built)),
            Some(Change::Rename(name)) => self.rebuild(node).map(|piece| {
                built.extend(piece.map(|piece| Piece { text: name.as_str().into(), ..piece }));
            }),
            None => self.rebuild(node).map(|piece| built.extend(piece)),
        };
        self.changes.extend(change.map(|change| (node.position, change)));
        self.depth -= 1;
        result
    }

    fn piece(&mut self, piece: &Piece, built: &mut Vec<Piece>) -> Result<(), Orphaned> {
        if let Kind::Moved(position) = piece.kind {
            return self.node(self.shaders.tree().at(position), built);
        }
        let is_list = matches!(piece.kind, Kind::Object { .. } | Kind::Compound | Kind::Members);
        let mut children = Vec::new();
        for child in &piece.children {
            let start = children.len();
            if let Err(orphaned) = self.piece(child, &mut children) {
                let Kind::Moved(position) = child.kind else { return Err(orphaned) };
                children.extend((self.stand_in)(self.shaders.tree().at(position)));
            }
            self.is_given_up |= !is_list && children.len() != start + 1;
        }
        built.push(Piece { children, text: piece.text.clone(), ..*piece });
        Ok(())
    }

    fn rebuild(&mut self, node: Node) -> Result<Option<Piece>, Orphaned> {
        let mut children = Vec::new();
        for child in node.children() {
            let start = children.len();
            if self.node(child, &mut children).is_err() {
                let is_place = child.is_base() || self.shaders.is_written(child);
                if child.is_discarded() || node.is(Kind::Defaults) {
                    children.truncate(start);
                } else if let Some(piece) = (self.stand_in)(child).filter(|_| !is_place) {
                    children.push(piece);
                } else if node.is(Kind::Assign) && child.rank() == 0 {
                    return self.value_of_assignment(node);
                } else if node.kind().is_expression() {
                    return Err(Orphaned);
                }
            }
            let made = children.len() - start;
            if made == 0 && (child.is_body() || node.is(Kind::For)) {
                children.push(Piece::new(Kind::Empty, []));
            } else if made > 1 && child.is_body() {
                let statements = children.split_off(start);
                children.push(Piece::new(Kind::Compound, statements));
            } else if made != 1 && !may_lose(node, child) {
                self.is_given_up = true;
            }
        }
        Ok(if self.is_given_up { None } else { mend(node, children) })
    }

    /// What is left of an assignment whose target is gone.
    fn value_of_assignment(&mut self, node: Node) -> Result<Option<Piece>, Orphaned> {
        let (shaders, value) = (self.shaders, node.child(1));
        let is_worth_keeping = if node.is_discarded() {
            value
                .subtree()
                .any(|inner| shaders.is_written(inner) || shaders.callee(inner).is_some())
        } else {
            shaders.ty(node) == shaders.ty(value)
        };
        let mut built = Vec::new();
        if is_worth_keeping {
            self.node(value, &mut built)?;
        }
        built.pop().map(Some).ok_or(Orphaned)
    }
}

/// Whether `node` can still be printed without `child`.
fn may_lose(node: Node, child: Node) -> bool {
    use Kind::*;
    match node.kind() {
        Program | Object { .. } | Verbatim | Qualifiers | Layout | Sizes | Size | Members => true,
        Attributes | Parameters | Compound | Statement | Jump | Sequence | Call | List => true,
        Declarator | Defaults | Construct => child.rank() > 0,
        Variables => child.rank() > 0,
        Attributed => child.rank() == 0,
        Block => child.rank() > 1,
        _ => false,
    }
}

/// `node` with its new children, or what is left if it has lost its purpose.
fn mend(node: Node, mut children: Vec<Piece>) -> Option<Piece> {
    let has_lost = children.len() < node.children().count();
    let is = |rank: usize, kind| children.get(rank).is_some_and(|child| child.kind == kind);
    let is_bare = |rank: usize| children[rank].children.is_empty();
    match node.kind() {
        Kind::Variables if !is(1, Kind::Type) && !is(1, Kind::Struct) => return None,
        Kind::Variables if has_lost && children.len() == 2 => {
            is(1, Kind::Struct).then_some(())?;
            children[0].children.clear();
        }
        Kind::Layout | Kind::Attributes | Kind::Statement | Kind::Sequence
            if children.is_empty() =>
        {
            return None;
        }
        Kind::Sequence if children.len() == 1 => return children.pop(),
        Kind::Attributed if !children.get(1).is_some_and(|it| it.kind.takes_attributes()) => {
            return children.pop().filter(|statement| statement.kind != Kind::Empty);
        }
        Kind::Block | Kind::Struct if is_bare(1) => return None,
        Kind::Defaults if is_bare(0) || (has_lost && children.len() == 1) => return None,
        Kind::If if is(2, Kind::Empty) && children[2].id.is_none() => children.truncate(2),
        // A label needs a statement after it.
        Kind::Compound if has_lost && node.parent().is(Kind::Switch) => {
            while children.pop_if(|last| last.kind == Kind::Label).is_some() {}
        }
        _ => {}
    }
    Some(node.with(children))
}

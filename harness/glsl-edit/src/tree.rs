//! The editable tree: all objects of a program, in nodes of one shape.
//!
//! A [`Tree`] is flat and never changes. A node's position is its place in source order, so a
//! subtree is a range. Its id follows it from one tree to the next.

mod kind;
mod piece;
mod shape;

use std::ops::Range;
use std::rc::Rc;

pub use kind::Kind;
pub use piece::Piece;

/// Names a node for as long as it lives.
pub type NodeId = usize;

#[derive(Debug)]
struct Slot {
    kind: Kind,
    text: Rc<str>,
    id: NodeId,
    parent: usize,
    rank: usize,
    end: usize,
}

/// The objects of a program, under a root of [`Kind::Program`].
#[derive(Debug)]
pub struct Tree {
    slots: Vec<Slot>,
    /// No node of this tree or of an earlier one has this id or a higher one.
    next_id: NodeId,
}

impl Tree {
    /// The first tree of a program. Each piece is a [`Kind::Object`].
    pub fn new(objects: impl IntoIterator<Item = Piece>) -> Self {
        Self::flatten(Piece::new(Kind::Program, objects), 0)
    }

    /// An edited version of this tree, whose nodes keep their ids.
    pub(crate) fn successor(&self, root: Piece) -> Self {
        Self::flatten(root, self.next_id)
    }

    /// New nodes, and all copies of a node but the first, get ids from `next_id` on. It does not
    /// recurse, since a long sum is as deep as it is long.
    fn flatten(root: Piece, next_id: NodeId) -> Self {
        let mut tree = Self { slots: Vec::new(), next_id };
        let mut taken = vec![false; next_id];
        let mut open = vec![(0, tree.add(root, 0, 0, &mut taken).into_iter().enumerate())];
        while let Some((parent, children)) = open.last_mut() {
            let position = tree.slots.len();
            if let Some((rank, child)) = children.next() {
                let inner = tree.add(child, *parent, rank, &mut taken);
                if !inner.is_empty() {
                    open.push((position, inner.into_iter().enumerate()));
                }
            } else {
                tree.slots[*parent].end = position;
                open.pop();
            }
        }
        tree
    }

    /// Adds `piece` as a leaf, and returns its children.
    fn add(&mut self, piece: Piece, parent: usize, rank: usize, taken: &mut [bool]) -> Vec<Piece> {
        let Piece { kind, text, id, children } = piece;
        let kept =
            id.filter(|&id| taken.get_mut(id).is_some_and(|it| !std::mem::replace(it, true)));
        let id = kept.unwrap_or(self.next_id);
        self.next_id += usize::from(kept.is_none());
        self.slots.push(Slot { kind, text, id, parent, rank, end: self.slots.len() + 1 });
        children
    }

    /// The bound of all positions.
    pub fn node_count(&self) -> usize {
        self.slots.len()
    }

    /// The node at a position.
    pub fn at(&self, position: usize) -> Node<'_> {
        Node { tree: self, position }
    }

    /// Its children are the objects.
    pub fn root(&self) -> Node<'_> {
        self.at(0)
    }
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    /// Its place in source order, for dense side tables. Every edit shifts it.
    pub position: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl<'a> Node<'a> {
    fn slot(self) -> &'a Slot {
        &self.tree.slots[self.position]
    }

    pub(crate) fn tree(self) -> &'a Tree {
        self.tree
    }

    /// What it is.
    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    /// Whether it is of this kind.
    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// Its own name, operator or keyword, as [`Kind`] lists them, or nothing.
    pub fn text(self) -> &'a str {
        &self.slot().text
    }

    /// Unlike its position, this is the same in the trees that edits make of this one.
    pub fn id(self) -> NodeId {
        self.slot().id
    }

    /// Which child of its parent it is.
    pub fn rank(self) -> usize {
        self.slot().rank
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        self.tree.at(self.slot().parent)
    }

    /// The node, its parent and so on.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.position > 0).then(|| node.parent()))
    }

    /// The positions of the node and of all inside it.
    pub fn range(self) -> Range<usize> {
        self.position..self.slot().end
    }

    /// Whether `other` is this node or inside it.
    pub fn contains(self, other: Self) -> bool {
        self.range().contains(&other.position)
    }

    /// The node and all inside it, in source order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        self.range().map(move |position| self.tree.at(position))
    }

    /// The nodes right inside it, in source order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |position| (position < self.slot().end).then(|| self.tree.at(position));
        std::iter::successors(inside(self.position + 1), move |child| inside(child.slot().end))
    }

    /// A child that it may lack.
    pub fn get(self, rank: usize) -> Option<Self> {
        self.children().nth(rank)
    }

    /// A child that every node of this kind has.
    pub fn child(self, rank: usize) -> Self {
        self.get(rank).expect("the kind of the node has this child")
    }

    /// Whether it has no children.
    pub fn is_leaf(self) -> bool {
        self.range().len() == 1
    }

    /// Whether it is the last child of its parent.
    pub fn is_last(self) -> bool {
        self.slot().end == self.parent().slot().end
    }

    /// A stand-in for this node in an edit.
    pub fn moved(self) -> Piece {
        Piece::new(Kind::Moved(self.position), [])
    }

    /// This node with other children.
    pub fn with(self, children: impl IntoIterator<Item = Piece>) -> Piece {
        let Slot { kind, ref text, id, .. } = *self.slot();
        let children = children.into_iter().collect();
        Piece { kind, text: text.clone(), id: Some(id), children }
    }
}

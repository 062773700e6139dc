//! One way to make a case smaller, said as changes to nodes and commands.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use shakedown_glsl_edit::{Change, Entity, Kind, Node, NodeId, Piece};
use shakedown_test_files::{Command, Pipeline, Sampling, Stage};

use crate::glsl::analyzed::AnalyzedCase;
use shakedown_test_making::refit::PathChange;

/// Names an edit from one version of a case to the next.
pub(crate) type EditId = u64;

#[derive(Clone, Copy, Debug)]
pub(crate) enum PipelineChange {
    /// The constant with this ID keeps its default.
    Unspecialize(Stage, u32),
    /// The descriptor with this set and binding loses its last element.
    DropElement(u32, u32),
    /// What takes the place of the sampler with this index.
    Sampler(usize, Sampling),
}

impl PipelineChange {
    pub(crate) fn apply(self, pipeline: &mut Pipeline) {
        match self {
            Self::Unspecialize(stage, id) => {
                pipeline.specializations.retain(|it| (it.stage, it.id) != (stage, id));
            }
            Self::DropElement(set, binding) => {
                let all = pipeline.descriptors.iter_mut();
                all.filter(|it| (it.set, it.binding) == (set, binding))
                    .for_each(|it| _ = it.elements.pop());
            }
            Self::Sampler(index, sampling) => pipeline.samplers[index] = sampling,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Edit {
    pub(crate) key: EditId,
    /// By position.
    pub(crate) changes: Vec<(usize, Change)>,
    /// By index in the script: what takes the place of a command.
    pub(crate) commands: Vec<(usize, Option<Command>)>,
    /// Commands that go before the script.
    pub(crate) inputs: Vec<Command>,
    /// The numbers of the vertices that leave the data and the draws.
    pub(crate) rows: Vec<u32>,
    pub(crate) pipeline: Vec<PipelineChange>,
    /// How the names in the script follow the changes.
    pub(crate) paths: Vec<PathChange>,
    /// If the edit fails, the bug needs this node.
    pub(crate) subject: Option<NodeId>,
    /// The positions that the edit does away with. It is not tried if the bug needs one of them.
    pub(crate) losses: Vec<Range<usize>>,
}

impl Edit {
    /// `identity` must not depend on positions, which every accepted edit shifts.
    pub(crate) fn new(identity: impl Hash) -> Self {
        Self { key: FxBuildHasher.hash_one(identity), ..Self::default() }
    }

    pub(crate) fn change(&mut self, node: Node, change: Change) {
        self.changes.push((node.position, change));
    }

    pub(crate) fn touches(&self, node: Node) -> bool {
        self.changes.iter().any(|change| change.0 == node.position)
    }

    pub(crate) fn remove(&mut self, node: Node) {
        self.change(node, Change::Remove);
    }

    pub(crate) fn replace(&mut self, node: Node, pieces: impl IntoIterator<Item = Piece>) {
        self.change(node, Change::Replace(pieces.into_iter().collect()));
    }

    pub(crate) fn replacing(identity: impl Hash, node: Node, piece: Piece) -> Self {
        let mut edit = Self::new((identity, node.id()));
        edit.replace(node, [piece]);
        edit
    }

    /// Notes that of all inside `node` only `kept` and the nodes on the way to it may stay.
    pub(crate) fn keeping_only(mut self, node: Node, kept: Node) -> Self {
        for inner in kept.ancestry().take_while(|&inner| inner != node) {
            let (outer, inner) = (inner.parent().range(), inner.range());
            self.losses.extend([outer.start + 1..inner.start, inner.end..outer.end]);
        }
        self
    }

    /// Removes a statement, a declaration or any item of a list, and repairs the uses of what it
    /// declares. Declarations of the same things elsewhere go too.
    pub(crate) fn removing(case: &AnalyzedCase, node: Node) -> Self {
        let mut edit = Self::new(("remove", node.id()));
        edit.subject = Some(node.id());
        edit.losses.push(node.range());
        edit.remove(node);
        declared_by(case, node).into_iter().for_each(|entity| edit.forget(case, entity));
        edit
    }

    /// Removes every declaration of `entity`, and repairs its uses.
    pub(crate) fn forget(&mut self, case: &AnalyzedCase, entity: Entity) {
        for declaration in case.declarations(entity) {
            self.remove(declaration);
            self.losses.push(declaration.range());
        }
        case.uses(entity).for_each(|used| self.orphan(used));
        let Some(declaration) = case.declarations(entity).next() else { return };
        let (rank, lists): (_, Vec<Node>) = match declaration.owner() {
            Some(owner) if owner.is(Kind::Struct) => {
                let rank = owner.members().take_while(|&member| member != declaration).count();
                (rank, constructors(case, owner).collect())
            }
            _ if declaration.parent().is(Kind::Parameters) => {
                let function = case.entity(declaration.parent().parent());
                (declaration.rank(), function.into_iter().flat_map(|it| case.uses(it)).collect())
            }
            _ => return,
        };
        for argument in lists.into_iter().filter_map(|list| list.get(rank)) {
            self.remove(argument);
            self.losses.push(argument.range());
        }
    }

    pub(crate) fn orphan(&mut self, used: Node) {
        if used.kind().is_expression() {
            self.change(used, Change::Orphan);
            self.losses.push(used.whole_access().range());
        }
    }
}

/// The constructors and initialiser lists of a structure.
pub(crate) fn constructors<'a>(
    case: &'a AnalyzedCase,
    of: Node<'a>,
) -> impl Iterator<Item = Node<'a>> {
    let calls = case.entity(of).into_iter().flat_map(|entity| case.uses(entity));
    let lists = case.all(Kind::List).filter(move |&it| case.struct_name(it) == Some(of.text()));
    calls.filter(|used| used.is(Kind::Call)).chain(lists)
}

/// What `node` declares for the code around it.
pub(crate) fn declared_by(case: &AnalyzedCase, node: Node) -> Vec<Entity> {
    let declarations: Vec<Node> = match node.kind() {
        Kind::Variables if node.parent().is(Kind::Parameters) => vec![node],
        Kind::Variables => node.children().skip(2).collect(),
        Kind::Block => node.members().chain(node.get(2)).collect(),
        Kind::Function | Kind::Declarator | Kind::Struct => vec![node],
        _ => Vec::new(),
    };
    declarations.into_iter().filter_map(|declaration| case.entity(declaration)).collect()
}

//! Questions about GLSL that the shape of the tree answers.

use shakedown_syntax::Stage;

use super::{Kind, Node};

const PAYLOADS: [&str; 6] = [
    "rayPayloadEXT",
    "rayPayloadInEXT",
    "hitAttributeEXT",
    "callableDataEXT",
    "callableDataInEXT",
    "taskPayloadSharedEXT",
];

impl Node<'_> {
    /// Whether it stands at global scope.
    pub fn is_global(self) -> bool {
        matches!(self.parent().kind(), Kind::Object { .. })
    }

    /// Whether it is a function with a body.
    pub fn is_definition(self) -> bool {
        self.is(Kind::Function) && self.get(3).is_some()
    }

    /// The declaration or function at global scope that it is part of, or else the node itself.
    pub fn global(self) -> Self {
        self.ancestry().find(|node| node.is_global()).unwrap_or(self)
    }

    /// The object that holds it, and its stage. Only the root has none.
    pub fn object(self) -> (Self, Stage) {
        let object = self.ancestry().find_map(|node| match node.kind() {
            Kind::Object { stage, .. } => Some((node, stage)),
            _ => None,
        });
        object.expect("every node but the root is in an object")
    }

    /// Whether it is the one statement that a branch or a loop controls, or that attributes describe.
    pub fn is_body(self) -> bool {
        matches!(
            (self.parent().kind(), self.rank()),
            (Kind::If, 1 | 2)
                | (Kind::While | Kind::Attributed, 1)
                | (Kind::Do, 0)
                | (Kind::For, 3)
        )
    }

    /// Whether it stands where any statement may.
    pub fn is_statement(self) -> bool {
        self.is_body() || self.parent().is(Kind::Compound)
    }

    /// Whether it is an expression whose value nothing takes.
    pub fn is_discarded(self) -> bool {
        match self.parent().kind() {
            Kind::Statement => true,
            Kind::For => self.rank() == 2,
            Kind::Sequence => !self.is_last(),
            _ => false,
        }
    }

    /// Whether its parent selects a part of it.
    pub fn is_base(self) -> bool {
        self.rank() == 0 && self.parent().kind().is_access()
    }

    /// For `a` in `a[i].x`, the whole of that.
    pub fn whole_access(self) -> Self {
        self.ancestry().find(|node| !node.is_base()).unwrap_or(self)
    }

    /// For `a[i].x`: that, `a[i]` and `a`.
    pub fn bases(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.kind().is_access().then(|| node.child(0)))
    }

    /// Whether an `else` after this statement would join an `if` inside it.
    pub fn takes_else(self) -> bool {
        let tail = |node: &Self| match node.kind() {
            Kind::If => node.get(2),
            Kind::While | Kind::For | Kind::Attributed => node.children().last(),
            _ => None,
        };
        std::iter::successors(Some(self), tail).last().is_some_and(|last| last.is(Kind::If))
    }

    /// Whether it is an object that is kept as the user wrote it.
    pub fn is_verbatim_object(self) -> bool {
        self.get(0).is_some_and(|first| first.is(Kind::Verbatim))
    }

    /// The loop or switch that a `break` or `continue` belongs to.
    pub fn jump_target(self) -> Option<Self> {
        let is_break = self.text() == "break";
        (self.is(Kind::Jump) && (is_break || self.text() == "continue")).then_some(())?;
        self.ancestry().find(|node| node.kind().is_loop() || (is_break && node.is(Kind::Switch)))
    }

    /// Whether it is `discard` or the like, which callers see too.
    pub fn ends_invocation(self) -> bool {
        self.is(Kind::Jump) && !matches!(self.text(), "break" | "continue" | "return")
    }

    /// Whether a declaration has this qualifier or layout item.
    pub fn has_qualifier(self, word: &str) -> bool {
        let qualifiers = self.get(0).filter(|first| first.is(Kind::Qualifiers));
        qualifiers.is_some_and(|all| all.subtree().any(|node| node.text() == word))
    }

    /// The value of a layout item of a declaration.
    pub fn layout_value(self, name: &str) -> Option<Self> {
        self.child(0).subtree().rfind(|it| it.is(Kind::Item) && it.text() == name)?.get(0)
    }

    /// Whether it is a precision qualifier.
    pub fn is_precision(self) -> bool {
        matches!(self.text(), "lowp" | "mediump" | "highp")
    }

    /// Whether a global declaration is of inputs of its stage.
    pub fn is_input(self) -> bool {
        self.has_qualifier("attribute")
            || self.has_qualifier("in")
            || (self.has_qualifier("varying") && self.object().1 == Stage::Fragment)
    }

    /// Whether a global declaration is of outputs of its stage.
    pub fn is_output(self) -> bool {
        self.has_qualifier("out") || (self.has_qualifier("varying") && !self.is_input())
    }

    /// Whether a global declaration is of data that ray tracing or task shaders hand on.
    pub fn is_payload(self) -> bool {
        PAYLOADS.iter().any(|word| self.has_qualifier(word))
    }

    /// Whether it declares or announces a buffer reference type.
    pub fn is_reference(self) -> bool {
        matches!(self.kind(), Kind::Block | Kind::Defaults)
            && self.has_qualifier("buffer_reference")
    }

    /// Whether it is the declarator of a global variable or of a member of a block.
    pub fn is_port(self) -> bool {
        let is_variable = self.is(Kind::Declarator) && self.parent().is(Kind::Variables);
        is_variable && self.owner().map_or(self.parent().is_global(), |it| it.is(Kind::Block))
    }

    /// Whether it is the declarator of an array that has an element for each vertex.
    pub fn is_per_vertex(self) -> bool {
        let global = self.parent();
        if !self.is(Kind::Declarator) || !global.is_global() || global.has_qualifier("patch") {
            return false;
        }
        match self.object().1 {
            Stage::TessControl => global.is_input() || global.is_output(),
            Stage::TessEvaluation | Stage::Geometry => global.is_input(),
            Stage::Mesh => global.is_output(),
            Stage::Fragment => global.has_qualifier("pervertexEXT"),
            _ => false,
        }
    }

    /// The declarators of the members of a structure or block.
    pub fn members(self) -> impl Iterator<Item = Self> {
        self.child(1).children().flat_map(|line| line.children().skip(2))
    }

    /// The structure or block of which this declarator is a member.
    pub fn owner(self) -> Option<Self> {
        let list = self.parent().parent();
        (self.is(Kind::Declarator) && list.is(Kind::Members)).then(|| list.parent())
    }

    /// The arguments of a call or constructor, or else all children.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        self.children().skip(usize::from(self.is(Kind::Construct)))
    }
}

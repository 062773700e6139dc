//! One edit of one object, which a mutation writes as text with holes for the old nodes.

mod conditions;
mod feed;
mod sites;

use shakedown_generate::Choices;
use shakedown_glsl_edit::{
    AnalyzedShaders, Change, Changes, Constant, Kind, Node, Piece, Template, Tree,
};
use shakedown_syntax::{Environment, Stage};
use shakedown_typed_tree::{Basic, Scalar, Unit};

pub(crate) use feed::Feed;
pub(crate) use sites::{Run, jumps_of};

use crate::Dropped;
use crate::frame::Frame;
use crate::portable::is_restricted;
use crate::variant::Variant;

/// By position.
pub(crate) type Edit = Vec<(usize, Change)>;

pub(crate) const INT: Basic = Basic::scalar(Scalar::INT);

pub(crate) struct Draft<'a, 'data> {
    pub(crate) frame: &'a Frame,
    pub(crate) of: &'a Variant,
    pub(crate) choices: Choices<'a, 'data>,
    pub(crate) unit: &'a Unit,
    object: Node<'a>,
    template: Template<'a>,
    /// Of the mutation in its mutant, and of the latest name that it has made up.
    number: usize,
    names: usize,
    edit: Edit,
    /// They go before the object's own, so they can use none of those.
    globals: Vec<Piece>,
    needs_zero: bool,
    /// Some text did not parse.
    is_broken: bool,
}

impl<'a, 'data> Draft<'a, 'data> {
    pub(crate) fn new(
        frame: &'a Frame,
        of: &'a Variant,
        choices: &'a mut Choices<'_, 'data>,
        object: usize,
        number: usize,
    ) -> Option<Self> {
        let (unit, object) = (of.objects()[object].unit.as_ref()?, of.tree().root().get(object)?);
        let template = Template::new(object, frame.front_end.options(unit.stage));
        let (names, edit, globals, needs_zero, is_broken) = Default::default();
        let choices = Choices(choices.0);
        Some(Self {
            frame,
            of,
            choices,
            unit,
            object,
            template,
            number,
            names,
            edit,
            globals,
            needs_zero,
            is_broken,
        })
    }

    pub(crate) fn finish(mut self) -> Result<Edit, Dropped> {
        let zero = self.frame.zero_name();
        let declares_zero = |global: &Node| {
            global.has_qualifier("uniform") && global.subtree().any(|it| it.text() == zero)
        };
        let declared = self.object.children().find(declares_zero);
        let mut globals = Vec::new();
        if self.needs_zero && declared.is_none() {
            let text = self.frame.zero_declaration(&self.ty(INT)).ok_or(Dropped::NoPlace)?;
            globals = self.parsed(self.template.globals(&text));
        }
        globals.append(&mut self.globals);
        let directives = self.object.children().take_while(|it| it.is(Kind::Directive));
        if let Some(anchor) = declared.or(directives.last()).filter(|_| !globals.is_empty()) {
            globals.insert(0, anchor.moved());
            self.edit.push((anchor.position, Change::Replace(globals)));
        }
        if self.is_broken {
            Err(Dropped::Invalid("it does not parse".into()))
        } else {
            Ok(self.edit)
        }
    }

    pub(crate) fn stage(&self) -> Stage {
        self.unit.stage
    }

    /// Whether the version has `uint`, `%`, bit operators and `switch`.
    pub(crate) fn has_full_integers(&self) -> bool {
        self.unit.version.at_least(130, 300)
    }

    pub(crate) fn has_any_loop(&self) -> bool {
        !is_restricted(self.unit.version)
    }

    pub(crate) fn has_precisions(&self) -> bool {
        self.unit.version.is_es() || self.unit.environment == Environment::Vulkan
    }

    /// A name that the program does not have.
    pub(crate) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{}{}_{stem}{}", self.frame.prefix, self.number, self.names)
    }

    /// The type as a declaration spells it, whatever the default precision is.
    pub(crate) fn ty(&self, basic: Basic) -> String {
        let has_one = matches!(basic.scalar, Scalar::INT | Scalar::UINT | Scalar::FLOAT);
        format!("{}{basic}", if has_one && self.has_precisions() { "highp " } else { "" })
    }

    /// A constant with the type of `node`.
    pub(crate) fn constant_like(&self, node: Node, default: f64) -> Option<Piece> {
        let (unit, ty) = self.of.typed(node)?;
        let constant = Constant { numbers: &mut |_| None, default, is_short: false };
        Some(constant.spell(unit, ty)?.0)
    }

    pub(crate) fn change(&mut self, node: Node, change: Change) {
        self.edit.push((node.position, change));
    }

    fn parsed<T: Default>(&mut self, pieces: Option<T>) -> T {
        self.is_broken |= pieces.is_none();
        pieces.unwrap_or_default()
    }

    /// Puts an expression in the place of one, or statements in the place of one.
    pub(crate) fn replace(&mut self, node: Node, text: &str) {
        let pieces = match node.kind().is_expression() {
            true => self.template.expression(text).map(|it| vec![it]),
            false => self.template.statements(text),
        };
        let pieces = self.parsed(pieces);
        self.change(node, Change::Replace(pieces));
    }

    pub(crate) fn replace_run(&mut self, run: &Run, text: &str) {
        let (first, block) = (run.0[0], run.0[0].parent());
        if run.0.len() == 1 {
            return self.replace(first, text);
        }
        let new = self.parsed(self.template.statements(text));
        let before = block.children().take(first.rank()).map(Node::moved);
        let after = block.children().skip(first.rank() + run.0.len()).map(Node::moved);
        self.change(block, Change::Replace(vec![block.with(before.chain(new).chain(after))]));
    }

    pub(crate) fn declare(&mut self, text: &str) {
        let mut globals = self.parsed(self.template.globals(text));
        self.globals.append(&mut globals);
    }

    /// Declares code that was written for another shader, with `highp` as its default. Its global
    /// names get the prefix that is returned.
    pub(crate) fn adopt(&mut self, text: &str) -> String {
        let prefix = self.name("in") + "_";
        let mut globals = self.parsed(self.template.globals(text));
        let declared = globals.iter().flat_map(|it| std::iter::once(it).chain(&it.children));
        let is_named =
            |it: &&Piece| matches!(it.kind, Kind::Function | Kind::Declarator | Kind::Struct);
        let names: Vec<_> = declared.filter(is_named).map(|it| it.text.clone()).collect();
        let is_global = |name: &str| !name.is_empty() && names.iter().any(|it| **it == *name);
        globals.iter_mut().for_each(|global| rename(global, false, &is_global, &prefix));
        let is_es = self.unit.version.is_es();
        let defaults = |int| {
            if is_es {
                format!("precision highp float; precision {int} int;")
            } else {
                String::new()
            }
        };
        self.declare(&defaults("highp"));
        self.globals.append(&mut globals);
        self.declare(&defaults(if self.stage() == Stage::Fragment { "mediump" } else { "highp" }));
        prefix
    }
}

fn rename(piece: &mut Piece, is_member: bool, is_global: &dyn Fn(&str) -> bool, prefix: &str) {
    let is_name = match piece.kind {
        Kind::Declarator => !is_member,
        kind => {
            matches!(kind, Kind::Name | Kind::Call | Kind::Type | Kind::Struct | Kind::Function)
        }
    };
    if is_name && is_global(&piece.text) {
        piece.text = format!("{prefix}{}", piece.text.trim_start_matches('_')).into();
    }
    let is_member = is_member || piece.kind == Kind::Members;
    piece.children.iter_mut().for_each(|child| rename(child, is_member, is_global, prefix));
}

/// A scalar constant, which can be an operand as it is.
pub(crate) fn literal(scalar: Scalar, number: f64) -> String {
    format!("({})", Piece::literal(scalar, number))
}

pub(crate) fn apply(shaders: &AnalyzedShaders, edit: &Edit) -> Option<Tree> {
    let mut changes = Changes::default();
    changes.add(edit);
    changes.apply(shaders, &|_| None)
}

//! Specialisation constants: values that are chosen when a pipeline is made.

mod operation;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Aggregate, Arena, ConstantId, Handle, Opcode, Scalar, Shader, Type, Types};

/// Names a specialisation constant of a shader.
pub type SpecId = Handle<Spec>;

/// A value that is known once the pipeline is made. Equal ones have equal handles.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    /// Its type.
    pub ty: Type,
    /// Its value if nothing is specialised. An undefined operation makes that poison.
    pub default: ConstantId,
    /// Where its value comes from.
    pub kind: SpecKind,
    /// The default as a length, so that a layout needs only the types.
    pub(crate) default_length: u32,
}

/// Where the value of a specialisation constant comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SpecKind {
    /// A scalar that the application may set.
    Leaf {
        /// Its `constant_id`.
        id: u32,
        /// Its name in the source, or empty.
        name: String,
    },
    /// It is always its default.
    Constant,
    /// What an instruction would compute from other specialisation constants.
    Operation {
        /// `Op`, `Extract`, `Insert`, `Shuffle`, or `Construct` with one operand for each part.
        opcode: Opcode,
        /// Its operands.
        operands: Box<[SpecId]>,
    },
}

/// The table of one shader.
#[derive(Default)]
pub(crate) struct Specs {
    pub(crate) arena: Arena<Spec>,
    known: FxHashMap<Spec, SpecId>,
}

impl Spec {
    /// What it is computed from.
    pub fn operands(&self) -> &[SpecId] {
        match &self.kind {
            SpecKind::Operation { operands, .. } => operands,
            SpecKind::Leaf { .. } | SpecKind::Constant => &[],
        }
    }
}

impl Types {
    /// Empties the table of specialisation constants. Whatever still names one is invalid.
    pub fn remove_specs(&mut self) {
        self.specs = Specs::default();
    }

    /// `root` and all that it is computed from, each after its operands, short of those that are
    /// `known`. An expression may be of any depth, so whatever follows one should use this.
    pub fn spec_parts_first(&self, root: SpecId, known: impl Fn(SpecId) -> bool) -> Vec<SpecId> {
        if known(root) {
            return Vec::new();
        }
        let (mut order, mut met, mut pending) = (Vec::new(), FxHashSet::default(), vec![(root, 0)]);
        while let Some((id, done)) = pending.pop() {
            let Some(&operand) = self.specs()[id].operands().get(done) else {
                order.push(id);
                continue;
            };
            pending.push((id, done + 1));
            if !known(operand) && met.insert(operand) {
                pending.push((operand, 0));
            }
        }
        order
    }
}

impl Shader {
    /// One of its specialisation constants.
    #[track_caller]
    pub fn spec(&self, id: SpecId) -> &Spec {
        &self.types.specs()[id]
    }

    /// The scalars that the application may set, each with its `constant_id`, in the order of those.
    pub fn spec_leaves(&self) -> Vec<(u32, SpecId)> {
        let leaves = self.types.specs().iter().filter_map(|(handle, spec)| match spec.kind {
            SpecKind::Leaf { id, .. } => Some((id, handle)),
            SpecKind::Constant | SpecKind::Operation { .. } => None,
        });
        let mut leaves: Vec<_> = leaves.collect();
        leaves.sort_by_key(|leaf| leaf.0);
        leaves
    }

    /// The scalar with this `constant_id`.
    pub fn spec_leaf(&mut self, id: u32, name: impl Into<String>, default: ConstantId) -> SpecId {
        self.intern_spec(SpecKind::Leaf { id, name: name.into() }, default)
    }

    /// A plain constant, as an operand of an operation or a parameter of a type.
    pub fn spec_constant(&mut self, value: ConstantId) -> SpecId {
        self.intern_spec(SpecKind::Constant, value)
    }

    /// The type of a cooperative matrix, from its scope, rows, columns and use. Plain constants
    /// among them become `uint`s, so that `16` and `16u` give one type.
    pub fn cooperative_matrix(&mut self, component: Scalar, parameters: [SpecId; 4]) -> Type {
        let [scope, rows, columns, usage] = parameters.map(|id| {
            let plain = Some(self.spec(id)).filter(|spec| spec.kind == SpecKind::Constant);
            let number = plain.and_then(|spec| self.constants[spec.default].integer());
            number.and_then(|number| u32::try_from(number).ok()).map_or(id, |number| {
                let number = self.constants.uint(number);
                self.spec_constant(number)
            })
        });
        let matrix = Aggregate::CooperativeMatrix { component, scope, rows, columns, usage };
        Type::Aggregate(self.types.intern(matrix))
    }

    pub(crate) fn intern_spec(&mut self, kind: SpecKind, default: ConstantId) -> SpecId {
        let constant = &self.constants[default];
        let default_length = constant.integer().map_or(1, |it| it.clamp(1, u32::MAX.into()) as u32);
        let Specs { arena, known } = &mut self.types.specs;
        let entry = known.entry(Spec { ty: constant.ty, default, kind, default_length });
        *entry.or_insert_with_key(|spec| arena.add(spec.clone()))
    }
}

//! The 8- and 16-bit types, which a device may be able to store but not to compute with.
//!
//! With only a capability for storage, SPIR-V lets such a value be loaded, converted to another
//! width and stored. Lowering and the optimiser also put it in phis, vectors and constants. So where
//! a shader does that, but no arithmetic, its values have 32 bits and only memory is narrow.

use shakedown_ir::{
    Aggregate, Function, Global, Instruction, Jump, Op as Operation, Opcode, Root, Scalar, Storage,
    Type,
};
use spirv::{Capability, StorageClass};

use super::Context;

/// By family: the capability for arithmetic.
const ARITHMETIC: [Capability; 3] = [Capability::Int8, Capability::Int16, Capability::Float16];

/// A set of families of types, with a bit for each of [`ARITHMETIC`].
pub(super) type Families = u8;

const BITS_8: Families = 0b001;
const BITS_16: Families = 0b110;

pub(super) fn family(kind: Scalar) -> Families {
    match kind {
        Scalar::INT8 | Scalar::UINT8 => 0b001,
        Scalar::INT16 | Scalar::UINT16 => 0b010,
        Scalar::FLOAT16 => 0b100,
        _ => 0,
    }
}

/// The kind of 32 bits that has all the values of a narrow one.
pub(crate) fn widened(kind: Scalar) -> Scalar {
    match kind {
        Scalar::Bool => kind,
        Scalar::Int(_) => Scalar::INT,
        Scalar::Uint(_) => Scalar::UINT,
        Scalar::Float(_) => Scalar::FLOAT,
    }
}

/// The families that a global can hold with no capability for arithmetic.
fn storable(global: &Global) -> Families {
    match global.storage {
        Storage::UniformBlock | Storage::BufferBlock | Storage::Referenced => BITS_8 | BITS_16,
        Storage::Shared if global.block.is_some() => BITS_8 | BITS_16,
        Storage::Input | Storage::Output => BITS_16,
        _ => 0,
    }
}

/// Whether a global holds narrow types as they are, even if their values are widened.
pub(crate) fn has_narrow_access(global: &Global) -> bool {
    storable(global) != 0
}

/// What a shader does with each family.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// It has a variable that a capability for storage covers.
    stored: Families,
    /// It has values that such a capability does not allow.
    moved: Families,
    computed: Families,
}

/// Worked out when the first narrow type is met.
#[derive(Default)]
pub(super) struct Widths(Option<Uses>);

impl Context<'_> {
    /// Those of `families` whose values have 32 bits.
    pub(super) fn widened_among(&mut self, families: Families) -> Families {
        if families == 0 {
            return 0;
        }
        let uses = self.uses();
        families & (uses.moved | !uses.stored) & !uses.computed
    }

    /// The kind that values of `kind` have in the module.
    pub(crate) fn held_kind(&mut self, kind: Scalar) -> Scalar {
        if self.widened_among(family(kind)) == 0 { kind } else { widened(kind) }
    }

    /// Declares the capabilities for those of `families` with which the shader computes.
    pub(super) fn require_arithmetic(&mut self, families: Families) {
        if families != 0 {
            let computed = self.uses().computed;
            let needed =
                (0..).zip(ARITHMETIC).filter(|(bit, _)| (families & computed) >> bit & 1 != 0);
            needed.for_each(|(_, capability)| self.module.require(capability));
        }
    }

    /// Declares what it takes for memory of a class to hold `ty`.
    pub(super) fn require_storage(&mut self, class: StorageClass, is_buffer: bool, ty: Type) {
        use Capability::*;

        let families = self.contents(ty).narrow;
        if families == 0 {
            return;
        }
        let [bytes, halves] = match class {
            StorageClass::Uniform if !is_buffer => {
                [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess]
            }
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer => {
                [StorageBuffer8BitAccess, StorageBuffer16BitAccess]
            }
            StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
            StorageClass::Input | StorageClass::Output => [Int8, StorageInputOutput16],
            StorageClass::Workgroup if is_buffer => [
                WorkgroupMemoryExplicitLayout8BitAccessKHR,
                WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ],
            _ => return,
        };
        for (bits, capability) in [(BITS_8, bytes), (BITS_16, halves)] {
            if families & bits != 0 {
                self.module.require(capability);
            }
        }
    }

    pub(super) fn has_bytes(&self, ty: Type) -> bool {
        self.contents(ty).narrow & BITS_8 != 0
    }

    fn uses(&mut self) -> Uses {
        let uses = self.widths.0.unwrap_or_else(|| self.find_uses());
        *self.widths.0.insert(uses)
    }

    #[cold]
    fn find_uses(&self) -> Uses {
        let (shader, mut uses) = (self.shader, Uses::default());
        for (_, spec) in shader.types.specs().iter() {
            uses.computed |= self.contents(spec.ty).narrow;
        }
        for (_, aggregate) in shader.types.aggregates().iter() {
            if let Aggregate::CooperativeMatrix { component, .. } = aggregate {
                uses.computed |= family(*component);
            }
        }
        for (_, function) in shader.functions.iter() {
            for ty in function.parameters.iter().chain([&function.result]) {
                uses.moved |= self.contents(*ty).narrow;
            }
            for value in function.blocks().flat_map(|block| function.instructions(block)) {
                self.add_uses(&mut uses, function, &function[value]);
            }
        }
        uses
    }

    fn add_uses(&self, uses: &mut Uses, function: &Function, instruction: &Instruction) {
        let (shader, operands) = (self.shader, instruction.operands());
        let narrow = |ty| self.contents(ty).narrow;
        let types = operands.iter().map(|&it| (shader.type_of(function, it), it.constant()));
        let mut touched = 0;
        for (ty, constant) in types.chain([(instruction.ty(), None)]) {
            let contents = self.contents(ty);
            touched |= contents.narrow;
            if constant.is_some() {
                uses.moved |= contents.narrow;
            }
            // Only the extensions for arithmetic have matrices.
            if contents.has_narrow_matrices {
                uses.computed |= family(Scalar::FLOAT16);
            }
        }
        match instruction.opcode().root() {
            Some(Root::Local(id)) => uses.moved |= narrow(function[id].ty),
            Some(Root::Global(id)) => {
                let global = &shader.globals[id];
                let (held, allowed) = (narrow(global.ty), storable(global));
                uses.stored |= held & allowed;
                match global.storage {
                    // No capability for storage allows its constant.
                    Storage::Shared if global.initializer.is_some() => uses.computed |= held,
                    Storage::Private => uses.moved |= held,
                    _ => uses.computed |= held & !allowed,
                }
            }
            None => {}
        }
        let last = operands.last().map(|&operand| shader.type_of(function, operand));
        match *instruction.opcode() {
            _ if touched == 0 => {}
            Opcode::Load(_) if instruction.ty().numeric().is_some() => {}
            Opcode::Store(_) if last.and_then(Type::numeric).is_some() => {}
            // No capability for storage allows a whole array or struct to be loaded or stored.
            Opcode::Load(Root::Global(id)) | Opcode::Store(Root::Global(id))
                if has_narrow_access(&shader.globals[id]) =>
            {
                uses.computed |= touched
            }
            Opcode::Op(op) if op.conversion_target().is_some() => {
                if !changes_only_width(last, instruction.ty()) {
                    uses.moved |= touched;
                }
            }
            Opcode::Call(callee) if shader.functions[callee].builtin.is_some() => {
                uses.computed |= touched
            }
            Opcode::Load(_)
            | Opcode::Store(_)
            | Opcode::Op(Operation::Select)
            | Opcode::Parameter(_)
            | Opcode::Construct
            | Opcode::Extract(_)
            | Opcode::Insert(_)
            | Opcode::ExtractDynamic
            | Opcode::InsertDynamic
            | Opcode::Shuffle(_)
            | Opcode::Choose
            | Opcode::Phi(_)
            | Opcode::Call(_)
            | Opcode::Jump(Jump::Return) => uses.moved |= touched,
            _ => uses.computed |= touched,
        }
    }
}

/// Whether a conversion is one that a capability for storage allows.
fn changes_only_width(from: Option<Type>, to: Type) -> bool {
    let Some((from, to)) = from.and_then(Type::numeric).zip(to.numeric()) else { return false };
    let has_bools = from.kind == Scalar::BOOL || to.kind == Scalar::BOOL;
    !has_bools
        && from.kind.is_floating() == to.kind.is_floating()
        && from.kind.is_small() != to.kind.is_small()
}

//! The words of a module, section by section.

mod features;
mod section;

pub(crate) use features::{Extension, Minor};
pub(crate) use section::{Section, string};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op, StorageClass};

use crate::Cause;
use features::Features;

/// The `<id>` of a result.
pub(crate) type Id = u32;

/// No result has this id.
pub(crate) const NO_ID: Id = 0;

/// Operands that are gathered before their instruction is written.
pub(crate) type Words = SmallVec<[u32; 8]>;

const VERSION_1_0: u32 = 0x0001_0000;
/// What usually comes before the first section.
const PREAMBLE_WORDS: usize = 32;
const MAX_ID_BOUND: Id = 0x003F_FFFF;
const MAX_NAME_BYTES: usize = 65_535;

/// A set of extended instructions.
#[derive(Clone, Copy)]
pub(crate) enum Set {
    Glsl,
    Printf,
}

/// By [`Set`].
const SET_NAMES: [&str; 2] = ["GLSL.std.450", "NonSemantic.DebugPrintf"];

/// What a name or a decoration is attached to.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Whole(Id),
    /// A struct type, and the number of one of its members.
    Member(Id, u32),
}

/// A module that is being written.
pub(crate) struct Module {
    last_id: Id,
    pub(crate) features: Features,
    /// By [`Set`]; `NO_ID` until it is used.
    sets: [Id; SET_NAMES.len()],
    /// The entry point and its execution modes.
    pub(crate) entry_point: Section,
    strings: Section,
    known_strings: FxHashMap<String, Id>,
    /// The source's language and text.
    pub(crate) sources: Section,
    names: Section,
    decorations: Section,
    /// Types, constants and global variables.
    pub(crate) declarations: Section,
    pub(crate) functions: Section,
    /// By opcode, result type and operands.
    interned: FxHashMap<Words, Id>,
    /// The same for those with at most two operands, which are most and are cheaper to compare.
    interned_short: FxHashMap<[u32; 4], Id>,
    /// The scalar constants of one word, by rising id.
    scalars: Vec<(Id, u32)>,
}

impl Module {
    pub(crate) fn new(minor: Minor) -> Self {
        Self {
            last_id: NO_ID,
            features: Features::new(minor),
            sets: [NO_ID; SET_NAMES.len()],
            strings: Section::empty(),
            known_strings: FxHashMap::default(),
            sources: Section::empty(),
            entry_point: Section::roomy(),
            names: Section::roomy(),
            decorations: Section::roomy(),
            declarations: Section::roomy(),
            functions: Section::roomy(),
            interned: FxHashMap::default(),
            interned_short: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
            scalars: Vec::with_capacity(16),
        }
    }

    #[inline]
    pub(crate) fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub(crate) fn is_full(&self) -> bool {
        self.last_id >= MAX_ID_BOUND
    }

    pub(crate) fn require(&mut self, capability: Capability) {
        self.features.require(capability);
    }

    /// Whether the module is of SPIR-V 1.`minor` or later.
    pub(crate) fn is_at_least(&self, minor: Minor) -> bool {
        self.features.minor >= minor
    }

    pub(crate) fn extended_set(&mut self, set: Set) -> Id {
        if self.sets[set as usize] == NO_ID {
            self.sets[set as usize] = self.fresh_id();
        }
        self.sets[set as usize]
    }

    /// The one `OpString` with this text. A literal ends at its first zero, as in C.
    pub(crate) fn string(&mut self, text: &str) -> Id {
        let text = text.split('\0').next().unwrap_or_default();
        if let Some(&known) = self.known_strings.get(text) {
            return known;
        }
        let id = self.fresh_id();
        self.strings.push_joined(Op::String, &[id], &string(text));
        self.known_strings.insert(text.into(), id);
        id
    }

    /// A type that is distinct from every other, so that it can have decorations of its own.
    pub(crate) fn distinct_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.fresh_id();
        self.declarations.push_joined(op, &[id], operands);
        id
    }

    /// The one type with these operands.
    pub(crate) fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        self.constant(op, NO_ID, operands)
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.ty(Op::TypePointer, &[class as u32, pointee])
    }

    /// The one constant of type `ty` with these operands.
    pub(crate) fn constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let tag = (operands.len() as u32) << 16 | op as u32;
        let id = match *operands {
            [] => self.interned_short.entry([tag, ty, 0, 0]).or_insert(NO_ID),
            [only] => self.interned_short.entry([tag, ty, only, 0]).or_insert(NO_ID),
            [first, second] => self.interned_short.entry([tag, ty, first, second]).or_insert(NO_ID),
            _ => {
                let mut key = Words::from_slice(&[op as u32, ty]);
                key.extend_from_slice(operands);
                self.interned.entry(key).or_insert(NO_ID)
            }
        };
        if *id == NO_ID {
            self.last_id += 1;
            *id = self.last_id;
            match ty {
                NO_ID => self.declarations.push_joined(op, &[*id], operands),
                _ => self.declarations.push_joined(op, &[ty, *id], operands),
            }
            if let (Op::Constant, &[bits]) = (op, operands) {
                self.scalars.push((*id, bits));
            }
        }
        *id
    }

    /// The bits of `id`, if it is a scalar constant of one word.
    pub(crate) fn constant_bits(&self, id: Id) -> Option<u32> {
        let position = self.scalars.binary_search_by_key(&id, |pair| pair.0).ok()?;
        Some(self.scalars[position].1)
    }

    /// Names mean nothing, so one that a literal cannot hold is left out.
    pub(crate) fn name(&mut self, target: Target, name: &str) {
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains('\0') {
            return;
        }
        match target {
            Target::Whole(id) => self.names.push_joined(Op::Name, &[id], &string(name)),
            Target::Member(id, member) => {
                self.names.push_joined(Op::MemberName, &[id, member], &string(name));
            }
        }
    }

    pub(crate) fn decorate(&mut self, target: Target, decoration: Decoration, operands: &[u32]) {
        let decoration = decoration as u32;
        match target {
            Target::Whole(id) => {
                self.decorations.push_joined(Op::Decorate, &[id, decoration], operands);
            }
            Target::Member(id, member) => {
                let head = [id, member, decoration];
                self.decorations.push_joined(Op::MemberDecorate, &head, operands);
            }
        }
    }

    /// Joins the sections in the order that the specification lays down.
    pub(crate) fn finish(self) -> Result<Vec<u32>, Cause> {
        let sections = [
            &self.entry_point,
            &self.strings,
            &self.sources,
            &self.names,
            &self.decorations,
            &self.declarations,
            &self.functions,
        ];
        if self.is_full() {
            return Err(Cause::ManyIds);
        }
        if sections.iter().any(|section| section.has_overflowed()) {
            return Err(Cause::LongInstruction);
        }
        let (generator, schema) = (0, 0);
        let version = VERSION_1_0 | u32::from(self.features.minor) << 8;
        let length: usize = sections.iter().map(|section| section.words.len()).sum();
        let mut words = Vec::with_capacity(length + PREAMBLE_WORDS);
        words.extend([spirv::MAGIC_NUMBER, version, generator, self.last_id + 1, schema]);
        let mut whole = Section::from(words);
        for &capability in &self.features.capabilities {
            whole.push(Op::Capability, &[capability as u32]);
        }
        for extension in &self.features.extensions {
            whole.push(Op::Extension, &string(extension));
        }
        for (&id, name) in self.sets.iter().zip(SET_NAMES).filter(|pair| *pair.0 != NO_ID) {
            whole.push_joined(Op::ExtInstImport, &[id], &string(name));
        }
        let addressing = if self.features.has(Capability::PhysicalStorageBufferAddresses) {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        let is_vulkan = self.features.has(Capability::VulkanMemoryModel);
        let memory = if is_vulkan { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        whole.push(Op::MemoryModel, &[addressing as u32, memory as u32]);
        for section in sections {
            whole.words.extend_from_slice(&section.words);
        }
        Ok(whole.words)
    }
}

//! The logical layout: reads the sections in order, and files what each id names.

mod annotations;
mod blocks;
mod builtins;
mod capabilities;
mod constants;
mod entry_point;
mod functions;
mod images;
mod layout;
mod modes;
mod non_uniform;
mod numbers;
mod ports;
mod references;
mod specialized;
mod types;
mod variables;

pub(crate) use annotations::{translate, translate_member};
pub(crate) use builtins::holder;
pub(crate) use functions::{Block, Function, Merge};
pub(crate) use layout::MatrixLayout;
pub(crate) use variables::{Global, Memory};

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_ir::{ConstantId, Environment, Modes, Shader, SpecId, Stage, Version, VulkanVersion};
use spirv::{AddressingModel, Capability, MemoryModel, Op};

use crate::binary::{self, Id, Instruction, exactly, leading, split_string, text};
use crate::error::{Read, ensure};
use crate::limits::Budget;
use crate::{Declarations, Feature, Purpose, Rule, TypeId};
use annotations::Annotations;
use entry_point::EntryPoint;
use types::TypeFacts;

/// What an id names. Functions, blocks and variables go by their index.
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Type(TypeId),
    /// `OpUndef` outside a function is one too.
    Constant(TypeId, ConstantId),
    /// A constant that depends on one that the application may set.
    Specialized(TypeId, SpecId),
    /// A constant that the IR has only as instructions, which each use repeats. It is `depth` such
    /// constants deep.
    Computed {
        ty: TypeId,
        instruction: u32,
        depth: u32,
    },
    Variable(usize),
    Function(usize),
    Label {
        function: u32,
        block: u32,
    },
    /// A parameter or a result. `slot` numbers those of its function in the module's order.
    Local {
        function: u32,
        block: u32,
        slot: u32,
        ty: Id,
    },
    Import(InstructionSet),
    /// The index of its instruction.
    String(usize),
    /// A group of decorations, or the result of an instruction with no meaning.
    Inert,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InstructionSet {
    Glsl,
    Printf,
    NonSemantic,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
}

fn section(op: Op) -> Section {
    match op {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::EntryPoint => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::Modes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        _ if op.is_annotation() => Section::Annotations,
        _ => Section::Globals,
    }
}

/// A module whose declarations are read and checked, and whose functions are cut into blocks.
pub(crate) struct Parsed<'a> {
    pub(crate) declarations: Declarations,
    pub(crate) environment: Environment,
    purpose: Purpose<'a>,
    pub(crate) instructions: Vec<Instruction<'a>>,
    pub(crate) functions: Vec<Function>,
    /// One for each of the declared variables.
    pub(crate) globals: Vec<Global>,
    /// The index of the entry point's function.
    pub(crate) main: usize,
    pub(crate) budget: Budget,
    /// By id: one more than its index in `definitions`. Zeros cost nothing until they are touched,
    /// so a large bound is cheap.
    slots: Vec<u32>,
    definitions: Vec<Definition>,
    /// One for each of the declared types.
    facts: Vec<TypeFacts>,
    unique_types: FxHashSet<(Op, &'a [u32])>,
    /// With those that are implied.
    capabilities: Vec<Capability>,
    annotations: Annotations<'a>,
    entry_point: Option<EntryPoint<'a>>,
    has_memory_model: bool,
    /// The sizes of the structs whose layout has been checked.
    struct_extents: FxHashMap<TypeId, layout::Extent>,
    /// The value of the constant that is the builtin `WorkgroupSize`.
    workgroup_size: Option<[SpecId; 3]>,
    /// The types of pointers to blocks in physical storage.
    references: Vec<references::Reference>,
    /// The pointers that may pick another resource in each invocation.
    non_uniform: FxHashSet<Id>,
}

impl Definition {
    /// The type, if it is a constant of any kind.
    pub(crate) fn constant_type(self) -> Option<TypeId> {
        match self {
            Self::Constant(ty, _) | Self::Specialized(ty, _) | Self::Computed { ty, .. } => {
                Some(ty)
            }
            _ => None,
        }
    }
}

/// Also gives a shader with the module's stage, layout, types and constants.
pub(crate) fn parse<'a>(
    words: &'a [u32],
    environment: Environment,
    purpose: Purpose<'a>,
) -> Read<(Parsed<'a>, Shader)> {
    let header = binary::header(words)?;
    let instructions = binary::instructions(words)?;
    let mut shader = Shader::new(Stage::Compute, Version { number: 460, es: false });
    shader.environment = environment;
    if (environment, purpose) == (Environment::Vulkan, Purpose::Rewriting) {
        let mut versions = VulkanVersion::ALL.iter().copied();
        shader.vulkan =
            versions.find(|it| it.spirv_minor() >= header.version.1).unwrap_or_default();
    }
    let mut parsed = Parsed {
        declarations: Declarations { version: header.version, ..Declarations::default() },
        environment,
        purpose,
        definitions: Vec::with_capacity(instructions.len()),
        instructions,
        functions: Vec::new(),
        globals: Vec::new(),
        main: 0,
        budget: Budget::for_words(words.len()),
        slots: vec![0; header.bound as usize],
        facts: Vec::new(),
        unique_types: FxHashSet::default(),
        capabilities: Vec::new(),
        annotations: Annotations::default(),
        entry_point: None,
        has_memory_model: false,
        struct_extents: FxHashMap::default(),
        workgroup_size: None,
        references: Vec::new(),
        non_uniform: FxHashSet::default(),
    };
    let (mut next, mut reached) = (0, Section::Capabilities);
    while let Some(&instruction) = parsed.instructions.get(next)
        && instruction.site.op != Op::Function
    {
        let section = section(instruction.site.op);
        ensure(section >= reached, Rule::SectionOrder)
            .and_then(|()| parsed.declare(section, next, &mut shader))
            .map_err(|error| error.at(instruction.site))?;
        (next, reached) = (next + 1, section);
    }
    ensure(parsed.has_memory_model, Rule::MemoryModel)?;
    parsed.finish_blocks(&mut shader)?;
    parsed.cut_functions(next)?;
    parsed.find_non_uniform();
    parsed.check_annotation_targets()?;
    parsed.finish_entry_point(&mut shader)?;
    Ok((parsed, shader))
}

impl<'a> Parsed<'a> {
    fn declare(&mut self, section: Section, index: usize, shader: &mut Shader) -> Read {
        let it = self.instructions[index];
        let (op, operands) = (it.site.op, it.operands);
        match section {
            Section::Capabilities => self.declare_capability(operands),
            Section::Extensions => {
                self.declarations.extensions.insert(text(split_string(operands)?.0));
                Ok(())
            }
            Section::Imports => self.import(operands),
            Section::MemoryModel => self.declare_memory_model(operands, shader),
            Section::EntryPoints => self.declare_entry_point(it, shader),
            Section::Modes => self.declare_mode(it),
            Section::Sources if op == Op::String => {
                self.define(leading::<1>(operands)?.0[0], Definition::String(index))
            }
            Section::Sources | Section::Processes => Ok(()),
            Section::Names | Section::Annotations => self.annotate(it),
            Section::Globals => match op {
                Op::Line | Op::NoLine => Ok(()),
                Op::Variable => self.declare_variable(it, shader.stage),
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.declare_debug_info(operands),
                Op::TypeForwardPointer => self.declare_forward_pointer(it, shader),
                _ if op.is_type() => self.declare_type(it, shader),
                _ if op.is_constant() || op == Op::Undef => self.declare_constant(index, shader),
                _ if functions::is_core(op) => Err(Rule::SectionOrder.into()),
                _ => Err(Feature::Instruction(op).into()),
            },
        }
    }

    fn declare_debug_info(&mut self, operands: &[u32]) -> Read {
        let ([_, result, set], _) = leading(operands)?;
        ensure(self.instruction_set(set)? != InstructionSet::Glsl, Rule::SectionOrder)?;
        self.define(result, Definition::Inert)
    }

    fn import(&mut self, operands: &[u32]) -> Read {
        let ([result], name) = leading(operands)?;
        let set = match &*text(split_string(name)?.0) {
            "GLSL.std.450" => InstructionSet::Glsl,
            "NonSemantic.DebugPrintf" => InstructionSet::Printf,
            name if name.starts_with("NonSemantic.") => InstructionSet::NonSemantic,
            _ => InstructionSet::Other,
        };
        self.define(result, Definition::Import(set))
    }

    fn declare_memory_model(&mut self, operands: &[u32], shader: &mut Shader) -> Read {
        let [addressing, model] = exactly(operands)?;
        ensure(!std::mem::replace(&mut self.has_memory_model, true), Rule::MemoryModel)?;
        let addressing = AddressingModel::from_u32(addressing).ok_or(Rule::Literal)?;
        match addressing {
            AddressingModel::Logical => {}
            AddressingModel::PhysicalStorageBuffer64 => {
                self.require(Capability::PhysicalStorageBufferAddresses)?;
            }
            _ => return Err(Feature::Addressing(addressing).into()),
        }
        shader.layout.modes.set(Modes::VULKAN_MEMORY_MODEL, model == MemoryModel::Vulkan as u32);
        self.require(match MemoryModel::from_u32(model).ok_or(Rule::Literal)? {
            MemoryModel::Simple | MemoryModel::GLSL450 => Capability::Shader,
            MemoryModel::OpenCL => Capability::Kernel,
            MemoryModel::Vulkan => Capability::VulkanMemoryModel,
        })
    }

    fn define(&mut self, id: Id, definition: Definition) -> Read {
        let slot = self.slots.get_mut(id as usize).filter(|_| id != 0).ok_or(Rule::IdBound)?;
        ensure(*slot == 0, Rule::IdRedefined)?;
        self.definitions.push(definition);
        *slot = self.definitions.len() as u32;
        Ok(())
    }

    pub(crate) fn definition(&self, id: Id) -> Read<Definition> {
        let slot = self.slots.get(id as usize).ok_or(Rule::IdBound)?;
        Ok(self.definitions[slot.checked_sub(1).ok_or(Rule::IdUndefined)? as usize])
    }

    pub(crate) fn instruction_set(&self, id: Id) -> Read<InstructionSet> {
        match self.definition(id)? {
            Definition::Import(set) => Ok(set),
            _ => Err(Rule::IdKind.into()),
        }
    }

    pub(crate) fn string(&self, id: Id) -> Read<&'a [u32]> {
        let Definition::String(index) = self.definition(id)? else {
            return Err(Rule::IdKind.into());
        };
        Ok(split_string(&self.instructions[index].operands[1..])?.0)
    }

    /// Whether the IR must say all that a device would see, and not only what the interpreter does.
    pub(crate) fn is_rewritten(&self) -> bool {
        self.purpose == Purpose::Rewriting
    }

    pub(crate) fn is_at_least(&self, minor: u8) -> bool {
        self.declarations.version >= (1, minor)
    }

    /// Fails unless the module is of version 1.`minor` or later, or has the extension.
    pub(crate) fn require_version_or(&self, minor: u8, extension: &str) -> Read {
        let has_it = self.is_at_least(minor) || self.declarations.extensions.contains(extension);
        ensure(has_it, Rule::Version)
    }
}

//! Global variables and the decorations from which the linker computes their layout.

use crate::{BuiltinVariable, ConstantId, Handle, ImageFormat, Packing, Precision, Type};
use shakedown_language::keywords;

/// Names a global variable of a shader.
pub type GlobalId = Handle<Global>;

/// A global variable. An interface block is one global whose type is a struct of its members, or
/// an array of such structs.
#[derive(Debug)]
pub struct Global {
    /// Its name in the source. For a block, the instance name, which may be empty.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Where it lives.
    pub storage: Storage,
    /// Its first value; without one, private and shared variables start as poison.
    pub initializer: Option<ConstantId>,
    /// Its qualifiers.
    pub decorations: Decorations,
    /// Present if it is an interface block.
    pub block: Option<InterfaceBlock>,
}

impl Global {
    /// A global without an initialiser or decorations.
    pub fn new(name: impl Into<String>, ty: Type, storage: Storage) -> Self {
        let decorations = Decorations::default();
        Self { name: name.into(), ty, storage, initializer: None, decorations, block: None }
    }

    /// The builtin input or output that it is. No shader may give such a name to anything else.
    pub fn builtin(&self) -> Option<BuiltinVariable> {
        BuiltinVariable::from_name(&self.name)
    }

    /// Whether another global of its kind of memory may name the same bytes. A referenced block
    /// may also overlap itself, through two references.
    pub fn may_alias(&self) -> bool {
        match self.storage {
            Storage::BufferBlock => !self.decorations.qualifiers.contains(Qualifiers::RESTRICT),
            Storage::Referenced => true,
            Storage::Shared => self.block.is_some(),
            _ => false,
        }
    }
}

keywords! {
    /// Where a global lives.
    Storage {
        /// One copy per invocation.
        Private = "private",
        /// One copy per work group.
        Shared = "shared",
        /// In the default uniform block; images and samplers too.
        Uniform = "uniform",
        /// A subroutine uniform: `uint` indices of functions. Each stage has its own locations.
        Subroutine = "subroutine",
        UniformBlock = "uniform_block",
        BufferBlock = "buffer_block",
        Input = "input",
        Output = "output",
        /// A `gl_` input: see [`Global::builtin`]. The `gl_` uniforms are plain uniforms.
        Builtin = "builtin",
        /// A `gl_` output.
        BuiltinOutput = "builtin_output",
        /// Not a variable, but the block that references of one type point to. The path of a place
        /// in it starts with such a reference.
        Referenced = "referenced",
        /// `rayPayloadEXT`.
        RayPayload = "ray_payload",
        /// `rayPayloadInEXT`.
        IncomingRayPayload = "incoming_ray_payload",
        /// `hitAttributeEXT`.
        HitAttribute = "hit_attribute",
        /// `callableDataEXT`.
        CallableData = "callable_data",
        /// `callableDataInEXT`.
        IncomingCallableData = "incoming_callable_data",
        /// A buffer block with `layout(shaderRecordEXT)`.
        ShaderRecord = "shader_record",
        /// `taskPayloadSharedEXT`.
        TaskPayload = "task_payload",
    }
}

impl Storage {
    /// Whether a shader may store to it.
    pub fn is_writable(self) -> bool {
        match self {
            Self::Private
            | Self::Shared
            | Self::BufferBlock
            | Self::Output
            | Self::BuiltinOutput
            | Self::Referenced
            | Self::RayPayload
            | Self::IncomingRayPayload
            | Self::HitAttribute
            | Self::CallableData
            | Self::IncomingCallableData
            | Self::TaskPayload => true,
            Self::Uniform
            | Self::Subroutine
            | Self::UniformBlock
            | Self::Input
            | Self::Builtin
            | Self::ShaderRecord => false,
        }
    }
}

/// What an interface block has beyond its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InterfaceBlock {
    /// The block name, by which the API and other stages know it.
    pub name: String,
    /// The layout rules of a uniform or buffer block.
    pub packing: Packing,
    /// One entry per member, with what it inherits from the block already applied.
    pub members: Vec<Decorations>,
}

/// The qualifiers of a global or of a block member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decorations {
    /// `layout(set)`, in Vulkan only.
    pub set: Option<u32>,
    /// `layout(binding)`.
    pub binding: Option<u32>,
    /// `layout(location)`.
    pub location: Option<u32>,
    /// `layout(component)`.
    pub component: Option<u32>,
    /// `layout(index)` of a fragment output.
    pub index: Option<u32>,
    /// `layout(offset)` of a member or an atomic counter.
    pub offset: Option<u32>,
    /// `layout(align)`.
    pub align: Option<u32>,
    /// `layout(stream)` of a geometry output, written or inherited; `None` means stream 0.
    pub stream: Option<u32>,
    /// `layout(xfb_buffer)`, written or inherited. Present wherever `xfb_offset` is.
    pub xfb_buffer: Option<u32>,
    /// Where a captured output starts in its buffer. A block leaves this to its members.
    pub xfb_offset: Option<u32>,
    /// `layout(input_attachment_index)` of a subpass input.
    pub input_attachment_index: Option<u32>,
    /// `layout(buffer_reference_align)` of a referenced block; `None` means 16.
    pub reference_align: Option<u32>,
    /// The format of an image.
    pub format: Option<ImageFormat>,
    /// The written or default precision, in GLSL ES and Vulkan only.
    pub precision: Option<Precision>,
    /// The qualifiers that take no value.
    pub qualifiers: Qualifiers,
    /// What the source does with it.
    pub usage: Usage,
}

bitflags::bitflags! {
    /// The facts about the source text on which the rules of linking depend. They are recorded
    /// for variables and members of an interface, and no pass updates them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Usage: u8 {
        /// An expression names it, whether or not that can run.
        const USED = 1;
        /// An expression writes it, whether or not that can run.
        const WRITTEN = 1 << 1;
        /// The source gives no outer array size, so it is one more than the highest index used.
        /// Unlike the others, this is also recorded for private and shared variables.
        const IMPLICITLY_SIZED = 1 << 2;
        /// It is a builtin that the source redeclares.
        const REDECLARED = 1 << 3;
        /// It is a builtin output that the source lists in a `gl_PerVertex` block with no instance
        /// name. Each member of such a block is a global of its own.
        const IN_PER_VERTEX = 1 << 4;
        /// It is a private variable whose initialiser is not constant, and so runs before `main`.
        const COMPUTED_INITIALIZER = 1 << 5;
        /// It is a private variable that only records the value of a `const` global, so that the
        /// linker can compare it with those of other objects. No code names it.
        const CONSTANT = 1 << 6;
    }
}

bitflags::bitflags! {
    /// The qualifiers that take no value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u32 {
        /// Applies to every matrix inside the member.
        const ROW_MAJOR = 1;
        /// `coherent`.
        const COHERENT = 1 << 1;
        /// `volatile`.
        const VOLATILE = 1 << 2;
        /// `restrict`.
        const RESTRICT = 1 << 3;
        /// `readonly`.
        const READONLY = 1 << 4;
        /// `writeonly`.
        const WRITEONLY = 1 << 5;
        /// `flat`.
        const FLAT = 1 << 6;
        /// `noperspective`.
        const NOPERSPECTIVE = 1 << 7;
        /// `centroid`.
        const CENTROID = 1 << 8;
        /// `sample`.
        const SAMPLE = 1 << 9;
        /// `patch`.
        const PATCH = 1 << 10;
        /// `invariant`.
        const INVARIANT = 1 << 11;
        /// `smooth`, if it is written.
        const SMOOTH = 1 << 12;
        /// `precise`.
        const PRECISE = 1 << 13;
        /// `layout(push_constant)`, on a uniform block in Vulkan.
        const PUSH_CONSTANT = 1 << 14;
        /// `devicecoherent`.
        const DEVICE_COHERENT = 1 << 15;
        /// `queuefamilycoherent`.
        const QUEUE_FAMILY_COHERENT = 1 << 16;
        /// `workgroupcoherent`.
        const WORKGROUP_COHERENT = 1 << 17;
        /// `subgroupcoherent`.
        const SUBGROUP_COHERENT = 1 << 18;
        /// `shadercallcoherent`.
        const SHADER_CALL_COHERENT = 1 << 19;
        /// `nonprivate`.
        const NONPRIVATE = 1 << 20;
        /// `pervertexEXT`.
        const PER_VERTEX = 1 << 21;
        /// `perprimitiveEXT`.
        const PER_PRIMITIVE = 1 << 22;
    }
}

impl Qualifiers {
    /// `coherent`, and its forms with a scope.
    pub const ANY_COHERENT: Self = Self::COHERENT
        .union(Self::DEVICE_COHERENT)
        .union(Self::QUEUE_FAMILY_COHERENT)
        .union(Self::WORKGROUP_COHERENT)
        .union(Self::SUBGROUP_COHERENT)
        .union(Self::SHADER_CALL_COHERENT);
}

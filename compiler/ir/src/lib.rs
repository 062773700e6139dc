//! Shakedown's SSA IR with structured control flow; `docs/internals/ir.md` describes it.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows nothing of GLSL's syntax,
//! the front end or the harness.

mod behavior;
mod builder;
mod builtin;
mod calls;
mod clone;
mod constant;
mod device;
mod dominance;
mod edit;
mod eval;
mod function;
mod global;
mod handle;
mod instruction;
pub mod interp;
mod intrinsic;
mod layout;
pub mod limits;
mod op;
mod shader;
mod spec;
mod stage_layout;
mod text;
mod types;
mod typing;
mod validate;
mod walk;

pub use behavior::{Behavior, Memory};
pub use builder::Builder;
pub use builtin::BuiltinFunction;
pub use calls::Recursion;
pub use clone::{BodyRemap, CloneError, Cloner, HandleMap, Remap, clone_function, clone_shader};
pub use constant::{Constant, ConstantId, ConstantValue, Constants};
pub use dominance::{Dominance, Frontiers};
pub use edit::{Cursor, EditError, Editor};
pub use eval::{Lane, Lanes};
pub use function::{
    Block, BlockId, Construct, Function, FunctionId, If, IfId, List, Local, LocalId, Loop, LoopId,
    Parent, Region, RegionId,
};
pub use global::{Decorations, Global, GlobalId, InterfaceBlock, Qualifiers, Storage, Usage};
pub use handle::{Arena, Handle, HandleError};
pub use instruction::{
    Flags, Instruction, Jump, Opcode, Operand, Root, SourceLine, Swizzle, Use, User, Uses, Value,
};
pub use intrinsic::{Granularity, Intrinsic, SamplePoint, TextureOptions};
pub use layout::{Field, Layouts};
pub use op::{AtomicOp, Numeric, Op, Properties};
pub use shader::{INITIALIZER, Shader, Stage, Version};
pub use shakedown_language::{
    BranchHint, BuiltinBlock, BuiltinUniform, BuiltinVariable, DepthLayout, DeviceFunction,
    Environment, FloatWidth, ImageFormat, IntWidth, LoopHint, LoopHints, Packing, Passing,
    Precision, Primitive, Scalar, Spacing, VulkanVersion, Winding, XFB_BUFFERS, scalars,
};
pub use spec::{Spec, SpecId, SpecKind};
pub use stage_layout::{Modes, StageLayout};
pub use text::{ParseError, parse, parse_constant, parse_type, print_type};
pub use types::{Aggregate, AggregateId, Dimension, ImageShape, Member, Opaque, Type, Types};
pub use typing::TypeError;
pub use validate::{Site, ValidationError, Violation, validate, validate_except_dominance};
pub use walk::WalkStep;

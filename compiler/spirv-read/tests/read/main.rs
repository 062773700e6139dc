//! Modules are written as text, or made by the back end, then read and run.

mod assemble;
mod control;
mod hostile;
mod interface;
mod memory;
mod operations;
mod rewriting;
mod rules;
mod tools;
mod vulkan;
mod widths;
mod written;

use shakedown_ir::interp::{ByteBuffer, Executable, Resources, Trap};
use shakedown_ir::{Environment, Shader, validate};
use shakedown_spirv_read::{Cause, Module, read, read_to_rewrite};

use assemble::assemble;

/// A compute shader with a buffer `%data` of `uint`s at binding 0, in which `%p0` to `%p3` point at
/// the first four. `body` follows those in the first block of `main`.
fn module(decorations: &str, globals: &str, body: &str) -> String {
    format!(
        "Capability Capability.Shader; Capability Capability.Float64
         %glsl = ExtInstImport \"GLSL.std.450\"
         MemoryModel 0 1
         EntryPoint ExecutionModel.GLCompute %main \"main\"
         ExecutionMode %main ExecutionMode.LocalSize 1 1 1
         Decorate %words Decoration.ArrayStride 4
         Decorate %Data Decoration.BufferBlock; MemberDecorate %Data 0 Decoration.Offset 0
         Decorate %data Decoration.DescriptorSet 0; Decorate %data Decoration.Binding 0
         {decorations}
         %void = TypeVoid; %action = TypeFunction %void; %bool = TypeBool
         %uint = TypeInt 32 0; %int = TypeInt 32 1; %float = TypeFloat 32
         %words = TypeRuntimeArray %uint; %Data = TypeStruct %words
         %DataPointer = TypePointer StorageClass.Uniform %Data
         %word = TypePointer StorageClass.Uniform %uint
         %local = TypePointer StorageClass.Function %uint
         %data = Variable %DataPointer StorageClass.Uniform
         %true = ConstantTrue %bool; %false = ConstantFalse %bool
         %0 = Constant %uint 0; %1 = Constant %uint 1; %2 = Constant %uint 2
         %3 = Constant %uint 3; %4 = Constant %uint 4; %10 = Constant %uint 10
         {globals}
         %main = Function %void 0 %action; %entry = Label
         %first = Variable %local StorageClass.Function
         %second = Variable %local StorageClass.Function
         %p0 = AccessChain %word %data %0 %0; %p1 = AccessChain %word %data %0 %1
         %p2 = AccessChain %word %data %0 %2; %p3 = AccessChain %word %data %0 %3
         {body}
         FunctionEnd"
    )
}

fn shader(words: &[u32]) -> Shader {
    let shader = read(words, Environment::Vulkan).unwrap_or_else(|it| panic!("{it}")).shader;
    validate(&shader).unwrap_or_else(|error| panic!("{}", error.listing(&shader)));
    shader
}

fn to_rewrite(words: &[u32]) -> Module {
    let module = read_to_rewrite(words, Environment::Vulkan).unwrap_or_else(|it| panic!("{it}"));
    validate(&module.shader).unwrap_or_else(|error| panic!("{}", error.listing(&module.shader)));
    module
}

/// The buffer at binding 0 after one work group.
fn run_shader(shader: &Shader, buffer: &[u32]) -> Result<Vec<Option<u32>>, Trap> {
    let mut resources = Resources::default();
    let words: Vec<_> = buffer.iter().copied().map(Some).collect();
    resources.storage_buffers.bind(0, ByteBuffer::from_words(&words));
    Executable::new(shader)?.dispatch(&mut resources, [1; 3], 1 << 20)?;
    Ok(resources.storage_buffers[&0].words().collect())
}

fn run(text: &str, buffer: &[u32]) -> Vec<Option<u32>> {
    run_shader(&shader(&assemble(text)), buffer).unwrap()
}

fn refusal(text: &str) -> Option<Cause> {
    read(&assemble(text), Environment::Vulkan).err().map(|error| error.cause)
}

//! Asks of every handle in a shader whether the arena that should own it does.
//!
//! The walk goes through the arenas slot by slot and follows no link, so a bad handle cannot lead
//! it astray. The cloner and the validator both follow the control-flow tree.

use shakedown_ir::{
    Aggregate, Arena, Block, ConstantValue, Construct, Function, Handle, Instruction, List, Opcode,
    Operand, Parent, Root, Shader, Type, User,
};

use super::{Checked, Rule};

/// Every handle in the shader belongs to the shader or the function that holds it.
pub fn check_ownership(shader: &Shader) -> Checked {
    declarations(shader)
        .and_then(|()| shader.functions.iter().try_for_each(|(_, it)| function(shader, it)))
        .map_err(|broken| broken.showing(shader))
}

fn owned<T>(arena: &Arena<T>, handles: impl IntoIterator<Item = Handle<T>>, what: &str) -> Checked {
    match handles.into_iter().find_map(|handle| arena.get(handle).err()) {
        Some(error) => Err(Rule::Ownership.broken(format_args!("{what}: {error}"))),
        None => Ok(()),
    }
}

fn types(shader: &Shader, types: impl IntoIterator<Item = Type>) -> Checked {
    let aggregates = types.into_iter().filter_map(|ty| match ty {
        Type::Aggregate(id) => Some(id),
        Type::Void | Type::Numeric(_) | Type::Opaque(_) => None,
    });
    owned(shader.types.aggregates(), aggregates, "a type")
}

fn declarations(shader: &Shader) -> Checked {
    let (constants, specs) = (shader.constants.arena(), shader.types.specs());
    for (_, aggregate) in shader.types.aggregates().iter() {
        match aggregate {
            Aggregate::Array { element, .. } => types(shader, [*element])?,
            Aggregate::SpecializedArray { element, length } => {
                types(shader, [*element])?;
                owned(specs, [*length], "the length of an array")?;
            }
            Aggregate::Reference { block } => {
                owned(&shader.globals, [*block], "the block of a reference")?
            }
            &Aggregate::CooperativeMatrix { component: _, scope, rows, columns, usage } => {
                owned(specs, [scope, rows, columns, usage], "a parameter of a cooperative matrix")?;
            }
            Aggregate::Struct { members, .. } => types(shader, members.iter().map(|it| it.ty))?,
        }
    }
    for (_, constant) in constants.iter() {
        types(shader, [constant.ty])?;
        if let ConstantValue::Aggregate(parts) = &constant.value {
            owned(constants, parts.iter().copied(), "a part of a constant")?;
        }
    }
    for (_, spec) in specs.iter() {
        types(shader, [spec.ty])?;
        owned(constants, [spec.default], "a default")?;
        owned(specs, spec.operands().iter().copied(), "a part of a specialisation constant")?;
    }
    owned(specs, shader.layout.local_size_ids.into_iter().flatten(), "a local size")?;
    for (_, global) in shader.globals.iter() {
        types(shader, [global.ty])?;
        owned(constants, global.initializer, "an initialiser")?;
    }
    owned(&shader.functions, shader.entry_point, "the entry point")
}

fn function(shader: &Shader, function: &Function) -> Checked {
    let locals = function.locals.iter().map(|(_, local)| local.ty);
    types(shader, function.parameters.iter().copied().chain([function.result]).chain(locals))?;
    let walk = Walk { shader, function };
    walk.list(function.body())?;
    owned(function.block_arena(), [function.exit()], "the exit")?;
    function.value_arena().iter().try_for_each(|(_, value)| walk.instruction(value))?;
    function.block_arena().iter().try_for_each(|(_, block)| walk.block(block))?;
    for (id, branch) in function.if_arena().iter() {
        walk.operand(branch.condition())?;
        walk.list(branch.then_list())?;
        walk.list(branch.else_list())?;
        walk.neighbours(Construct::If(id))?;
    }
    for (id, repeat) in function.loop_arena().iter() {
        walk.list(repeat.body())?;
        walk.neighbours(Construct::Loop(id))?;
    }
    function.region_arena().iter().try_for_each(|(_, region)| walk.list(region.list()))
}

struct Walk<'a> {
    shader: &'a Shader,
    function: &'a Function,
}

impl Walk<'_> {
    fn list(&self, List { first, last }: List) -> Checked {
        owned(self.function.block_arena(), [first, last], "an end of a list")
    }

    fn neighbours(&self, construct: Construct) -> Checked {
        let blocks = [self.function.block_before(construct), self.function.block_after(construct)];
        owned(self.function.block_arena(), blocks, "a block beside an if or a loop")
    }

    fn construct(&self, construct: Construct) -> Checked {
        match construct {
            Construct::If(id) => owned(self.function.if_arena(), [id], "an if"),
            Construct::Loop(id) => owned(self.function.loop_arena(), [id], "a loop"),
        }
    }

    fn operand(&self, operand: Operand) -> Checked {
        owned(self.function.value_arena(), operand.value(), "an operand")?;
        owned(self.shader.constants.arena(), operand.constant(), "a constant operand")
    }

    fn block(&self, block: &Block) -> Checked {
        let edges = block.successors().chain(block.predecessors().iter().copied());
        owned(self.function.block_arena(), edges, "an edge")?;
        let ends = block.first().into_iter().chain(block.last());
        owned(self.function.value_arena(), ends, "an end of a block")?;
        block.previous().into_iter().chain(block.next()).try_for_each(|it| self.construct(it))?;
        match block.parent() {
            Parent::Then(id) | Parent::Else(id) => self.construct(Construct::If(id)),
            Parent::Loop(id) => self.construct(Construct::Loop(id)),
            Parent::Region(id) => owned(self.function.region_arena(), [id], "a region"),
            Parent::Body | Parent::Exit => Ok(()),
        }
    }

    fn instruction(&self, instruction: &Instruction) -> Checked {
        let Self { shader, function } = *self;
        types(shader, [instruction.ty()])?;
        let has_file =
            instruction.line().is_none_or(|it| (it.file() as usize) < shader.files.len());
        Rule::Ownership.require(has_file, "a line names a file of another shader")?;
        let links = instruction.previous().into_iter().chain(instruction.next());
        owned(function.value_arena(), links, "a neighbouring instruction")?;
        owned(function.block_arena(), [instruction.block()], "an instruction's block")?;
        instruction.operands().iter().try_for_each(|&operand| self.operand(operand))?;
        for reader in instruction.uses().iter() {
            match reader.user {
                User::Instruction(value) => owned(function.value_arena(), [value], "a use")?,
                User::If(id) => self.construct(Construct::If(id))?,
            }
        }
        match (instruction.opcode(), instruction.opcode().root()) {
            (_, Some(Root::Global(id))) => owned(&shader.globals, [id], "a global"),
            (_, Some(Root::Local(id))) => owned(&function.locals, [id], "a local"),
            (Opcode::Call(callee), _) => owned(&shader.functions, [*callee], "a callee"),
            (Opcode::Specialized(spec), _) => {
                owned(shader.types.specs(), [*spec], "a specialisation constant")
            }
            (Opcode::Phi(blocks), _) => {
                owned(function.block_arena(), blocks.iter().copied(), "a phi's source")
            }
            _ => Ok(()),
        }
    }
}

//! Generates valid shaders, with shapes that no GLSL source gives.

mod vulkan;

pub(crate) use vulkan::OTHER_WIDTHS;

use arbitrary::Unstructured;
use shakedown_ir::{
    Aggregate, BlockId, Construct, Cursor, Editor, Environment, Function, FunctionId, Global, Jump,
    Member, Op, Opcode, Operand, Root, Shader, Storage, Type, Value, parse,
};

use crate::choices::Choices;
use crate::instruction::{IVEC2, NewInstruction, Picker, constant};
use crate::marks;

const PRELUDE: &str = "shader compute 450 local_size 1 1 1
    struct #Io { .a: int, .b: int, .c: int, .d: int }
    global buffer_block @io: #Io (binding 0) block .Io std430 { (), (), (), () }";

const MAX_STATEMENTS: usize = 32;
const MAX_DEPTH: usize = 6;
const ALLOWED: &str = "the generator makes only edits that are allowed";

/// A valid compute shader. Any bytes will do, and fewer give a smaller one.
///
/// Its input and its output are the four `int`s of the buffer at binding 0. It has up to two
/// private globals, and up to two functions before `main`, which calls each. It may loop for ever,
/// or branch on poison. One in three is for Vulkan, and may have other widths than 32 bits,
/// specialisation constants, flags, lines and hints.
///
/// ```
/// let mut bytes = arbitrary::Unstructured::new(b"any bytes at all give a valid shader");
/// let shader = shakedown_ir_fuzz::generate_shader(&mut bytes);
/// assert_eq!(shakedown_ir::validate(&shader), Ok(()));
/// ```
pub fn generate_shader(input: &mut Unstructured<'_>) -> Shader {
    let choices = &mut Choices(input);
    let mut shader = parse(PRELUDE).expect("the prelude is well formed");
    let types = palette(&mut shader);
    // One byte makes both choices, so that the inputs of a corpus mostly keep their shaders.
    let draw = choices.below(9);
    let (global_count, is_vulkan) = (draw % 3, draw / 3 == 2);
    let seed_of_marks = is_vulkan.then(|| choices.below(256) as u64);
    if is_vulkan {
        shader.environment = Environment::Vulkan;
    }
    for name in &["g", "h"][..global_count] {
        let mut global = Global::new(*name, choices.weighted(&types), Storage::Private);
        global.initializer = Some(constant(choices, &mut shader, global.ty));
        shader.globals.add(global);
    }
    for name in ["first", "second"][..choices.below(3)].iter().chain(&["main"]) {
        let mut function = Function::new(*name, Vec::new(), Type::Void);
        if *name != "main" {
            function.parameters = (0..choices.below(3)).map(|_| choices.weighted(&types)).collect();
            function.result = if choices.one_in(4) { Type::Void } else { choices.weighted(&types) };
        }
        function.defined = true;
        let (block, id) = (function.entry(), shader.functions.add(function));
        shader.entry_point = Some(id);
        let statements_left = MAX_STATEMENTS;
        Body { choices, shader: &mut shader, id, types, block, statements_left }.fill();
    }
    if let Some(seed) = seed_of_marks {
        marks::scatter(seed, &mut shader);
    }
    shader
}

/// The types of variables and phis, with their weights.
type Palette = [(usize, Type); 6];

fn palette(shader: &mut Shader) -> Palette {
    let mut intern = |aggregate| Type::Aggregate(shader.types.intern(aggregate));
    let array = intern(Aggregate::Array { element: Type::INT, length: Some(3) });
    let members = [("flag", Type::BOOL), ("numbers", array)];
    let members = members.map(|(name, ty)| Member { name: name.into(), ty }).into();
    let record = intern(Aggregate::Struct { name: "Record".into(), members });
    [(9, Type::INT), (3, Type::BOOL), (1, Type::FLOAT), (1, IVEC2), (1, array), (1, record)]
}

#[derive(Clone, Copy)]
enum Statement {
    Instruction,
    If,
    /// A loop that ends after a few rounds.
    CountedLoop,
    /// A loop with no other way out than the jumps that it happens to get.
    Loop,
    /// `loop { break }`.
    LoneBreak,
    Jump,
}

const STATEMENTS: &[(usize, Statement)] = &[
    (17, Statement::Instruction),
    (7, Statement::If),
    (3, Statement::CountedLoop),
    (1, Statement::Loop),
    (1, Statement::LoneBreak),
    (3, Statement::Jump),
];

/// Fills one function from top to bottom.
struct Body<'a, 'input, 'data> {
    choices: &'a mut Choices<'input, 'data>,
    shader: &'a mut Shader,
    id: FunctionId,
    types: Palette,
    /// The block being appended to.
    block: BlockId,
    statements_left: usize,
}

impl<'input, 'data> Body<'_, 'input, 'data> {
    fn function(&self) -> &Function {
        &self.shader.functions[self.id]
    }

    fn editor(&mut self) -> Editor<'_> {
        Editor::new(self.shader, self.id)
    }

    fn picker(&mut self, block: BlockId) -> Picker<'_, 'input, 'data> {
        Picker::at(self.choices, self.shader, self.id, block, None)
    }

    fn has_jumped(&self) -> bool {
        self.function().jump(self.block).is_some()
    }

    fn append(&mut self, draft: NewInstruction) -> Value {
        // Two blocks are never side by side, so an if comes between a jump and what follows it.
        if self.has_jumped() {
            let (condition, end) = (self.shader.constants.bool(false), Cursor::End(self.block));
            let filler = self.editor().insert_if(end, condition.into()).expect(ALLOWED);
            self.block = self.function().block_after(Construct::If(filler));
        }
        let end = Cursor::End(self.block);
        draft.insert(&mut self.editor(), end).expect(ALLOWED)
    }

    fn fill(mut self) {
        for index in 0..self.function().parameters.len() as u32 {
            self.append(NewInstruction::new(Opcode::Parameter(index), Vec::new()));
        }
        for _ in 0..self.choices.below(3) {
            if let Some((root, word)) = self.picker(self.block).buffer_word() {
                self.append(NewInstruction::new(Opcode::Load(root), vec![word]));
            }
        }
        for name in &["x", "y", "z"][..self.choices.below(4)] {
            let ty = self.choices.weighted(&self.types);
            let local = Root::Local(self.editor().add_local(*name, ty));
            if !self.choices.one_in(8) {
                let initial = self.picker(self.block).operand(ty);
                self.append(NewInstruction::new(Opcode::Store(local), vec![initial]));
            }
        }
        if self.function().name == "main" {
            for callee in self.shader.functions.handles().rev().skip(1).collect::<Vec<_>>() {
                let call = self.picker(self.block).call(callee);
                self.append(call);
                self.observe();
            }
        }
        self.list(0);
        if self.function().result != Type::Void && !self.choices.one_in(16) {
            self.end_with(Jump::Return);
        }
    }

    /// Makes a recent value show in the buffer.
    fn observe(&mut self) {
        if let Some(draft) = self.picker(self.block).accumulate() {
            self.append(draft);
        }
    }

    fn list(&mut self, depth: usize) {
        for _ in 0..self.choices.below(if depth == 0 { 10 } else { 5 }) {
            let is_over = self.has_jumped() && !self.choices.one_in(4);
            if is_over || self.statements_left == 0 || self.choices.0.is_empty() {
                return;
            }
            self.statements_left -= 1;
            match self.choices.weighted(STATEMENTS) {
                Statement::If if depth < MAX_DEPTH => self.branch(depth + 1),
                Statement::CountedLoop if depth < MAX_DEPTH => self.repeat(true, depth + 1),
                Statement::Loop if depth < MAX_DEPTH => self.repeat(false, depth + 1),
                Statement::LoneBreak => {
                    let after = self.open_loop();
                    self.end_with(Jump::Break);
                    self.merge_at(after);
                }
                Statement::Jump if depth > 0 || self.choices.one_in(4) => self.jump(),
                Statement::Instruction
                    if self.shader.environment == Environment::Vulkan && self.choices.one_in(3) =>
                {
                    if self.choices.one_in(2) {
                        self.change_width()
                    } else {
                        self.specialized()
                    }
                }
                _ => {
                    let draft = self.picker(self.block).instruction();
                    self.append(draft);
                }
            }
        }
    }

    fn jump(&mut self) {
        let all = [(4, Jump::Break), (3, Jump::Continue), (2, Jump::Return), (1, Jump::Discard)];
        let in_loop = self.function().enclosing_loop(self.block).is_some();
        let jump = self.choices.weighted(if in_loop { &all } else { &all[2..] });
        self.end_with(jump);
    }

    fn end_with(&mut self, jump: Jump) {
        let (block, ty) = (self.block, self.function().result);
        if !self.has_jumped() {
            let has_result = jump == Jump::Return && ty != Type::Void;
            let result = has_result.then(|| self.picker(block).operand(ty));
            self.editor().add_jump(block, jump, result).expect(ALLOWED);
        }
    }

    fn branch(&mut self, depth: usize) {
        let mut picker = self.picker(self.block);
        let condition = if picker.choices.one_in(2) {
            let operands = vec![picker.operand(Type::INT), picker.operand(Type::INT)];
            self.append(NewInstruction::new(Opcode::Op(Op::Less), operands)).into()
        } else {
            picker.operand(Type::BOOL)
        };
        let end = Cursor::End(self.block);
        let id = self.editor().insert_if(end, condition).expect(ALLOWED);
        for list in [self.function()[id].then_list(), self.function()[id].else_list()] {
            self.block = list.first;
            self.list(depth);
        }
        self.merge_at(self.function().block_after(Construct::If(id)));
    }

    /// Goes on in the header of a new loop, and returns the block after it.
    fn open_loop(&mut self) -> BlockId {
        let end = Cursor::End(self.block);
        let id = self.editor().insert_loop(end).expect(ALLOWED);
        self.block = self.function()[id].body().first;
        self.function().block_after(Construct::Loop(id))
    }

    fn repeat(&mut self, is_counted: bool, depth: usize) {
        let (before, after) = (self.block, self.open_loop());
        let phis = self.add_phis();
        let swapped =
            self.choices.one_in(4).then(|| [self.add_phi(Type::INT), self.add_phi(Type::INT)]);
        let counter = is_counted.then(|| self.count_rounds());
        self.list(depth);
        // Only now are the back edges known. They may bring one phi to another, or to itself.
        self.choose_sources(&phis);
        if let Some([one, other]) = swapped {
            for (phi, next) in [(one, other), (other, one)] {
                let first = self.picker(before).operand(Type::INT);
                self.set_sources(phi, before, first, next);
            }
        }
        if let Some((counter, next)) = counter {
            let zero = self.shader.constants.int(0).into();
            self.set_sources(counter, before, zero, next);
        }
        self.merge_at(after);
    }

    /// Makes a phi of a loop give `first` from the block `before` it, and `next` in later rounds.
    fn set_sources(&mut self, phi: Value, before: BlockId, first: Operand, next: Value) {
        for source in self.function()[self.function()[phi].block()].predecessors().to_vec() {
            let operand = if source == before { first } else { next.into() };
            self.editor().set_phi_source(phi, source, operand).expect(ALLOWED);
        }
    }

    /// Starts a loop with a counter and its test. Returns the counter and its next value.
    fn count_rounds(&mut self) -> (Value, Value) {
        let header = self.block;
        let counter = self.add_phi(Type::INT);
        let rounds = self.choices.below(4) as i32;
        let [one, rounds] = [1, rounds].map(|it| Operand::Constant(self.shader.constants.int(it)));
        let next = self.append(NewInstruction::new(Opcode::Op(Op::Add), vec![counter.into(), one]));
        let done =
            self.append(NewInstruction::new(Opcode::Op(Op::Less), vec![rounds, counter.into()]));
        let id = self.editor().insert_if(Cursor::End(header), done.into()).expect(ALLOWED);
        self.block = self.function()[id].then_list().first;
        self.end_with(Jump::Break);
        self.block = self.function().block_after(Construct::If(id));
        (counter, next)
    }

    /// Goes on in the block after a construct, which may get phis even if nothing leads to it.
    fn merge_at(&mut self, block: BlockId) {
        self.block = block;
        let phis = self.add_phis();
        self.choose_sources(&phis);
        if !phis.is_empty() {
            self.observe();
        }
    }

    fn add_phi(&mut self, ty: Type) -> Value {
        let block = self.block;
        self.editor().insert_phi(block, ty).expect(ALLOWED)
    }

    fn add_phis(&mut self) -> Vec<Value> {
        let count = self.choices.below(3);
        let add = |_| {
            let ty = self.choices.weighted(&self.types);
            self.add_phi(ty)
        };
        (0..count).map(add).collect()
    }

    fn choose_sources(&mut self, phis: &[Value]) {
        for &phi in phis {
            let (block, ty) = (self.function()[phi].block(), self.function()[phi].ty());
            for source in self.function()[block].predecessors().to_vec() {
                let operand = self.picker(source).operand(ty);
                self.editor().set_phi_source(phi, source, operand).expect(ALLOWED);
            }
        }
    }
}

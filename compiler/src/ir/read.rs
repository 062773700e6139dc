//! Reads instructions and constants.

use shakedown_ir::{
    self as inner, Constant, ConstantValue, Flags, FunctionId, Instruction, Opcode,
};

use super::handles::Definition;
use super::{Block, Function, Shader, Type, Value, Variable};

/// What a [`Value`] names.
enum Found<'a> {
    Instruction(FunctionId, &'a Instruction),
    Constant(&'a Constant),
}

/// # Reading instructions and constants
impl Shader {
    /// The instructions of a block in order, with its phis and its jump.
    #[track_caller]
    pub fn instructions(&self, block: Block) -> Vec<Value> {
        let values = self.0.functions[block.function].instructions(block.id);
        values.map(|value| Value::wrap(block.function, value)).collect()
    }

    /// Whether the value is this shader's, and has not been deleted.
    pub fn contains_value(&self, value: Value) -> bool {
        match value.0 {
            Definition::Instruction(function, value) => {
                self.0.functions.get(function).is_ok_and(|it| it.value_arena().contains(value))
            }
            Definition::Constant(constant) => self.0.constants.arena().contains(constant),
        }
    }

    /// What an instruction does, as the text form spells it: `add`, `extract.1`, `load`, `call`,
    /// `phi` or `break`, say. For a constant it is `constant`, or `poison` if all of it is undefined.
    #[track_caller]
    pub fn opcode(&self, value: Value) -> String {
        match self.find(value) {
            Found::Instruction(_, instruction) => instruction.opcode().to_string(),
            Found::Constant(constant) if constant.is_poison() => "poison".into(),
            Found::Constant(_) => "constant".into(),
        }
    }

    /// What an instruction reads, or the parts of a constant array or struct. An access to a
    /// variable starts with its indices: `store $x[%1], %2` gives `%1` and `%2`.
    #[track_caller]
    pub fn operands(&self, value: Value) -> Vec<Value> {
        match self.find(value) {
            Found::Instruction(function, instruction) => {
                instruction.operands().iter().map(|&it| Value::wrap(function, it)).collect()
            }
            Found::Constant(Constant { value: ConstantValue::Aggregate(parts), .. }) => {
                parts.iter().copied().map(Value::constant).collect()
            }
            Found::Constant(_) => Vec::new(),
        }
    }

    /// What a phi gives when control comes from each predecessor, in no meaningful order.
    #[track_caller]
    pub fn phi_sources(&self, value: Value) -> Option<Vec<(Block, Value)>> {
        let (function, phi) = self.find_instruction(value).filter(|it| it.1.is_phi())?;
        let wrap = |(id, operand)| (Block { function, id }, Value::wrap(function, operand));
        Some(phi.phi_sources().map(wrap).collect())
    }

    /// The variable that a load, a store or another access names.
    #[track_caller]
    pub fn variable(&self, value: Value) -> Option<Variable> {
        let (function, instruction) = self.find_instruction(value)?;
        Some(Variable::wrap(function, instruction.opcode().root()?))
    }

    /// The function that a call runs.
    #[track_caller]
    pub fn callee(&self, value: Value) -> Option<Function> {
        match *self.find_instruction(value)?.1.opcode() {
            Opcode::Call(callee) => Some(Function(callee)),
            _ => None,
        }
    }

    /// The bits of each component of a constant scalar, vector or matrix, column by column and
    /// extended with zeros. A component that is poison is `None`.
    ///
    /// ```
    /// let mut shader: shakedown_compiler::ir::Shader = "shader compute 450".parse()?;
    /// let pair = shader.constant("ivec2(-1, poison)")?;
    /// assert_eq!(shader.components(pair), Some(vec![Some(0xffff_ffff), None]));
    /// # Ok::<(), shakedown_compiler::ir::Error>(())
    /// ```
    #[track_caller]
    pub fn components(&self, value: Value) -> Option<Vec<Option<u64>>> {
        let Found::Constant(constant) = self.find(value) else { return None };
        Some(constant.lanes()?.iter().map(|lane| lane.bits()).collect())
    }

    /// The type of a value. It is `void` for an instruction with no result.
    #[track_caller]
    pub fn type_of(&self, value: Value) -> Type {
        Type(match self.find(value) {
            Found::Instruction(_, instruction) => instruction.ty(),
            Found::Constant(constant) => constant.ty,
        })
    }

    /// The block that holds an instruction. A constant is in none.
    #[track_caller]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        let (function, instruction) = self.find_instruction(value)?;
        Some(Block { function, id: instruction.block() })
    }

    /// Whether an instruction must run even if nothing reads its result.
    #[track_caller]
    pub fn has_effect(&self, value: Value) -> bool {
        self.find_instruction(value).is_some_and(|it| it.1.opcode().has_effect())
    }

    /// Whether an instruction feeds a `precise` variable, so that it may be neither regrouped nor
    /// fused with another.
    #[track_caller]
    pub fn is_precise(&self, value: Value) -> bool {
        self.find_instruction(value).is_some_and(|it| it.1.flags().contains(Flags::PRECISE))
    }

    /// Whether a device may compute an instruction with `mediump`'s precision.
    #[track_caller]
    pub fn is_relaxed(&self, value: Value) -> bool {
        self.find_instruction(value).is_some_and(|it| it.1.flags().contains(Flags::RELAXED))
    }

    /// The constant that a `specialized` instruction gives if nothing is specialised. A pass must
    /// not put it in the instruction's place.
    #[track_caller]
    pub fn default_value(&self, value: Value) -> Option<Value> {
        match *self.find_instruction(value)?.1.opcode() {
            Opcode::Specialized(spec) => Some(Value::constant(self.0.spec(spec).default)),
            _ => None,
        }
    }

    /// How many operands and conditions read an instruction's result. A constant's are not counted.
    #[track_caller]
    pub fn use_count(&self, value: Value) -> Option<usize> {
        Some(self.find_instruction(value)?.1.uses().len())
    }

    #[track_caller]
    fn find(&self, value: Value) -> Found<'_> {
        match value.0 {
            Definition::Instruction(function, value) => {
                Found::Instruction(function, &self.0.functions[function][value])
            }
            Definition::Constant(constant) => Found::Constant(&self.0.constants[constant]),
        }
    }

    #[track_caller]
    fn find_instruction(&self, value: Value) -> Option<(FunctionId, &inner::Instruction)> {
        match self.find(value) {
            Found::Instruction(function, instruction) => Some((function, instruction)),
            Found::Constant(_) => None,
        }
    }
}

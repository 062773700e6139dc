//! The builtin library: what each builtin function is in the IR.
//!
//! Most are one instruction. The others have a [`Body`], which is built on first use, shared by
//! every thread and never changed. Folding runs a body in place and keeps only the result; lowering
//! copies it into the shader when a call survives.

mod formula;
mod matrix;
mod table;
mod words;

use std::sync::OnceLock;

use shakedown_ir::{
    Builder, Cloner, Function, FunctionId, Lane, Lanes, Member, Numeric, Remap, Scalar, Shader,
    Stage, Type, Types, Version, interp,
};

pub use formula::Formula;
pub use table::{Implementation, implementation};
pub use words::on_words;

/// Bodies have no loops, so this is never reached.
const FUEL: u64 = u64::MAX;

/// One slot for each kind, number of columns and number of rows.
const SHAPES: usize = Scalar::ALL.len() * 4 * 4;

static BODIES: [[OnceLock<Box<Body>>; SHAPES]; Formula::ALL.len()] =
    [const { [const { OnceLock::new() }; SHAPES] }; _];

/// One overload of a builtin that GLSL defines by a formula, in a shader of its own.
pub struct Body {
    shader: Shader,
    function: FunctionId,
}

/// The struct in which a function returns several values.
pub fn results_type(types: &mut Types, results: impl Iterator<Item = Type>) -> Type {
    types.structure("", results.map(|ty| Member { name: String::new(), ty }).collect())
}

/// The bodies that have been built so far, for checks that nothing changes or aliases them.
pub fn bodies() -> impl Iterator<Item = &'static Body> {
    BODIES.iter().flatten().filter_map(|slot| slot.get().map(Box::as_ref))
}

impl Body {
    /// The shader that owns the function and its constants.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// The body of `formula` for operands of `shape`.
    pub fn get(formula: Formula, shape: Numeric) -> &'static Self {
        let column = shape.kind.index() * 4 + usize::from(shape.columns - 1);
        let slot = &BODIES[formula as usize][column * 4 + usize::from(shape.rows - 1)];
        slot.get_or_init(|| Box::new(Self::build(formula, shape)))
    }

    fn build(formula: Formula, shape: Numeric) -> Self {
        let mut shader = Shader::new(Stage::Compute, Version { number: 460, es: false });
        let (parameters, result) = formula.signature(shape, &mut shader.types);
        let builtin = formula.builtin();
        let mut function = Function::new(builtin.name(), parameters, result);
        function.builtin = Some(builtin);
        let function = shader.functions.add(function);
        let mut builder = Builder::new(&mut shader, function);
        formula.define(&mut builder, shape);
        builder.finish().expect("a formula is well typed");
        Self { shader, function }
    }

    /// The types of the `in` parameters. A scalar argument must be repeated to fill its parameter.
    pub fn parameters(&self) -> impl Iterator<Item = Numeric> {
        self.shader.functions[self.function].parameters.iter().filter_map(|ty| ty.numeric())
    }

    /// The result for these arguments, laid end to end; `None` if there are `out` parameters.
    pub(crate) fn run(&self, arguments: &[Lane]) -> Option<Lanes> {
        let Type::Numeric(ty) = self.shader.functions[self.function].result else { return None };
        let result = interp::call(&self.shader, self.function, arguments, FUEL);
        Lanes::new(ty, &result.expect("a formula neither branches nor loops"))
    }

    /// Adds a copy of the function to `shader`.
    pub fn copy_into(&self, shader: &mut Shader) -> FunctionId {
        let mut remap = Remap::default();
        let copy = Cloner::new(&self.shader, shader, &mut remap).import_function(self.function);
        copy.expect("a body refers only to its own shader")
    }
}

//! Code that needs no resources, for a mutation to put into another shader.

use arbitrary::Unstructured;

use super::scope::Facts;
use super::{Builder, start};
use crate::ast::{Binary, ExprId, Program, Statement, Storage, VariableId};
use crate::choices::Choices;
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::Type;
use crate::{Config, Profile, Stage, Version};

/// How many values the first argument of a [`helper`] has.
pub const HELPER_CASES: u8 = 8;

/// In expressions.
const SIZES: [u32; 4] = [30, 60, 100, 160];

/// Resources, and what would keep a call from starting afresh.
const LEFT_OUT: &[Ingredient] = &[
    Ingredient::StorageInput,
    Ingredient::UniformBlock,
    Ingredient::AtomicStatement,
    Ingredient::AtomicResult,
    Ingredient::ImageLoad,
    Ingredient::ImageStore,
    Ingredient::SharedExchange,
    Ingredient::Texture,
    Ingredient::VertexStores,
    Ingredient::FragmentStores,
    Ingredient::ComputedGlobal,
    Ingredient::InitializerList,
];

/// A vertex stage in this version, with no inputs and outputs, and in place of `main` the function
/// `void helper(int given, int zero)`. That leaves a checksum in the global `int hash`.
///
/// `given` must be below [`HELPER_CASES`], and `zero` be 0. Nothing else decides what a call does, so
/// a few runs show all that can be undefined in it. The code is valid in any stage, and for Vulkan.
pub fn helper(input: &mut Unstructured, number: u16, is_es: bool, has_doubles: bool) -> Program {
    let version = if is_es { Version::es(number) } else { Version::desktop(number) };
    let mut config = Config::from(Profile::Graphics);
    config.base = config.base.without(LEFT_OUT);
    if !has_doubles {
        config.base = config.base.without(&[Ingredient::Double]);
    }
    let mut builder = start(Choices(input), config, version, u32::MAX);
    builder.helper();
    let Builder { mut program, mut choices, .. } = builder;
    crate::terminate::bound_loops(&mut program, &mut choices, config.ingredients());
    if is_es {
        program.choose_precisions(&mut choices);
    }
    program
}

impl Builder<'_, '_> {
    fn helper(&mut self) {
        self.is_helper = true;
        self.begin_stage(Stage::Vertex, HELPER_CASES);
        let parameters @ [given, zero] = ["given", "zero"].map(|name| {
            let parameter = self.named_variable(name, Type::INT, Storage::Plain, Facts::default());
            self.program.precisions.keep_high(parameter);
            parameter
        });
        let (number, size) = (self.program.name(given), self.choices.pick(&SIZES));
        let mut body = self.begin_main(number, |_| (number, HELPER_CASES), &[], size);
        self.rest_of_main(self.size(), &mut body);
        let mut whole = Vec::new();
        for global in self.program.globals.clone() {
            self.reset(global, zero, &mut whole);
        }
        whole.extend(body);
        self.end_stage(whole, None);
        let main = self.program.functions.last_mut().expect("the stage has its `main`");
        (main.name, main.parameters) = ("helper".to_owned(), parameters.into());
    }

    /// Gives a global its first value again. A uniform becomes one, which no compiler can know.
    fn reset(&mut self, global: VariableId, zero: VariableId, out: &mut Vec<Statement>) {
        let storage = self.program[global].storage;
        if let Some(first) = self.program[global].initializer.filter(|_| storage != Storage::Const)
        {
            let (target, value) = (self.program.name(global), self.program.copy(first));
            out.push(Statement::Expression(self.program.assign(None, target, value)));
        }
        if storage == Storage::Uniform {
            self.program[global].storage = Storage::Plain;
            let mut contents = std::mem::take(&mut self.program[global].contents).into_iter();
            let whole = self.program.name(global);
            self.add_zero(whole, &mut contents, zero, out);
        }
    }

    /// Gives each part of `place` its `contents`, or with none its own value, plus `zero`.
    fn add_zero(
        &mut self,
        place: ExprId,
        contents: &mut std::vec::IntoIter<Value>,
        zero: VariableId,
        out: &mut Vec<Statement>,
    ) {
        let program = &mut self.program;
        let ty = program[place].ty;
        let Some(basic) = ty.basic() else {
            for index in 0..program.types.parts(ty).len() {
                let whole = self.program.copy(place);
                let part = self.program.part(whole, index as u8);
                self.add_zero(part, contents, zero, out);
            }
            return;
        };
        let value =
            if contents.len() > 0 { program.constant(ty, contents) } else { program.copy(place) };
        let scalar = if basic.scalar == Scalar::BOOL { Scalar::INT } else { basic.scalar };
        let (value, zero) =
            (program.convert(value, basic.with_scalar(scalar).into()), program.name(zero));
        let zero = program.convert(zero, scalar.into());
        let sum = program.binary(Binary::Add, value, zero);
        let sum = program.convert(sum, ty);
        out.push(Statement::Expression(program.assign(None, place, sum)));
    }
}

//! What a program contains, read from its text and its typed tree without asking the generator.

mod resources;
mod words;

use std::collections::HashSet;

use shakedown_generate::Feature;
use shakedown_syntax::{Options, Severity};
use shakedown_test_files::{Pipeline, Section, Stage};
use shakedown_typed_tree::{
    Dimension, ExprKind, Passing, Scalar, StmtId, StmtKind, Storage, Type, TypeId, Unit,
};

use crate::Checker;

/// The features of a program, and its sizes as [`Limits`](shakedown_generate::Limits) counts them.
#[derive(Debug, Default)]
pub struct Contents {
    pub features: HashSet<Feature>,
    pub statements: u32,
    pub nesting: u32,
    pub functions: u32,
    pub workgroup_size: u32,
}

impl Contents {
    /// `None` if a shader does not compile.
    pub fn of(shaders: &[Section], pipeline: Option<&Pipeline>, checker: Checker) -> Option<Self> {
        let mut contents = Self::default();
        for Section { stage, source, .. } in shaders {
            let (unit, diagnostics) =
                shakedown_reference_machine::check(source, Options::new(*stage), pipeline, checker);
            if diagnostics.iter().any(|it| it.severity == Severity::Error) {
                return None;
            }
            contents.note(Feature::GeometryStage, *stage == Stage::Geometry);
            contents.workgroup_size =
                unit.local_size.iter().flatten().fold(1, |all, &it| it.saturating_mul(all));
            contents.note(Feature::LargeWorkgroups, contents.workgroup_size > 16);
            contents.features.extend(words::features(source));
            contents.read_variables(&unit);
            contents.read_code(&unit);
        }
        Some(contents)
    }

    fn note(&mut self, feature: Feature, is_there: bool) {
        self.features.extend(is_there.then_some(feature));
    }

    fn read_variables(&mut self, unit: &Unit) {
        for (_, variable) in unit.variables.iter() {
            self.read_type(unit, variable.ty);
            let is_block = unit.types.block(variable.ty).is_some();
            let is_opaque = resources::is_opaque(unit, variable.ty);
            let is_uniform = variable.storage == Storage::Uniform
                && !variable.qualifiers.layout.is_push_constant;
            self.note(Feature::UniformBlocks, is_uniform && is_block);
            self.note(Feature::LooseUniforms, is_uniform && !is_block && !is_opaque);
            let is_port = matches!(variable.storage, Storage::In | Storage::Out);
            self.note(Feature::Varyings16, is_port && has_halves(unit, variable.ty));
            let is_output =
                matches!(variable.storage, Storage::Parameter(Passing::Out | Passing::InOut));
            self.note(Feature::OutParameters, is_output);
        }
        for (_, record) in unit.types.structs.iter() {
            record.fields.iter().for_each(|field| self.read_type(unit, field.ty));
        }
    }

    fn read_type(&mut self, unit: &Unit, ty: TypeId) {
        match unit[ty] {
            Type::Basic(basic) => {
                self.note(Feature::Floats, basic.scalar == Scalar::FLOAT);
                self.note(Feature::Doubles, basic.scalar == Scalar::DOUBLE);
                self.note(Feature::Unsigned, basic.scalar == Scalar::UINT);
                self.note(Feature::Matrices, basic.is_matrix());
            }
            Type::Array { element, length } => {
                self.features.insert(Feature::Arrays);
                let unsized_kind = match resources::holds_descriptors(unit, ty) {
                    true => Feature::DescriptorArrays,
                    false => Feature::RunTimeArrays,
                };
                self.note(unsized_kind, length.is_none());
                self.note(Feature::ArraysOfArrays, matches!(unit[element], Type::Array { .. }));
                self.read_type(unit, element);
            }
            Type::Sampler(texture) | Type::Texture(texture) => {
                self.features.insert(Feature::Textures);
                self.note(Feature::CubeTextures, texture.dimension == Dimension::Cube);
                self.note(Feature::ArrayTextures, texture.arrayed);
            }
            Type::Image(image) => self.note(Feature::Floats, image.scalar == Scalar::FLOAT),
            _ => {}
        }
    }

    fn read_code(&mut self, unit: &Unit) {
        for (_, expr) in unit.exprs.iter() {
            self.read_type(unit, expr.ty);
            self.features.extend(resources::feature(unit, expr.kind));
            self.note(Feature::ImplicitConversions, matches!(expr.kind, ExprKind::Convert(_)));
            self.note(
                Feature::ConditionalOperator,
                matches!(expr.kind, ExprKind::Conditional { .. }),
            );
        }
        for (_, argument) in unit.arguments.iter() {
            self.note(
                Feature::ImplicitConversions,
                unit[argument.expr].ty != argument.parameter_type,
            );
        }
        for (id, function) in unit.functions.iter() {
            self.read_type(unit, function.return_type);
            self.note(Feature::Functions, Some(id) != unit.main);
            self.functions += u32::from(Some(id) != unit.main);
            function.body.into_iter().for_each(|body| self.read_statement(unit, body, 0));
        }
    }

    fn read_statement(&mut self, unit: &Unit, id: StmtId, depth: u32) {
        let inner: Vec<StmtId> = match unit[id].kind {
            StmtKind::Block(list) => {
                return unit[list].iter().for_each(|&it| self.read_statement(unit, it, depth));
            }
            StmtKind::If { arms, otherwise } => {
                self.statements += unit[arms].len() as u32 - 1;
                unit[arms].iter().map(|arm| arm.body).chain(otherwise).collect()
            }
            StmtKind::Loop { body, .. } => {
                self.features.insert(Feature::Loops);
                vec![body]
            }
            StmtKind::Switch { cases, .. } => {
                self.features.insert(Feature::Switch);
                let bodies = unit[cases].iter().map(|case| &unit[case.body]);
                self.note(Feature::FallThrough, !bodies.clone().all(|it| ends_with_jump(unit, it)));
                bodies.flatten().copied().collect()
            }
            _ => Vec::new(),
        };
        self.statements += 1;
        self.nesting = self.nesting.max(depth + u32::from(!inner.is_empty()));
        inner.into_iter().for_each(|it| self.read_statement(unit, it, depth + 1));
    }
}

/// Whether it has a number of 16 bits.
fn has_halves(unit: &Unit, ty: TypeId) -> bool {
    match unit[unit.types.innermost(ty)] {
        Type::Basic(basic) => basic.scalar.bits() == 16,
        Type::Struct(record) => {
            unit.types.structs[record].fields.iter().any(|it| has_halves(unit, it.ty))
        }
        _ => false,
    }
}

fn ends_with_jump(unit: &Unit, statements: &[StmtId]) -> bool {
    statements.last().is_some_and(|&last| match unit[last].kind {
        StmtKind::Block(list) => ends_with_jump(unit, &unit[list]),
        kind => matches!(
            kind,
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Discard
        ),
    })
}

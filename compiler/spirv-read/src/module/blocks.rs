//! Finds the layout qualifiers that put each part of a block where the module's decorations do.

use shakedown_ir::{Field, Global, InterfaceBlock, Layouts, Packing, Qualifiers, Shader, Storage};
use spirv::Decoration;

use super::{MatrixLayout, Memory, Parsed, translate, translate_member};
use crate::error::Read;
use crate::limits::Budget;
use crate::{Declarations, Feature, Type, TypeId};

impl Parsed<'_> {
    /// For the blocks that keep their types, once all types and variables are declared.
    pub(super) fn finish_blocks(&mut self, shader: &mut Shader) -> Read {
        let mut referenced = Vec::new();
        for reference in std::mem::take(&mut self.references) {
            let ty = self.complete_reference(reference, shader);
            referenced.push((reference, ty.map_err(|error| error.at(reference.site))?));
        }
        let layouts = Layouts::new(&shader.types);
        for (reference, ty) in referenced {
            let mut fitter =
                Fitter { module: &self.declarations, layouts: &layouts, budget: &mut self.budget };
            let fitted = fitter.fit(&mut shader.globals[reference.block], ty);
            fitted.map_err(|error| error.at(reference.site))?;
        }
        for index in 0..self.globals.len() {
            let Memory::Block(storage) = self.globals[index].memory else { continue };
            let variable = &self.declarations.variables[index];
            let mut global = Global::new("", self.data_type(variable.ty)?, storage);
            global.decorations = translate(&variable.decorations, storage);
            let mut fitter =
                Fitter { module: &self.declarations, layouts: &layouts, budget: &mut self.budget };
            let fitted = fitter.fit(&mut global, variable.ty);
            fitted.map_err(|error| error.at(self.globals[index].site))?;
            self.globals[index].block = global.block;
        }
        Ok(())
    }
}

struct Fitter<'a> {
    module: &'a Declarations,
    layouts: &'a Layouts<'a>,
    budget: &'a mut Budget,
}

impl Fitter<'_> {
    /// Makes `global` a block with the layout of `ty`.
    fn fit(&mut self, global: &mut Global, ty: TypeId) -> Read {
        use Packing::{Scalar, Std140, Std430};

        let (name, members) = (self.module.struct_name(ty), self.module.members(ty));
        let is_uniform = global.storage == Storage::UniformBlock;
        for packing in if is_uniform { [Std140, Std430, Scalar] } else { [Std430, Std140, Scalar] }
        {
            self.budget.spend(members.len() + name.len())?;
            let mut own: Vec<_> =
                members.iter().map(|it| translate_member(&it.decorations, global)).collect();
            for (member, own) in members.iter().zip(&mut own) {
                own.qualifiers.set(
                    Qualifiers::ROW_MAJOR,
                    self.has_rows(member.ty, MatrixLayout::of(&member.decorations))?,
                );
            }
            global.block = Some(InterfaceBlock { name: name.into(), packing, members: own });
            let fields = self.layouts.members(global);
            if self.members_agree(ty, 0, fields.into_iter().map(Some))? {
                return Ok(());
            }
        }
        Err(Feature::Other("blocks whose layout is not std140, std430 or scalar").into())
    }

    /// Whether any matrix in it is row-major.
    fn has_rows(&mut self, ty: TypeId, matrix: MatrixLayout) -> Read<bool> {
        self.budget.spend(1)?;
        for member in self.module.members(ty) {
            if self.has_rows(member.ty, MatrixLayout::of(&member.decorations))? {
                return Ok(true);
            }
        }
        let inner = &self.module[self.module.innermost(ty).0];
        Ok(matrix.is_row_major && matches!(inner, Type::Numeric(it) if it.is_matrix()))
    }

    fn members_agree(
        &mut self,
        ty: TypeId,
        start: u32,
        fields: impl Iterator<Item = Option<Field>>,
    ) -> Read<bool> {
        for (member, field) in self.module.members(ty).iter().zip(fields) {
            let offset =
                member.decorations.get(Decoration::Offset).and_then(|it| it.checked_add(start));
            let Some(field) = field.filter(|it| Some(it.offset) == offset) else {
                return Ok(false);
            };
            if !self.agrees(member.ty, MatrixLayout::of(&member.decorations), field)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn agrees(&mut self, ty: TypeId, matrix: MatrixLayout, field: Field) -> Read<bool> {
        self.budget.spend(1)?;
        let layouts = self.layouts;
        Ok(match self.module[ty] {
            Type::Numeric(ty) if ty.is_matrix() => {
                (field.matrix_stride(), field.is_row_major())
                    == (Some(matrix.stride), matrix.is_row_major)
            }
            Type::Array { element, stride, .. } => match layouts.part(field, 0) {
                Some(first) if layouts.stride(field) == stride => {
                    self.agrees(element, matrix, first)?
                }
                _ => false,
            },
            Type::Struct { .. } => {
                self.members_agree(ty, field.offset, (0..).map(|at| layouts.part(field, at)))?
            }
            _ => true,
        })
    }
}

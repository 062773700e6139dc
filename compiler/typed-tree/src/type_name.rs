//! Types as GLSL spells them.

use std::fmt::{self, Write};

use crate::{Basic, CooperativeMatrix, Dimension, ExprKind, Size, TextureType, Type, TypeId, Unit};

impl fmt::Display for Basic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (keyword, prefix) = (self.scalar.name(), self.scalar.prefix());
        match (self.columns, self.rows) {
            (1, 1) => formatter.write_str(keyword),
            (1, rows) => write!(formatter, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(formatter, "{prefix}mat{rows}"),
            (columns, rows) => write!(formatter, "{prefix}mat{columns}x{rows}"),
        }
    }
}

impl TextureType {
    fn name(self, kind: &str) -> String {
        let (kind, dimension) = match self.dimension {
            Dimension::Subpass => ("subpassInput", ""),
            Dimension::SubpassMultisample => ("subpassInput", "MS"),
            dimension => (kind, dimension.name()),
        };
        let array = if self.arrayed { "Array" } else { "" };
        let shadow = if self.shadow { "Shadow" } else { "" };
        format!("{}{kind}{dimension}{array}{shadow}", self.scalar.prefix())
    }
}

impl Unit {
    /// A specialised size goes by its constant's name, or else by its default.
    fn size_name(&self, size: Size) -> String {
        let Some(expr) = size.specialized else { return size.value.to_string() };
        match self[expr].kind {
            ExprKind::Variable(id) if let Some(name) = self[id].name => self.name(name).into(),
            _ => format!("specialised {}", size.value),
        }
    }

    fn cooperative_matrix_name(&self, matrix: CooperativeMatrix) -> String {
        let [scope, rows, columns] =
            [matrix.scope, matrix.rows, matrix.columns].map(|size| self.size_name(size));
        let usage = match matrix.usage {
            0 => "A",
            1 => "B",
            _ => "Accumulator",
        };
        let component = matrix.component.name();
        format!("coopmat<{component}, {scope}, {rows}, {columns}, gl_MatrixUse{usage}>")
    }

    /// The name of a type, such as `vec3[2][4]`.
    pub fn type_name(&self, mut ty: TypeId) -> String {
        let mut sizes = String::new();
        loop {
            let name = match self[ty] {
                Type::Array { element, .. } => {
                    let size = self.types.array_size(ty);
                    let length = size.map(|size| self.size_name(size)).unwrap_or_default();
                    write!(sizes, "[{length}]").expect("writing to a string cannot fail");
                    ty = element;
                    continue;
                }
                Type::Void => "void".into(),
                Type::Basic(basic) => basic.to_string(),
                Type::Struct(id) | Type::Reference(id) => {
                    self[id].name.map_or("struct", |name| self.name(name)).into()
                }
                Type::Sampler(texture) => texture.name("sampler"),
                Type::Image(texture) => texture.name("image"),
                Type::Texture(texture) => texture.name("texture"),
                Type::SamplerState { shadow: false } => "sampler".into(),
                Type::SamplerState { shadow: true } => "samplerShadow".into(),
                Type::Subroutine(id) => self.name(self[id].name).into(),
                Type::AtomicCounter => "atomic_uint".into(),
                Type::AccelerationStructure => "accelerationStructureEXT".into(),
                Type::RayQuery => "rayQueryEXT".into(),
                Type::CooperativeMatrix(id) => self.cooperative_matrix_name(self[id]),
            };
            return name + &sizes;
        }
    }
}

//! Lowers types.

use shakedown_ir::{Dimension, ImageShape, Member, Numeric, Opaque, Shader, Type};
use shakedown_typed_tree::{
    self as tree, Basic, CooperativeMatrix, Field, Modes, Modifiers, Size, TextureType, TypeId,
};

use crate::Context;

impl Context<'_> {
    pub(crate) fn ty(&mut self, shader: &mut Shader, id: TypeId) -> Type {
        let index = id.declared_index();
        if let Some(known) = index.and_then(|index| self.types[index]) {
            return known;
        }
        let unit = self.unit;
        let ty = match unit[id] {
            tree::Type::Void => Type::Void,
            tree::Type::Basic(Basic { scalar, columns, rows }) => {
                Numeric::matrix(scalar, columns, rows).into()
            }
            tree::Type::Array { element, length } => {
                let element = self.ty(shader, element);
                match unit.types.array_size(id).filter(|size| size.specialized.is_some()) {
                    Some(size) => {
                        let length = self.size(shader, size);
                        shader.types.specialized_array(element, length)
                    }
                    None => shader.types.array(element, length),
                }
            }
            tree::Type::Struct(id) => {
                let members = unit[id].fields.iter().map(|field| Member {
                    name: unit.name(field.name).into(),
                    ty: self.ty(shader, field.ty),
                });
                let members = members.collect();
                let ty = shader.types.structure(self.name(unit[id].name), members);
                if unit.layout.modes.contains(Modes::PRECISE) {
                    self.note_precise_members(shader, ty, &unit[id].fields);
                }
                ty
            }
            tree::Type::Sampler(texture) => Type::Opaque(Opaque::Sampler(image_shape(texture))),
            tree::Type::Image(texture) => Type::Opaque(Opaque::Image(image_shape(texture))),
            tree::Type::Texture(texture) => Type::Opaque(Opaque::Texture(image_shape(texture))),
            tree::Type::SamplerState { shadow } => Type::Opaque(Opaque::SamplerState { shadow }),
            tree::Type::Subroutine(_) => Type::UINT,
            tree::Type::AtomicCounter => Type::Opaque(Opaque::AtomicCounter),
            tree::Type::AccelerationStructure => Type::Opaque(Opaque::AccelerationStructure),
            tree::Type::RayQuery => Type::Opaque(Opaque::RayQuery),
            tree::Type::Reference(block) => shader.types.reference(self.referents[&block]),
            tree::Type::CooperativeMatrix(id) => {
                let CooperativeMatrix { component, scope, rows, columns, usage } = unit[id];
                let sizes = [scope, rows, columns, Size::fixed(usage)];
                let parameters = sizes.map(|size| self.size(shader, size));
                shader.cooperative_matrix(component, parameters)
            }
        };
        index.map_or(ty, |index| *self.types[index].insert(ty))
    }

    fn note_precise_members(&mut self, shader: &mut Shader, ty: Type, fields: &[Field]) {
        for (index, field) in (0..).zip(fields) {
            let inner = self.ty(shader, self.unit.types.innermost(field.ty));
            if field.qualifiers.modifiers.contains(Modifiers::PRECISE)
                || self.precise_members.contains_key(&inner)
            {
                self.precise_members.entry(ty).or_default().push(index);
            }
        }
    }
}

fn image_shape(TextureType { scalar, dimension, arrayed, shadow }: TextureType) -> ImageShape {
    let multisampled =
        matches!(dimension, tree::Dimension::Multisample | tree::Dimension::SubpassMultisample);
    let dimension = match dimension {
        tree::Dimension::One => Dimension::D1,
        tree::Dimension::Two | tree::Dimension::Multisample => Dimension::D2,
        tree::Dimension::Three => Dimension::D3,
        tree::Dimension::Cube => Dimension::Cube,
        tree::Dimension::Rectangle => Dimension::Rect,
        tree::Dimension::Buffer => Dimension::Buffer,
        tree::Dimension::Subpass | tree::Dimension::SubpassMultisample => Dimension::Subpass,
    };
    ImageShape { kind: scalar, dimension, arrayed, multisampled, shadow }
}

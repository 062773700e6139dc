//! What a module says of its source: files, and the precision that it asks for.

use shakedown_ir::{Decorations, Opaque, Precision, Type};
use spirv::{Decoration, Op, SourceLanguage};

use super::Context;
use crate::module::{Id, NO_ID, Target};

impl Context<'_> {
    /// The `OpString` that names a source file.
    pub(crate) fn file(&mut self, index: u32) -> Option<Id> {
        let (name, id) = (self.shader.files.get(index as usize)?, &mut self.files[index as usize]);
        if *id == NO_ID {
            *id = self.module.string(name);
        }
        Some(*id)
    }

    /// Names the language and the first file, if the shader has lines.
    pub(super) fn declare_source(&mut self) {
        let Some(file) = self.file(0) else { return };
        let version = self.shader.version;
        let language = if version.es { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
        self.module.sources.push(Op::Source, &[language as u32, version.number.into(), file]);
    }

    /// Lets a device hold something of type `ty` with `mediump`'s precision, if that type has one.
    pub(crate) fn relax(&mut self, target: Target, ty: Type) {
        let has_precision = match self.dimensions(ty).0 {
            Type::Numeric(ty) => {
                ty.kind.bits() == 32 && (ty.kind.is_floating() || ty.kind.is_integer())
            }
            Type::Opaque(Opaque::Image(_) | Opaque::Sampler(_) | Opaque::Texture(_)) => true,
            _ => false,
        };
        if has_precision {
            self.module.decorate(target, Decoration::RelaxedPrecision, &[]);
        }
    }

    pub(super) fn decorate_precision(&mut self, target: Target, ty: Type, own: &Decorations) {
        if let Some(Precision::Low | Precision::Medium) = own.precision {
            self.relax(target, ty);
        }
    }
}

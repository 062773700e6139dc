//! Where a variable lives, and the qualifiers and types that it may have there.

use shakedown_syntax::tree::QualifierWord as Word;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{Storage, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;
use crate::interface::payload;
use crate::types::facts::Contents;

impl Checker<'_> {
    /// The storage of a variable that is not a block.
    pub(super) fn storage(&mut self, written: &WrittenQualifiers, span: Span) -> Checked<Storage> {
        let (stage, is_global) = (self.unit.stage, self.scopes.is_global());
        let word = match written.storage {
            _ if written.is_const() => return Ok(Storage::Const),
            Some(word) if is_global => word,
            _ => return Ok(if is_global { Storage::Global } else { Storage::Local }),
        };
        match (word, stage) {
            (Word::Uniform, _) => Ok(Storage::Uniform),
            (Word::Attribute, Stage::Vertex) | (Word::Varying, Stage::Fragment) => Ok(Storage::In),
            (Word::Varying, Stage::Vertex) => Ok(Storage::Out),
            (Word::In, _) if self.has_own(Storage::In) => {
                self.require(Feature::InOut, span).map(|()| Storage::In)
            }
            (Word::Out, _) if self.has_own(Storage::Out) => {
                self.require(Feature::InOut, span).map(|()| Storage::Out)
            }
            (Word::Buffer, _) => self.fail(span, "a buffer variable must be in a block"),
            (Word::InOut, _) => self.fail(span, "`inout` is only for parameters"),
            _ => self.stage_storage(word, span),
        }
    }

    /// Whether this stage may declare inputs, or outputs, of its own.
    pub(crate) fn has_own(&self, storage: Storage) -> bool {
        match self.unit.stage {
            Stage::Mesh => storage == Storage::Out,
            stage => !stage.has_work_groups() && !stage.is_ray_tracing(),
        }
    }

    /// The storage of `shared` or of a payload, which only some stages have.
    pub(crate) fn stage_storage(&mut self, word: Word, span: Span) -> Checked<Storage> {
        let stage = self.unit.stage;
        if word == Word::Shared && stage.has_work_groups() {
            return Ok(Storage::Shared);
        }
        if let Some(storage) = payload::storage_in(word, stage) {
            return Ok(storage);
        }
        let message = format!("a {stage} shader cannot declare `{}` variables", word.name());
        // It comes from a file that several stages include. A use is refused later.
        if (word, stage) == (Word::RayPayload, Stage::AnyHit) {
            return self.tolerate(span, message).map(|()| Storage::RayPayload);
        }
        self.fail(span, message)
    }

    pub(super) fn storage_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let plain = QualifierSet::PRECISION | QualifierSet::PRECISE;
        let (own, what) = match storage {
            Storage::Const if self.scopes.is_global() => {
                (QualifierSet::CONST | QualifierSet::CONSTANT_ID, "a constant")
            }
            Storage::Const => (QualifierSet::CONST, "a constant in a function"),
            Storage::Local | Storage::Parameter(_) => {
                (QualifierSet::NONUNIFORM, "a local variable")
            }
            Storage::Global => (QualifierSet::NONUNIFORM, "a plain global variable"),
            Storage::Shared => (QualifierSet::STORAGE, "a shared variable"),
            Storage::Uniform => return self.uniform_qualifiers(written, ty, span),
            Storage::In | Storage::Out => return self.in_out_qualifiers(written, storage),
            _ => return self.payload_qualifiers(written, plain, storage, span),
        };
        self.allow_only(written, plain | own, what)
    }

    /// Checks that a variable with this storage can have the type `ty`.
    pub(super) fn check_stored_type(
        &mut self,
        ty: TypeId,
        storage: Storage,
        span: Span,
    ) -> Checked<()> {
        if matches!(storage, Storage::Uniform | Storage::In | Storage::Out) {
            self.refuse_inner_specialized(ty, span)?;
        }
        if storage == Storage::Uniform {
            return Ok(());
        }
        self.require_arithmetic(ty, span)?;
        if ty.basic().is_some() {
            return Ok(());
        }
        let is_private = matches!(storage, Storage::Local | Storage::Global);
        let problem = if self.element_kind(ty) == Type::RayQuery {
            if is_private {
                return Ok(());
            }
            "a ray query cannot have a storage qualifier"
        } else if self.holds(ty, Contents::OPAQUE) {
            "a variable of an opaque type must be a uniform or a parameter"
        } else if storage == Storage::Const && self.holds(ty, Contents::REFERENCE) {
            "a buffer reference cannot be `const`"
        } else if !is_private
            && storage != Storage::Const
            && self.holds(ty, Contents::COOPERATIVE_MATRIX)
        {
            "a cooperative matrix cannot have a storage qualifier"
        } else if payload::is_payload(storage) && self.holds(ty, Contents::UNSIZED) {
            "an array that goes between shaders needs a size"
        } else {
            return Ok(());
        };
        self.fail(span, problem)
    }
}

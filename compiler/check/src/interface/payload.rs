//! What ray tracing stages pass to each other, and a task shader to a mesh shader.

use rustc_hash::FxHashMap;
use shakedown_syntax::Stage::{self, *};
use shakedown_syntax::tree::{self as syntax, QualifierWord as Word};
use shakedown_syntax::{Diagnostic, Span};
use shakedown_typed_tree::{Modifiers, Storage, Struct, TypeId, Variable, VariableId};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::types::facts::Contents;

/// Each storage, with its word and the stages that have it.
const PAYLOADS: [(Storage, Word, &[Stage]); 6] = [
    (Storage::RayPayload, Word::RayPayload, &[RayGeneration, ClosestHit, Miss]),
    (Storage::IncomingRayPayload, Word::IncomingRayPayload, &[AnyHit, ClosestHit, Miss]),
    (Storage::HitAttribute, Word::HitAttribute, &[Intersection, AnyHit, ClosestHit]),
    (Storage::CallableData, Word::CallableData, &[RayGeneration, ClosestHit, Miss, Callable]),
    (Storage::IncomingCallableData, Word::IncomingCallableData, &[Callable]),
    (Storage::TaskPayload, Word::TaskPayload, &[Task, Mesh]),
];

/// The storage that `word` gives, if it is that of a payload which `stage` has.
pub(crate) fn storage_in(word: Word, stage: Stage) -> Option<Storage> {
    PAYLOADS.iter().find(|row| row.1 == word && row.2.contains(&stage)).map(|row| row.0)
}

pub(crate) fn is_payload(storage: Storage) -> bool {
    PAYLOADS.iter().any(|row| row.0 == storage)
}

/// The outgoing storage that shares its locations with `storage`, if that has locations.
fn location_space(storage: Storage) -> Option<Storage> {
    match storage {
        Storage::RayPayload | Storage::IncomingRayPayload => Some(Storage::RayPayload),
        Storage::CallableData | Storage::IncomingCallableData => Some(Storage::CallableData),
        _ => None,
    }
}

/// The variables that have a location, by that and by their [`location_space`].
#[derive(Default)]
pub(crate) struct Payloads(FxHashMap<(Storage, u32), VariableId>);

impl Checker<'_> {
    /// The outgoing or incoming variable of the kind `storage` that has `location`.
    pub(crate) fn payload_at(&self, storage: Storage, location: u32) -> Option<VariableId> {
        self.interface.payloads.0.get(&(location_space(storage)?, location)).copied()
    }

    /// Records the location of a new global, if it is a payload.
    pub(crate) fn place_payload(&mut self, id: VariableId) -> Checked<()> {
        let Variable { storage, span, qualifiers, .. } = self.unit[id];
        let Some(key) = location_space(storage).zip(qualifiers.layout.location) else {
            return Ok(());
        };
        let Some(earlier) = self.interface.payloads.0.insert(key, id) else { return Ok(()) };
        let error = Diagnostic::error(span, format!("location {} is already taken", key.1));
        self.report(error.with_note_at(self.unit[earlier].span, "by this variable"))
    }

    /// Checks the qualifiers of a payload, which may have those that are `common`.
    pub(crate) fn payload_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        common: QualifierSet,
        storage: Storage,
        span: Span,
    ) -> Checked<()> {
        let what = format!("a `{}` variable", written.storage.map_or("", Word::name));
        let is_placed = location_space(storage).is_some();
        let mut allowed = common | QualifierSet::STORAGE;
        allowed.set(QualifierSet::LOCATION, is_placed);
        self.allow_only(written, allowed, &what)?;
        if is_placed && !written.has(QualifierSet::LOCATION) {
            return self.tolerate(span, format!("{what} needs a `location`"));
        }
        Ok(())
    }

    /// The type of the variable of a block of payloads.
    pub(super) fn payload_block(
        &mut self,
        block: syntax::InterfaceBlock,
        written: &WrittenQualifiers,
        storage: Storage,
    ) -> Checked<TypeId> {
        let span = block.name.span;
        let message = "a task payload cannot be a block; give it the type of a struct";
        self.ensure(storage != Storage::TaskPayload, span, message)?;
        self.payload_qualifiers(written, QualifierSet::PRECISE, storage, span)?;
        let lines = self.check_each(&self.tree[block.members], |checker, line| {
            let (own, ty) = checker.member_line(line, written)?;
            let allowed = QualifierSet::STORAGE | QualifierSet::PRECISION | QualifierSet::PRECISE;
            checker.allow_only(&own, allowed, "a member of this block")?;
            checker.require_arithmetic(ty, line.span)?;
            checker.fields(line, ty, own.qualifiers, false)
        })?;
        let (name, fields) = (Some(block.name.symbol), lines.into_iter().flatten().collect());
        let body =
            self.add_struct(Struct { name, is_block: true, fields, referent: None }, span)?;
        let ty = block.instance.map_or(Ok(body), |it| self.with_sizes(body, it.array))?;
        let is_sized = !self.holds(ty, Contents::UNSIZED);
        self.ensure(is_sized, span, "an array that goes between shaders needs a size")?;
        self.limit_value_size(ty, span)?;
        Ok(ty)
    }

    /// Checks the storages of which a shader has at most one variable.
    pub(crate) fn check_payloads(&mut self) {
        let stage = self.unit.stage;
        if !stage.needs_vulkan() {
            return;
        }
        for (storage, word, stages) in PAYLOADS {
            let (is_absent, word) = (!stages.contains(&stage), word.name());
            if !is_absent && location_space(storage) == Some(storage) {
                continue;
            }
            let is_used = |it: &Variable| it.qualifiers.modifiers.contains(Modifiers::USED);
            let globals = self.unit.globals.iter().map(|&id| self.unit[id]);
            let declared: Vec<_> = globals.filter(|it| it.storage == storage).collect();
            let room = usize::from(!is_absent);
            if declared.len() <= room {
                continue;
            }
            let message = match is_absent {
                true => format!("a {stage} shader cannot use a `{word}` variable"),
                false => format!("a shader may have only one `{word}` variable"),
            };
            let _reported = match declared.iter().filter(|it| is_used(it)).nth(room) {
                Some(extra) => self.fail(extra.span, message),
                None if is_absent => Ok(()),
                None if storage == Storage::TaskPayload => self.fail(declared[1].span, message),
                None => self.tolerate(declared[1].span, message),
            };
            let variables = &self.unit.variables;
            self.unit
                .globals
                .retain(|&id| variables[id].storage != storage || is_used(&variables[id]));
        }
    }
}

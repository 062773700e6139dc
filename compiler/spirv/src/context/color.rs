//! `gl_FragColor` and `gl_FragData`, which SPIR-V has only as outputs with locations.

use shakedown_ir::BuiltinVariable::{FragColor, FragData};
use shakedown_ir::limits::MAX_DRAW_BUFFERS;
use shakedown_ir::{Global, GlobalId, Shader, Stage, Storage, Usage};
use spirv::{Decoration, StorageClass};

use super::{Context, Stored, Variable};
use crate::module::{Id, Target};

pub(super) fn is_builtin_color(global: &Global) -> bool {
    matches!(global.builtin(), Some(FragColor | FragData))
}

/// The builtin that a stage writes its colours to. It then writes no other colour output.
pub(super) fn written_builtin(shader: &Shader) -> Option<GlobalId> {
    let is_it = |global: &Global| {
        global.storage == Storage::BuiltinOutput
            && global.decorations.usage.contains(Usage::WRITTEN)
            && is_builtin_color(global)
    };
    let mut globals = shader.globals.iter().take_while(|_| shader.stage == Stage::Fragment);
    globals.find(|(_, global)| is_it(global)).map(|(id, _)| id)
}

impl Context<'_> {
    /// Whether this is a colour output that is only read, and whose locations another may have.
    pub(super) fn is_displaced_color(&self, id: GlobalId) -> bool {
        let global = &self.shader.globals[id];
        match global.storage {
            Storage::Output => self.builtin_color.is_some(),
            Storage::BuiltinOutput => is_builtin_color(global) && self.builtin_color != Some(id),
            _ => false,
        }
    }

    pub(super) fn declare_color(&mut self, name: &str, global: &Global, location: u32) -> Variable {
        let variable = self.declare(name, StorageClass::Output, Stored::plain(global.ty), None);
        let target = Target::Whole(variable.id);
        self.module.decorate(target, Decoration::Location, &[location]);
        self.decorate_item(target, global.ty, &global.decorations, StorageClass::Output);
        variable
    }

    /// If the stage writes `gl_FragColor`: that, and new outputs for the other draw buffers.
    pub(crate) fn declare_broadcast(&mut self) -> Option<(Variable, Vec<Id>)> {
        let id = self.builtin_color?;
        let global = Some(&self.shader.globals[id]).filter(|it| it.builtin() == Some(FragColor))?;
        let color = self.variable(id);
        let copy = |at| self.declare_color(&format!("{}{at}", global.name), global, at).id;
        Some((color, (1..MAX_DRAW_BUFFERS).map(copy).collect()))
    }
}

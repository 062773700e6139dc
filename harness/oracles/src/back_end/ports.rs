//! Compares a module's inputs and outputs with the reflection and with the source's qualifiers.

use shakedown_ir::Stage;
use shakedown_ir::limits::{MAX_DRAW_BUFFERS, MAX_VARYING_LOCATIONS};
use shakedown_spirv_read::spirv::{BuiltIn, Decoration, StorageClass};
use shakedown_spirv_read::{Declarations, Decorations, Variable};
use shakedown_typed_tree::{BuiltinVariable, Interpolation, Modes, Modifiers, Qualifiers, Storage};

use super::path::{Part, below, block_name};
use super::{Checked, Source, difference, letters, same, same_sets};

/// The decorations that stand for qualifiers, and that the reflection does not list.
const QUALIFYING: [Decoration; 11] = [
    Decoration::PerVertexKHR,
    Decoration::PerPrimitiveEXT,
    Decoration::Flat,
    Decoration::NoPerspective,
    Decoration::Centroid,
    Decoration::Sample,
    Decoration::Patch,
    Decoration::Invariant,
    Decoration::Stream,
    Decoration::Offset,
    Decoration::XfbBuffer,
];

/// The inputs or the outputs of a stage.
struct Side<'a> {
    module: &'a Declarations,
    source: &'a Source<'a>,
    class: StorageClass,
    storage: Storage,
    entries: &'a [shakedown_link::Variable],
}

pub(super) fn check(module: &Declarations, source: &Source) -> Checked {
    let sides = [
        (StorageClass::Input, Storage::In, &source.interface.inputs),
        (StorageClass::Output, Storage::Out, &source.interface.outputs),
    ];
    for (class, storage, entries) in sides {
        Side { module, source, class, storage, entries }.check()?;
    }
    Ok(())
}

/// Whether SPIR-V's `builtin` is the one that GLSL calls `name`.
pub(super) fn is_builtin_for(name: &str, builtin: BuiltIn) -> bool {
    use BuiltinVariable as V;

    /// Without the endings that only one of the languages has.
    fn stem(name: &str) -> &str {
        let endings = ["ARB", "EXT", "OES", "KHR", "In", "3x4"];
        endings.iter().fold(name, |name, ending| name.strip_suffix(ending).unwrap_or(name))
    }

    match (V::from_name(name), builtin) {
        (Some(V::VertexId), BuiltIn::VertexIndex)
        | (Some(V::DrawId | V::DrawIdArb), BuiltIn::DrawIndex)
        | (Some(V::SubgroupInvocationId), BuiltIn::SubgroupLocalInvocationId)
        | (Some(V::GeometryIndex), BuiltIn::RayGeometryIndexKHR)
        | (Some(V::HitT), BuiltIn::RayTmaxKHR) => true,
        _ => letters(stem(name)).eq(letters(stem(&format!("gl{builtin:?}")))),
    }
}

/// The builtin whose colours a variable takes. The copies of `gl_FragColor` end in a number.
fn builtin_color(variable: &Variable) -> Option<BuiltinVariable> {
    let builtin = BuiltinVariable::from_name(variable.name.trim_end_matches(char::is_numeric));
    builtin.filter(|it| matches!(it, BuiltinVariable::FragColor | BuiltinVariable::FragData))
}

impl Side<'_> {
    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.module.variables.iter().filter(|it| it.class == self.class)
    }

    fn check(&self) -> Checked {
        let mut is_declared = vec![false; self.entries.len()];
        for variable in self.variables() {
            match (variable.decorations.builtin(), builtin_color(variable)) {
                (Some(builtin), _) => self.check_builtin(variable, builtin)?,
                (None, Some(color)) => {
                    let qualifiers = self.source.qualifiers(self.storage, color.name(), None);
                    self.check_item(&variable.name, &qualifiers, &[&variable.decorations])?;
                }
                (None, None) => {
                    self.check_qualifiers(variable)?;
                    self.check_places(variable, &mut is_declared)?;
                }
            }
        }
        self.check_colors()?;
        self.check_unused(&is_declared)
    }

    fn check_builtin(&self, variable: &Variable, builtin: BuiltIn) -> Checked {
        let name = &variable.name;
        if !is_builtin_for(name, builtin) {
            return Err(difference("decoration BuiltIn", name, format_args!("is {builtin:?}")));
        }
        let mut qualifiers = self.source.qualifiers(self.storage, name, None);
        for block in self.source.globals(self.storage) {
            let members = block.fields.iter().filter(|it| block.unit.name(it.name) == name);
            qualifiers.extend(members.map(|it| &it.qualifiers));
        }
        self.check_item(name, &qualifiers, &[&variable.decorations])
    }

    fn check_qualifiers(&self, variable: &Variable) -> Checked {
        let Variable { name, decorations, .. } = variable;
        let Some(block) = block_name(self.module, variable) else {
            let qualifiers = self.source.qualifiers(self.storage, name, None);
            return self.check_item(name, &qualifiers, &[decorations]);
        };
        self.module.members(variable.ty).iter().enumerate().try_for_each(|(index, member)| {
            let qualifiers = self.source.qualifiers(self.storage, block, Some(index));
            self.check_item(&member.name, &qualifiers, &[decorations, &member.decorations])
        })
    }

    /// For a variable, or for a member together with its block.
    fn check_item(&self, name: &str, source: &[&Qualifiers], module: &[&Decorations]) -> Checked {
        let mut wanted: Vec<_> = source.iter().flat_map(|it| decorations_for(it)).collect();
        if self.source.has(Modes::INVARIANT_ALL) {
            wanted.push((Decoration::Invariant, None));
        }
        let is_captured = source.iter().any(|it| it.layout.xfb_offset.is_some());
        let is_builtin = module[0].builtin().is_some();
        let matters = |&(decoration, _): &(Decoration, _)| match decoration {
            // SPIR-V asks this of integers, whatever GLSL says of a builtin.
            Decoration::Flat => !is_builtin,
            // A builtin has it by its nature.
            Decoration::PerPrimitiveEXT => !is_builtin,
            Decoration::Invariant => self.class == StorageClass::Output,
            // Nothing captures what a control shader writes.
            Decoration::Offset | Decoration::XfbBuffer
                if self.source.stage() == Stage::TessControl =>
            {
                false
            }
            Decoration::XfbBuffer => is_captured,
            _ => QUALIFYING.contains(&decoration),
        };
        wanted.retain(matters);
        let found: Vec<_> = module.iter().flat_map(|it| it.iter()).filter(matters).collect();
        same_sets("decoration", name, &wanted, &found)?;

        let Some(buffer) = module[0].get(Decoration::XfbBuffer) else { return Ok(()) };
        let found = module[0].get(Decoration::XfbStride);
        match self.source.layout(|it| *it.xfb_strides.get(buffer as usize)?) {
            None if found.is_none() && self.source.stage() != Stage::TessControl => {
                Err(difference("decoration XfbStride", name, "is missing"))
            }
            None => Ok(()),
            wanted => same("decoration XfbStride", name, wanted, found),
        }
    }

    /// Checks the entries of the reflection that belong to a variable, and marks them.
    fn check_places(&self, variable: &Variable, is_declared: &mut [bool]) -> Checked {
        let block = block_name(self.module, variable);
        let root = block.unwrap_or(&variable.name);
        let whole = self.for_one_vertex(variable);
        let mut has_entry = false;
        for (entry, is_declared) in self.entries.iter().zip(is_declared) {
            let name = &entry.name;
            let part = match (block.is_some() && variable.name.is_empty(), below(name, root)) {
                (true, _) => whole.and_then(|it| it.follow_member(name)),
                (false, Some(path)) => whole.and_then(|it| it.follow(path)),
                (false, None) => None,
            };
            let Some(part) = part else { continue };
            (has_entry, *is_declared) = (true, true);
            let ty = (part.numeric(), part.array_length());
            same("type", name, (Some(entry.ty), entry.array_length), ty)?;
            same("decoration Location", name, entry.location, part.location)?;
            let number = |decoration| part.decorations.get(decoration).unwrap_or(0);
            same("decoration Component", name, entry.component, number(Decoration::Component))?;
            same("decoration Index", name, entry.index, number(Decoration::Index))?;
        }
        if has_entry { Ok(()) } else { Err(difference("type", root, "is not in the reflection")) }
    }

    /// Without the dimension that counts vertices.
    fn for_one_vertex<'a>(&'a self, variable: &'a Variable) -> Option<Part<'a>> {
        let (mut whole, is_input) =
            (Part::whole(self.module, variable), self.storage == Storage::In);
        let has_vertices = match self.source.stage() {
            Stage::TessControl => true,
            Stage::TessEvaluation | Stage::Geometry => is_input,
            Stage::Mesh => !is_input,
            Stage::Fragment => {
                let members = self.module.members(variable.ty).iter().map(|it| &it.decorations);
                members.chain([&variable.decorations]).any(|it| it.has(Decoration::PerVertexKHR))
            }
            _ => false,
        };
        whole.has_wide_locations = is_input && self.source.stage() == Stage::Vertex;
        if has_vertices && !variable.decorations.has(Decoration::Patch) {
            whole = whole.element(0)?;
            whole.array = None;
        }
        Some(whole)
    }

    /// `gl_FragColor` goes to every draw buffer, and `gl_FragData` starts at the first.
    fn check_colors(&self) -> Checked {
        let Some(color) = self.variables().find_map(builtin_color) else { return Ok(()) };
        let count = if color == BuiltinVariable::FragColor { MAX_DRAW_BUFFERS } else { 1 };
        let mut found: Vec<_> =
            self.variables().filter_map(|it| it.decorations.get(Decoration::Location)).collect();
        found.sort_unstable();
        same("decoration Location", color.name(), (0..count).collect(), found)
    }

    /// The next stage may expect any output, and a `sample` input turns on sample shading.
    fn check_unused(&self, is_declared: &[bool]) -> Checked {
        let is_fragment = self.source.stage() == Stage::Fragment;
        let missing = match (self.storage, is_fragment) {
            (Storage::Out, false) => {
                let left_out = self.entries.iter().zip(is_declared).filter(|it| !it.1);
                let fits = |first| first < MAX_VARYING_LOCATIONS;
                left_out.map(|it| it.0).find(|it| it.location.is_some_and(fits)).map(|it| &*it.name)
            }
            (Storage::In, true) => {
                let shades_samples = Modifiers::SAMPLE | Modifiers::USED;
                let inputs = self.source.globals(self.storage);
                let inputs = inputs.filter(|it| it.qualifiers.modifiers.contains(shades_samples));
                let name_of = |it| block_name(self.module, it).unwrap_or(&it.name);
                inputs
                    .map(|it| it.name)
                    .find(|&name| self.variables().all(|it| name_of(it) != name))
            }
            _ => None,
        };
        missing.map_or(Ok(()), |name| Err(difference("variable", name, "is missing")))
    }
}

fn decorations_for(qualifiers: &Qualifiers) -> impl Iterator<Item = (Decoration, Option<u32>)> {
    let Qualifiers { interpolation, modifiers, layout, .. } = *qualifiers;
    let flags = [
        (Decoration::Flat, interpolation == Some(Interpolation::Flat)),
        (Decoration::NoPerspective, interpolation == Some(Interpolation::NoPerspective)),
        (Decoration::Centroid, modifiers.contains(Modifiers::CENTROID)),
        (Decoration::Sample, modifiers.contains(Modifiers::SAMPLE)),
        (Decoration::PerVertexKHR, modifiers.contains(Modifiers::PER_VERTEX)),
        (Decoration::PerPrimitiveEXT, modifiers.contains(Modifiers::PER_PRIMITIVE)),
        (Decoration::Patch, modifiers.contains(Modifiers::PATCH)),
        (Decoration::Invariant, modifiers.contains(Modifiers::INVARIANT)),
    ];
    let numbers = [
        (Decoration::Stream, layout.stream.filter(|&stream| stream > 0)),
        (Decoration::Offset, layout.xfb_offset),
        (Decoration::XfbBuffer, layout.xfb_buffer),
    ];
    let flags = flags.into_iter().filter(|it| it.1).map(|it| (it.0, None));
    flags.chain(numbers.into_iter().filter(|it| it.1.is_some()))
}

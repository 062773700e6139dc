//! Shows the outputs of a given fragment shader.

use shakedown_typed_tree::{Basic, BuiltinVariable, Scalar};

use super::draft::Draft;
use super::draw::{Attachment, Target};
use super::feeds::stand_in;
use super::ports::Port;
use super::side::Side;
use super::slots::{self, Slot};

/// The most textures in a framebuffer.
const MAX_ATTACHMENTS: usize = 8;

/// A fragment stage, and where it leaves what it shows.
#[derive(Clone)]
pub(super) struct View<'a> {
    pub(super) drafts: Vec<Draft<'a>>,
    pub(super) target: Target,
}

fn is_color(port: &Port) -> bool {
    use BuiltinVariable::{FragColor, FragData};
    matches!(port.variable.builtin, None | Some(FragColor | FragData))
}

/// Those that together show every output. There is at least one, and the first has the colours.
pub(super) fn views<'a>(side: &'a Side) -> Vec<View<'a>> {
    let (colors, others): (Vec<_>, Vec<_>) = side.written().partition(|it| is_color(it));
    let mut hidden: Vec<_> = others.into_iter().flat_map(slots::of).collect();
    let mut views = Vec::new();
    let own = attachments(&colors);
    let has_only_floats = own.iter().flatten().all(|it| it.kind == Scalar::FLOAT);
    match own {
        Some(own) if !own.is_empty() => {
            views.push(View { drafts: side.drafts(), target: Target::Colors(own) });
        }
        _ => drop(hidden.splice(0..0, colors.into_iter().flat_map(slots::of))),
    }
    if views.is_empty() && hidden.is_empty() && discards(side) {
        // Whether the fragment is kept is all that there is to see.
        hidden.push(Slot::of_float("1.0"));
    }
    views.extend(hidden.chunks(side.dialect.attachments()).map(|it| redirected(side, it)));
    // OpenGL ES cannot read depths.
    let has_depths = side.dialect.is_vulkan || side.dialect.is_desktop_opengl();
    if side.writes(BuiltinVariable::FragDepth) && has_depths && has_only_floats {
        views.push(View { drafts: side.drafts(), target: Target::Depth });
    }
    if views.is_empty() {
        views.push(View { drafts: side.drafts(), target: Target::Colors(Vec::new()) });
    }
    views
}

/// One for each location, or None if some colour would not get to an attachment that is known.
fn attachments(colors: &[&Port]) -> Option<Vec<Attachment>> {
    let mut all = Vec::new();
    for port in colors {
        let is_alone = colors.len() == 1 && (port.variable.builtin.is_some() || is_only(port));
        (port.variable.qualifiers.layout.index.unwrap_or(0) == 0).then_some(())?;
        for (index, leaf) in (0..).zip(&port.leaves).filter(|it| it.1.named != 0) {
            let location = leaf.location.or(is_alone.then_some(index))? as usize;
            let kind = match leaf.ty.scalar {
                Scalar::FLOAT | Scalar::FLOAT16 => Scalar::FLOAT,
                kind @ (Scalar::INT | Scalar::UINT) => kind,
                _ => return None,
            };
            (location < MAX_ATTACHMENTS).then_some(())?;
            let length = all.len().max(location + 1);
            all.resize(length, Attachment { kind: Scalar::FLOAT, channels: 0 });
            let channels = all[location].channels | (leaf.named << leaf.component) as u8;
            all[location] = Attachment { kind, channels };
        }
    }
    Some(all)
}

/// Whether it is the one declared output, which a linker then gives the first location.
fn is_only(port: &Port) -> bool {
    let globals = port.unit.globals.iter().map(|&id| &port.unit[id]);
    globals.filter(|it| it.storage == port.variable.storage && it.builtin.is_none()).count() == 1
}

fn discards(side: &Side) -> bool {
    let drafts = side.drafts();
    ["discard", "demote", "terminateInvocation"]
        .iter()
        .any(|word| drafts.iter().any(|it| it.names(word)))
}

/// The shader with its colours as plain globals, and a `main` that shows these slots instead.
fn redirected<'a>(side: &'a Side, slots: &[Slot]) -> View<'a> {
    let (dialect, mut drafts) = (&side.dialect, side.drafts());
    let (declarations, names) = dialect.colors(slots.len());
    let mut values: Vec<_> = slots.iter().map(Slot::value).collect();
    for port in side.outputs.iter().filter(|it| is_color(it)) {
        let Some(builtin) = port.variable.builtin.map(BuiltinVariable::name) else { continue };
        let (name, ty) = (stand_in(builtin), Basic::vector(Scalar::FLOAT, 4).to_string());
        let is_array = port.ty.basic().is_none();
        let size = if is_array { format!("[{}]", port.leaves.len()) } else { String::new() };
        let declaration = format!("{} {name}{size};\n", dialect.highp(&ty));
        for draft in &mut drafts {
            draft.rename(builtin, &name).then(|| draft.declare(&declaration));
        }
        values.iter_mut().for_each(|it| *it = it.replace(builtin, &name));
    }
    let shows = names.iter().zip(values).map(|(name, value)| format!("{name} = {value};"));
    let shows: Vec<_> = shows.collect();
    for draft in &mut drafts {
        draft.demote_outputs();
        if draft.has_main() {
            draft.append(&declarations);
            draft.wrap_main(&shows);
        }
    }
    View { drafts, target: Target::Colors(slots.iter().map(Slot::attachment).collect()) }
}

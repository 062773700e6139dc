//! What an application or another stage can see of a module, as lines that can be compared.

use std::collections::BTreeSet;

use shakedown_ir::ImageShape;
use shakedown_spirv_read::spirv::{Decoration as D, ExecutionMode, StorageClass};
use shakedown_spirv_read::{Declarations, Decorations, Module, Type, TypeId, Variable};

const SEEN: [D; 22] = [
    D::DescriptorSet,
    D::Binding,
    D::Location,
    D::Component,
    D::Index,
    D::InputAttachmentIndex,
    D::Offset,
    D::MatrixStride,
    D::RowMajor,
    D::Flat,
    D::NoPerspective,
    D::Centroid,
    D::Sample,
    D::Patch,
    D::PerPrimitiveEXT,
    D::PerVertexKHR,
    D::Stream,
    D::XfbBuffer,
    D::XfbStride,
    D::NonWritable,
    D::NonReadable,
    D::Restrict,
];

/// A block's qualifiers may be on its variable or on its members.
fn decorations(own: &Decorations, outer: &Decorations) -> String {
    let inherited = outer.iter().filter(|it| it.1.is_none());
    let is_default = |it: &(D, _)| matches!(it, (D::Component | D::Index | D::Stream, Some(0)));
    let seen = own.iter().chain(inherited).filter(|it| SEEN.contains(&it.0) && !is_default(it));
    format!("{:?}", BTreeSet::from_iter(seen))
}

/// `depth` bounds how many references are followed.
fn shape(module: &Declarations, ty: TypeId, outer: &Decorations, depth: u32) -> String {
    let none = Decorations::default();
    match &module[ty] {
        Type::Array { element, length, stride } => {
            format!("[{}; {length:?} {stride:?}]", shape(module, *element, outer, depth))
        }
        Type::Struct { members, .. } => {
            let members = members.iter().map(|it| {
                format!(
                    "{} {}",
                    shape(module, it.ty, &none, depth),
                    decorations(&it.decorations, outer)
                )
            });
            format!("{{{}}}", Vec::from_iter(members).join(", "))
        }
        Type::Pointer { .. } if depth == 0 => "*".into(),
        Type::Pointer { pointee, .. } => format!("*{}", shape(module, *pointee, &none, depth - 1)),
        // Vulkan ignores whether a texture is said to hold depths.
        Type::Image(image) => format!(
            "{:?}",
            (ImageShape { shadow: false, ..image.shape }, image.is_storage, image.format)
        ),
        other => format!("{other:?}"),
    }
}

fn variable(module: &Declarations, variable: &Variable) -> Option<String> {
    let Variable { class, ty, decorations: own, .. } = variable;
    let (members, none) = (module.members(*ty), Decorations::default());
    let is_builtin =
        own.builtin().is_some() || members.iter().any(|it| it.decorations.builtin().is_some());
    let (class, is_block) = match &module[module.innermost(*ty).0] {
        Type::Struct { decorations, .. } if decorations.has(D::BufferBlock) => {
            (StorageClass::StorageBuffer, true)
        }
        Type::Struct { decorations, .. } => (*class, decorations.has(D::Block)),
        _ => (*class, false),
    };
    let is_seen = !is_builtin && !matches!(class, StorageClass::Private | StorageClass::Workgroup);
    let numbers =
        own.iter().filter(|it| it.1.is_some_and(|number| number > 0) && SEEN.contains(&it.0));
    let whole = if is_block {
        format!("{:?}", BTreeSet::from_iter(numbers))
    } else {
        decorations(own, &none)
    };
    is_seen.then(|| {
        format!("{class:?} {whole} {}", shape(module, *ty, if is_block { own } else { &none }, 1))
    })
}

/// The first thing that `after` has lost or gained. It may leave out variables that no code names,
/// and specialisation constants.
pub(crate) fn difference(before: &Module, after: &Module) -> Option<String> {
    let lines = |module: &Module, only_used: bool| {
        let (declared, layout) = (&module.declarations, &module.shader.layout);
        let variables = declared.variables.iter().filter(|it| it.is_used || !only_used);
        let mut lines: BTreeSet<_> = variables.filter_map(|it| variable(declared, it)).collect();
        let constants = declared.specializations.iter().filter(|_| !only_used);
        lines.extend(constants.map(|it| format!("{:?}", (it.id, it.kind, it.default))));
        let is_size = |mode| matches!(mode, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId);
        lines.extend(
            declared.modes.iter().filter(|it| !is_size(it.mode)).map(|it| format!("{it:?}")),
        );
        lines.insert(format!(
            "{:?} {} {:?}",
            module.shader.stage, declared.entry_point, layout.local_size
        ));
        lines
    };
    let lost = lines(before, true).difference(&lines(after, false)).next().cloned();
    let gained = lines(after, false).difference(&lines(before, false)).next().cloned();
    (lost.is_some() || gained.is_some()).then(|| format!("lost {lost:?}, gained {gained:?}"))
}

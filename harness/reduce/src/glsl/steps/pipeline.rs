//! Steps on what a test for Vulkan binds: specialisations, arrays of descriptors, textures and
//! samplers. What no shader declares any more goes without a step.

use shakedown_glsl_edit::{Kind, Piece};
use shakedown_test_files::{
    Command, Filter, Sampling, Scalar as Number, Specialization, Texture, TextureTarget,
};
use shakedown_test_making::numbers::script_kind;
use shakedown_typed_tree::Scalar;

use super::types::index_value;
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::{Edit, PipelineChange};
use crate::glsl::failed_edits::NeededNodes;

/// Makes the value of a specialisation the default of its constant.
pub(super) fn specializations(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let all = case.pipeline.iter().flat_map(|it| &it.specializations);
    let edits = all.map(|&Specialization { stage, id, value }| {
        let mut edit = Edit::new(("specialization", stage, id));
        edit.pipeline.push(PipelineChange::Unspecialize(stage, id));
        let items = case.all(Kind::Item).filter(|item| {
            item.object().1 == stage && item.get(0).and_then(|it| index_value(case, it)) == Some(id)
        });
        for item in items {
            let default = item.global().get(2).and_then(|declarator| declarator.get(1));
            let size = item.text().strip_suffix("_id").filter(|it| it.starts_with("local_size"));
            if let Some(name) = size {
                let size = Piece::literal(Scalar::INT, value.to_bits() as f64);
                edit.replace(item, [Piece::named(Kind::Item, name, [size])]);
            } else if let Some(default) = default.filter(|_| item.text() == "constant_id")
                && let Some(basic) = case.basic(default)
            {
                let number = Number::from_bits(script_kind(basic.scalar), value.to_bits());
                edit.replace(default, [Piece::literal(basic.scalar, number.to_f64())]);
            }
        }
        edit
    });
    edits.collect()
}

/// Shortens the arrays of descriptors that have no size, and makes textures and samplers plainer.
pub(super) fn resources(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let Some(pipeline) = &case.pipeline else { return textures(case) };
    let changing = |key: String, change| Edit { pipeline: vec![change], ..Edit::new(key) };
    let mut edits = Vec::new();
    for descriptor in pipeline.descriptors.iter().filter(|it| it.elements.len() > 1) {
        let change = PipelineChange::DropElement(descriptor.set, descriptor.binding);
        let is_unsized = case.all(Kind::Size).any(|size| {
            let binding = size.global().layout_value("binding");
            size.is_leaf()
                && binding.and_then(|it| index_value(case, it)) == Some(descriptor.binding)
        });
        edits.extend(is_unsized.then(|| changing(format!("{descriptor:?}"), change)));
    }
    for (index, sampling) in pipeline.samplers.iter().enumerate() {
        let plainer = plainer_samplers(*sampling).into_iter().filter(|it| it != sampling);
        edits.extend(plainer.map(|it| {
            changing(format!("{sampling:?} {it:?}"), PipelineChange::Sampler(index, it))
        }));
    }
    edits.extend(textures(case));
    edits
}

/// Makes the textures smaller whose texels are listed, as all are on Vulkan.
fn textures(case: &AnalyzedCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, command) in case.script.iter().enumerate() {
        let &Command::CreateTexture { unit, ref texture } = command else { continue };
        if case.pipeline.is_none() && !texture.is_explicit() {
            continue;
        }
        let is_attached = |it: &Command| matches!(it, Command::BindFramebuffer { units, .. } if units.contains(&unit));
        for smaller in smaller_textures(texture).filter(|_| !case.script.iter().any(is_attached)) {
            let mut edit = Edit::new(("texture", unit, smaller.size(0), smaller.level_count()));
            edit.commands.push((index, Some(Command::CreateTexture { unit, texture: smaller })));
            edits.push(edit);
        }
    }
    edits
}

/// Each has one kind of setting as Amber has it where nothing is said.
fn plainer_samplers(it: Sampling) -> [Sampling; 6] {
    let usual = Sampling::VULKAN;
    let minify = Filter::new(it.minify.is_linear(), Some(false));
    [
        Sampling { minify, level_bias: 0.0, ..it },
        Sampling { minify: usual.minify, magnify: usual.magnify, ..it },
        Sampling { wrap: [it.wrap[0], it.wrap[1], usual.wrap[2]], ..it },
        Sampling { wrap: usual.wrap, ..it },
        Sampling { border: usual.border, ..it },
        Sampling { detail_range: usual.detail_range, ..it },
    ]
}

/// Parts of it: its corner, the half nearest to that, fewer layers, and its first level.
fn smaller_textures(texture: &Texture) -> impl Iterator<Item = Texture> {
    let whole @ [width, height, depth] = texture.size(0);
    let least = if texture.target.is_cube() { 6 } else { 1 };
    let half = if texture.target == TextureTarget::D3 { depth.div_ceil(2) } else { depth };
    let levels = texture.level_count();
    let shapes = [
        ([1, 1, least], 1),
        ([width.div_ceil(2), height.div_ceil(2), half], levels.max(2) - 1),
        ([width, height, least], levels),
        (whole, 1),
    ];
    let shapes = shapes.into_iter().filter(move |shape| *shape != (whole, levels));
    shapes.map(|(size, levels)| {
        let part = |levels| Texture::explicit(texture.target, size, texture.format.clone(), levels);
        let shape = part(Vec::new());
        let level = |level| {
            let [width, height, _] = shape.size(level);
            let place =
                |index: u32| [index % width, index / width % height, index / (width * height)];
            (0..shape.texel_count(level) as u32)
                .map(|index| texture.texel(level, place(index)))
                .collect()
        };
        part((0..levels.min(shape.full_level_count())).map(level).collect())
    })
}

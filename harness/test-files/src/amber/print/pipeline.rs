//! The `PIPELINE` block.

use super::buffers::declare;
use super::{DEPTHS, PIPELINE, Printer, Text, WINDOW, stage_name};
use crate::amber::names::{BUFFER, IMAGE, USES, type_name, word};
use crate::amber::number::{is_storable, spell, widen};
use crate::{Descriptor, DescriptorKind, Scalar, ScalarType, Stage};

impl Printer<'_> {
    pub(super) fn draws(&self) -> bool {
        !self.stages().contains(&Stage::Compute)
    }

    /// Adds the buffers of vertex data to `data`.
    pub(super) fn pipeline_block(&self, data: &mut Text) -> Text {
        let mut block = Text::default();
        let kind = if self.draws() { "graphics" } else { "compute" };
        block.line(format_args!("PIPELINE {kind} {PIPELINE}"));
        self.stages().into_iter().for_each(|stage| self.attach_shader(stage, &mut block));
        if let Some(subgroups) =
            self.pipeline.subgroups.filter(|it| it.is_full || it.size.is_some())
        {
            block.line(format_args!("  SUBGROUP {}_shader", stage_name(Stage::Compute)));
            subgroups.size.inspect(|size| block.line(format_args!("    REQUIRED_SIZE {size}")));
            subgroups.is_full.then(|| block.line("    FULLY_POPULATED on"));
            block.line("  END");
        }
        let (attachments, others): (Vec<_>, Vec<_>) = (self.pipeline.descriptors.iter())
            .partition(|it| it.kind == DescriptorKind::InputAttachment);
        others.into_iter().for_each(|it| block.line(bind(it)));
        if let Some(number) = self.pipeline.push_constants {
            block.line(format_args!("  BIND BUFFER {BUFFER}{number} AS push_constant"));
        }
        if self.draws() {
            self.vertex_data(data, &mut block);
            self.framebuffer(&mut block);
        }
        block.line("END");
        for Descriptor { set, binding, elements, .. } in attachments {
            let names: String = elements.iter().map(|unit| format!(" {IMAGE}{unit}")).collect();
            let place = format!("DESCRIPTOR_SET {set} BINDING {binding}");
            block.own_line(format_args!("INPUT_ATTACHMENT {PIPELINE}{names} {place}"));
        }
        block
    }

    fn attach_shader(&self, stage: Stage, block: &mut Text) {
        let mut line = format!("  ATTACH {}_shader", stage_name(stage));
        let module = self.pipeline.modules.iter().find(|it| it.stage == stage);
        if let Some(module) = module.filter(|it| it.entry_point != "main") {
            line += &format!(" ENTRY_POINT {}", module.entry_point);
        }
        let mut constants: Vec<_> = self.pipeline.specializations_of(stage).collect();
        constants.sort_by_key(|it| it.id);
        for constant in &constants {
            // An integer must be decimal here.
            let (kind, value) = match constant.value {
                value @ Scalar::Float(_) if is_storable(value) => (value.kind(), spell(value)),
                Scalar::Int(value) => (ScalarType::INT, value.to_string()),
                value => (ScalarType::UINT, (value.to_bits() as u32).to_string()),
            };
            let gap = if constants.len() > 1 { " \\\n    " } else { " " };
            line += &format!("{gap}SPECIALIZE {} AS {} {value}", constant.id, type_name(kind));
        }
        block.line(line);
    }

    fn vertex_data(&self, data: &mut Text, block: &mut Text) {
        let Some(count) = self.vertex_count else { return };
        let vertices = &self.test.vertex_data;
        let mut attach = |location: u32, rows: usize, values: &[Scalar]| {
            let name = format!("attribute{location}");
            declare(data, &name, values[0].kind(), rows, values);
            block.line(format_args!("  VERTEX_DATA {name} LOCATION {location}"));
        };
        // Amber draws nothing without vertex data, even if no shader reads it.
        if vertices.columns.is_empty() {
            let count = u64::from(count).min(crate::runner::MAX_VERTICES + 1);
            attach(0, 1, &vec![Scalar::Float(0.0); count as usize]);
        }
        for (index, column) in vertices.columns.iter().enumerate() {
            let values = (0..vertices.rows.len()).flat_map(|row| vertices.values(row, index));
            let values: Vec<_> = values.copied().map(widen).collect();
            attach(column.location.unwrap_or(index as u32), column.ty.rows.into(), &values);
        }
    }

    fn framebuffer(&self, block: &mut Text) {
        let [width, height] = self.framebuffer_size();
        block.line(format_args!("  FRAMEBUFFER_SIZE {width} {height}"));
        let units = self.attached_units();
        let images = units.iter().map(|unit| format!("{IMAGE}{unit}"));
        for (location, name) in images.chain(units.is_empty().then(|| WINDOW.into())).enumerate() {
            block.line(format_args!("  BIND BUFFER {name} AS color LOCATION {location}"));
        }
        if self.test.scene().has_depth {
            block.line(format_args!("  BIND BUFFER {DEPTHS} AS depth_stencil"));
            if self.drawn_with_depth == Some(true) {
                block.line("  DEPTH\n    TEST on\n    WRITE on\n    COMPARE_OP less\n  END");
            }
        }
    }
}

fn bind(descriptor: &Descriptor) -> String {
    let Descriptor { set, binding, kind, elements, sampler } = descriptor;
    let (object, prefix) = match kind {
        DescriptorKind::Sampler => ("SAMPLER", "sampler"),
        DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => ("BUFFER", BUFFER),
        _ => ("BUFFER", IMAGE),
    };
    let usage = word(USES, *kind).map(|usage| format!(" AS {usage}")).unwrap_or_default();
    let array = if elements.len() > 1 { "_ARRAY" } else { "" };
    let names: String = elements.iter().map(|element| format!(" {prefix}{element}")).collect();
    let sampler = sampler.map(|index| format!(" SAMPLER sampler{index}")).unwrap_or_default();
    format!("  BIND {object}{array}{names}{usage}{sampler} DESCRIPTOR_SET {set} BINDING {binding}")
}

//! Writes a test as a script on which Amber gives the same verdict.
//!
//! What Amber cannot say goes in a comment for us, and makes the script one that Amber does not run.

mod buffers;
mod commands;
mod expect;
mod images;
mod pipeline;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::names::{self, FULL_SUBGROUPS, SIZE_CONTROL, STAGES};
use super::{FIRST_LINE, MARK, OWN_EXTENSION, PASSTHROUGH, UNREAD};
use crate::runner::DEFAULT_TOLERANCE;
use crate::{DeviceNeed, Pipeline, ShaderTest, Stage, VulkanVersion};

/// The name of the one pipeline, of its colours if they are in no texture, and of its depths.
const PIPELINE: &str = "pipeline";
const WINDOW: &str = "framebuffer";
const DEPTHS: &str = "depths";

/// Amber refuses to compile GLSL for a later version.
const NEWEST_FOR_GLSL: VulkanVersion = VulkanVersion::V1_2;

/// Some lines.
#[derive(Default)]
struct Text(String);

impl Text {
    fn line(&mut self, line: impl Display) {
        self.0.push_str(&format!("{line}\n"));
    }

    /// A line that is a comment to Amber.
    fn own_line(&mut self, line: impl Display) {
        self.line(format_args!("{MARK}{line}"));
    }

    /// Stands for what neither Amber nor the reader has.
    fn unsupported(&mut self, what: impl Display) {
        self.own_line(format_args!("UNSUPPORTED {what}"));
    }

    /// `start DATA`, the words in lines of `width`, and `END`. A short list stays on one line.
    fn data(&mut self, mark: &str, start: &str, words: &[String], width: usize) {
        if words.len() <= width {
            return self.line(format_args!("{mark}{start} DATA {} END", words.join(" ")));
        }
        self.line(format_args!("{mark}{start} DATA"));
        words.chunks(width).for_each(|row| self.line(format_args!("{mark}  {}", row.join(" "))));
        self.line(format_args!("{mark}END"));
    }

    fn is_beyond_amber(&self) -> bool {
        let is_own = |line: &str| line.strip_prefix(MARK).is_some_and(|it| !it.starts_with("pass"));
        self.0.lines().any(is_own)
    }
}

/// What the commands of a test have set up so far.
struct Printer<'a> {
    test: &'a ShaderTest,
    pipeline: &'a Pipeline,
    commands: Text,
    buffers: BTreeMap<u32, buffers::Buffer>,
    images: BTreeMap<u32, images::Image<'a>>,
    /// Whether something has been run, cleared or probed, so that declarations come too late.
    has_started: bool,
    /// What is drawn to, and what the first clear or draw has made the attachments.
    draw_units: &'a [u32],
    attachments: Option<&'a [u32]>,
    read_unit: Option<u32>,
    /// Whether the depth test is on, and whether it was for the first draw.
    tests_depth: bool,
    drawn_with_depth: Option<bool>,
    /// Whether a colour to clear to has been given, and a depth.
    has_clear_values: [bool; 2],
    tolerance: [f32; 4],
    /// The most vertices that a draw takes.
    vertex_count: Option<u32>,
}

pub(crate) fn print(test: &ShaderTest, pipeline: &Pipeline, f: &mut fmt::Formatter) -> fmt::Result {
    if let Some((_, text)) = test.other_sections.iter().find(|section| section.0 == UNREAD) {
        return f.write_str(text);
    }
    let mut printer = Printer {
        test,
        pipeline,
        commands: Text::default(),
        buffers: BTreeMap::new(),
        images: BTreeMap::new(),
        has_started: false,
        draw_units: &[],
        attachments: None,
        read_unit: None,
        tests_depth: false,
        drawn_with_depth: None,
        has_clear_values: [false; 2],
        tolerance: [DEFAULT_TOLERANCE; 4],
        vertex_count: None,
    };
    printer.commands();
    let (mut data, mut needs) = (Text::default(), printer.needs());
    printer.declare_buffers(&mut data);
    printer.declare_images(&mut data);
    let block = printer.pipeline_block(&mut data);
    if [&needs, &data, &block, &printer.commands].iter().any(|text| text.is_beyond_amber()) {
        needs.line(format_args!("DEVICE_EXTENSION {OWN_EXTENSION}"));
    }
    // The GLSL means the same in either version, so Amber may still judge it.
    if pipeline.version > NEWEST_FOR_GLSL && pipeline.modules.is_empty() {
        needs.own_line(format_args!("TARGET_ENV {}", pipeline.version.name()));
    }
    writeln!(f, "{FIRST_LINE}")?;
    test.write_header(f)?;
    let shaders = printer.stages().into_iter().map(|stage| printer.shader(stage));
    let parts: Vec<_> = [needs].into_iter().chain(shaders).chain([data, block]).collect();
    let mut parts = parts.iter().chain([&printer.commands]).filter(|part| !part.0.is_empty());
    parts.try_for_each(|part| write!(f, "\n{}", part.0))
}

fn stage_name(stage: Stage) -> &'static str {
    names::word(STAGES, stage).unwrap_or("multi")
}

impl Printer<'_> {
    /// In the order of the pipeline.
    fn stages(&self) -> Vec<Stage> {
        let given = self.test.shaders.iter().map(|it| it.stage);
        let given: Vec<_> = given.chain(self.pipeline.modules.iter().map(|it| it.stage)).collect();
        STAGES.iter().map(|row| row.0).filter(|stage| given.contains(stage)).collect()
    }

    fn needs(&self) -> Text {
        let mut needs = self.pipeline.needs.clone();
        if let Some(subgroups) = self.pipeline.subgroups {
            let features =
                [subgroups.size.map(|_| SIZE_CONTROL), subgroups.is_full.then_some(FULL_SUBGROUPS)];
            needs.extend(features.into_iter().flatten().map(|it| DeviceNeed::Feature(it.into())));
        }
        needs.sort();
        needs.dedup();
        let mut text = Text::default();
        for need in needs {
            match need {
                DeviceNeed::Feature(name) if names::is_feature(&name) => {
                    text.line(format_args!("DEVICE_FEATURE {name}"));
                }
                DeviceNeed::Feature(name) => text.own_line(format_args!("DEVICE_FEATURE {name}")),
                DeviceNeed::Extension(name) => text.line(format_args!("DEVICE_EXTENSION {name}")),
                DeviceNeed::InstanceExtension(name) => {
                    text.line(format_args!("INSTANCE_EXTENSION {name}"));
                }
            }
        }
        let sections = |stage| self.test.shaders.iter().filter(|it| it.stage == stage).count();
        if self
            .test
            .shaders
            .iter()
            .any(|it| sections(it.stage) > 1 || stage_name(it.stage) == "multi")
        {
            text.unsupported("a task or mesh shader, or two shaders for one stage");
        }
        text
    }

    fn shader(&self, stage: Stage) -> Text {
        let mut text = Text::default();
        let start = format!("SHADER {0} {0}_shader", stage_name(stage));
        let environment = |version: VulkanVersion| match version {
            VulkanVersion::V1_0 => String::new(),
            _ => format!(" TARGET_ENV {}", version.name()),
        };
        if let Some(module) = self.pipeline.modules.iter().find(|it| it.stage == stage) {
            let word = |word: &u32| word.to_le_bytes().map(|byte| format!("{byte:02x}")).join(" ");
            let row = |row: &[u32]| row.iter().map(word).collect::<Vec<_>>().join("  ");
            let rows: Vec<_> = module.words.chunks(8).map(row).collect();
            let environment = environment(self.pipeline.version);
            // Amber never gets past white space after the last byte.
            text.line(format_args!("{start} SPIRV-HEX{environment}\n{}END", rows.join("\n")));
        } else if let Some(section) = self.test.shaders.iter().find(|it| it.stage == stage) {
            // `PASSTHROUGH` takes no environment, so another shader must carry that.
            if stage == Stage::Vertex && section.source == PASSTHROUGH && self.stages().len() > 1 {
                text.line(format_args!("{start} PASSTHROUGH"));
            } else {
                let environment = environment(self.pipeline.version.min(NEWEST_FOR_GLSL));
                text.line(format_args!(
                    "{start} GLSL{environment}\n{}\nEND",
                    section.source.trim_end()
                ));
            }
        }
        text
    }
}

//! Reads a script's declarations and commands, and looks up their names.
//!
//! What Amber would refuse is an error. What we lack is noted on the declaration that has it, and
//! matters only if the script uses that.

mod action;
mod buffer;
mod pipeline;
mod sampler;
mod shader;

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};

pub(super) use action::{Action, Expectation, Tolerance};
pub(super) use buffer::Buffer;
pub(super) use pipeline::{DeclaredPipeline, VertexInput};
pub(super) use shader::{Code, Shader};

use super::lexer::{Lexer, Parsed};
use super::{Lack, OWN_EXTENSION, names};
use crate::{DeviceNeed, ParseError, Sampling, VulkanVersion};

/// The most declarations of one kind, and the most entries of one list.
const MAX_DECLARATIONS: usize = 1 << 12;

/// The declarations of one kind, in their order.
pub(super) struct Named<'a, T> {
    what: &'static str,
    indices: HashMap<&'a str, usize>,
    items: Vec<T>,
}

impl<'a, T> Named<'a, T> {
    fn new(what: &'static str) -> Self {
        Self { what, indices: HashMap::new(), items: Vec::new() }
    }

    fn add(&mut self, line: u32, name: &'a str, item: T) -> Parsed {
        if self.indices.insert(name, self.items.len()).is_some() {
            return Err(ParseError::at(line, format!("there is a {} `{name}` already", self.what)));
        }
        push(&mut self.items, item, line)
    }

    /// Reads a name, and gives its index.
    fn find(&self, lexer: &mut Lexer) -> Parsed<usize> {
        let name = lexer.name(&format!("the name of a {}", self.what))?;
        let unknown = || lexer.error(format!("no {} `{name}` comes before this", self.what));
        self.indices.get(name).copied().ok_or_else(unknown)
    }
}

impl<T> Deref for Named<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Named<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

fn push<T>(list: &mut Vec<T>, item: T, line: u32) -> Parsed {
    list.push(item);
    let too_many = || ParseError::at(line, format!("the limit is {MAX_DECLARATIONS} of these"));
    (list.len() <= MAX_DECLARATIONS).then_some(()).ok_or_else(too_many)
}

/// A script as it is written.
pub(super) struct Script<'a> {
    pub(super) header: Vec<String>,
    /// The least for which its shaders are compiled.
    pub(super) version: VulkanVersion,
    pub(super) needs: Vec<DeviceNeed>,
    pub(super) shaders: Named<'a, Shader<'a>>,
    pub(super) buffers: Named<'a, Buffer<'a>>,
    pub(super) samplers: Named<'a, Sampling>,
    pub(super) pipelines: Named<'a, DeclaredPipeline<'a>>,
    /// With their lines.
    pub(super) actions: Vec<(u32, Action)>,
    /// The first command that we lack.
    pub(super) lack: Option<Lack>,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    script: Script<'a>,
    /// The text of each `VIRTUAL_FILE`, with its first line.
    files: Named<'a, (u32, &'a str)>,
    structures: Named<'a, ()>,
    /// Those of all buffers so far.
    bytes: usize,
}

pub(super) fn read(text: &str) -> Parsed<Script<'_>> {
    let mut lexer = Lexer::new(text);
    let script = Script {
        header: lexer.header(),
        version: VulkanVersion::default(),
        needs: Vec::new(),
        shaders: Named::new("shader"),
        buffers: Named::new("buffer"),
        samplers: Named::new("sampler"),
        pipelines: Named::new("pipeline"),
        actions: Vec::new(),
        lack: None,
    };
    let (files, structures) = (Named::new("virtual file"), Named::new("structure"));
    let mut reader = Reader { lexer, script, files, structures, bytes: 0 };
    if reader.lexer.clone().command().is_none() {
        return Err(ParseError::at(1, "this script has no command"));
    }
    while let Some(word) = reader.lexer.command() {
        if reader.lexer.is_marked { reader.own_command(word) } else { reader.command(word) }?;
        reader.lexer.end()?;
    }
    Ok(reader.script)
}

impl<'a> Reader<'a> {
    fn command(&mut self, word: &str) -> Parsed {
        let line = self.lexer.line;
        match word {
            "SHADER" => self.shader(),
            "VIRTUAL_FILE" => {
                let path = self.lexer.name("a path")?;
                self.files.add(line, path, self.lexer.text()?)
            }
            "BUFFER" => self.buffer(),
            "IMAGE" => self.image(),
            "STRUCT" => {
                self.structures.add(line, self.lexer.name("a name")?, ())?;
                self.lexer.skip_block()
            }
            "SAMPLER" => self.sampler(),
            "PIPELINE" => self.pipeline(),
            "DERIVE_PIPELINE" => self.derived_pipeline(),
            "DEVICE_FEATURE" => match self.lexer.name("a feature")? {
                name if names::is_feature(name) => self.need(DeviceNeed::Feature(name.into())),
                name => Err(self.lexer.unknown("feature", name)),
            },
            "DEVICE_EXTENSION" => match self.lexer.name("an extension")? {
                OWN_EXTENSION => Ok(()),
                name => self.need(DeviceNeed::Extension(name.into())),
            },
            "INSTANCE_EXTENSION" => {
                let name = self.lexer.name("an extension")?;
                self.need(DeviceNeed::InstanceExtension(name.into()))
            }
            "DEVICE_PROPERTY" => self.lack_command(word),
            // Workers have a time limit of their own.
            "SET" => {
                self.lexer.keyword("ENGINE_DATA")?;
                self.lexer.labelled("fence_timeout_ms").map(drop)
            }
            "ACCELERATION_STRUCTURE" => self.give_up(word),
            "REPEAT" => self.repeat(),
            _ => self.action(word),
        }
    }

    /// What Amber cannot say.
    fn own_command(&mut self, word: &str) -> Parsed {
        match word {
            "DEVICE_FEATURE" => {
                let name = self.lexer.name("a feature")?;
                self.need(DeviceNeed::Feature(name.into()))
            }
            "TARGET_ENV" => {
                let versions = VulkanVersion::ALL.iter().map(|&it| (it, it.name()));
                self.script.version = self.lexer.choice(&versions.collect::<Vec<_>>())?;
                Ok(())
            }
            "ADDRESS" => self.address(),
            "WRITE" => self.write(),
            "VIEW" => self.view(),
            "INPUT_ATTACHMENT" => self.input_attachment(),
            "LEVEL" => self.level(),
            "SAMPLER" => self.sampler_details(),
            "UNSUPPORTED" => {
                let what = self.lexer.rest_of_line().trim();
                self.lack_command(what)
            }
            "pass" => self.directive(),
            _ => Err(self.lexer.unknown("comment command", word)),
        }
    }

    fn need(&mut self, need: DeviceNeed) -> Parsed {
        if self.script.needs.contains(&need) {
            return Ok(());
        }
        push(&mut self.script.needs, need, self.lexer.line)
    }

    fn lack(&self, what: &str) -> Lack {
        Lack::at(self.lexer.line, what)
    }

    fn lack_command(&mut self, what: &str) -> Parsed {
        let lack = self.lack(what);
        self.script.lack.get_or_insert(lack);
        self.lexer.skip_command();
        Ok(())
    }

    /// For a block whose end cannot be found without reading it.
    fn give_up(&mut self, what: &str) -> Parsed {
        self.lexer.skip_everything();
        self.lack_command(what)
    }
}

//! `PIPELINE` and `DERIVE_PIPELINE`.

mod bind;

use std::collections::BTreeMap;

use super::{Reader, push};
use crate::amber::Lack;
use crate::amber::data_type::DataType;
use crate::amber::lexer::Parsed;
use crate::amber::names::{COMPARE_FUNCTIONS, FULL_SUBGROUPS, SIZE_CONTROL, STAGES};
use crate::amber::number::Number;
use crate::{CompareFunction, Descriptor, DeviceNeed, Scalar, ScalarType, Scene, Stage, Subgroups};

#[derive(Clone)]
pub(in crate::amber) struct Attached<'a> {
    pub(in crate::amber) shader: usize,
    pub(in crate::amber) stage: Stage,
    pub(in crate::amber) entry_point: &'a str,
    pub(in crate::amber) constants: BTreeMap<u32, Scalar>,
}

#[derive(Clone)]
pub(in crate::amber) struct VertexInput {
    pub(in crate::amber) line: u32,
    pub(in crate::amber) buffer: usize,
    pub(in crate::amber) location: u32,
    pub(in crate::amber) ty: DataType,
    pub(in crate::amber) offset: u32,
    pub(in crate::amber) stride: u32,
}

/// Buffers and samplers are given by their indices in the script.
#[derive(Clone, Default)]
pub(in crate::amber) struct DeclaredPipeline<'a> {
    pub(in crate::amber) line: u32,
    pub(in crate::amber) is_compute: bool,
    pub(in crate::amber) shaders: Vec<Attached<'a>>,
    pub(in crate::amber) descriptors: Vec<Descriptor>,
    pub(in crate::amber) push_constants: Option<usize>,
    pub(in crate::amber) subgroups: Option<Subgroups>,
    pub(in crate::amber) size: [u32; 2],
    /// Its corner and its size.
    pub(in crate::amber) viewport: Option<[f32; 4]>,
    /// By location.
    pub(in crate::amber) colors: BTreeMap<u32, usize>,
    pub(in crate::amber) depths: Option<usize>,
    pub(in crate::amber) tests_depth: bool,
    pub(in crate::amber) writes_depth: bool,
    pub(in crate::amber) depth_function: Option<CompareFunction>,
    pub(in crate::amber) vertices: Vec<VertexInput>,
    pub(in crate::amber) lack: Option<Lack>,
}

impl<'a> Reader<'a> {
    pub(super) fn pipeline(&mut self) -> Parsed {
        if self.lexer.take("raytracing") {
            return self.give_up("PIPELINE raytracing");
        }
        let is_compute = self.lexer.choice(&[(true, "compute"), (false, "graphics")])?;
        let name = self.lexer.name("a name")?;
        let size = Scene::default().size;
        self.pipeline_body(name, DeclaredPipeline { is_compute, size, ..Default::default() })
    }

    pub(super) fn derived_pipeline(&mut self) -> Parsed {
        let name = self.lexer.name("a name")?;
        self.lexer.keyword("FROM")?;
        let mut copy = self.script.pipelines[self.script.pipelines.find(&mut self.lexer)?].clone();
        // Amber inherits neither these nor samplers that have a binding of their own.
        copy.push_constants = None;
        copy.descriptors.retain(|it| it.kind != crate::DescriptorKind::Sampler);
        self.pipeline_body(name, copy)
    }

    fn pipeline_body(&mut self, name: &'a str, mut it: DeclaredPipeline<'a>) -> Parsed {
        it.line = self.lexer.line;
        self.lexer.end()?;
        while let Some(word) = self.lexer.in_block(it.line)? {
            self.pipeline_command(word, &mut it)?;
            self.lexer.end()?;
        }
        let first = if it.is_compute { Stage::Compute } else { Stage::Vertex };
        if it.lack.is_none() && !it.shaders.iter().any(|shader| shader.stage == first) {
            return Err(self.lexer.error(format!("this pipeline needs a {first} shader")));
        }
        self.script.pipelines.add(it.line, name, it)
    }

    fn lack_in(&mut self, it: &mut DeclaredPipeline, what: &str) {
        it.lack.get_or_insert(self.lack(what));
        self.lexer.skip_command();
    }

    fn pipeline_command(&mut self, word: &str, it: &mut DeclaredPipeline<'a>) -> Parsed {
        match word {
            "ATTACH" => self.attach(it)?,
            "BIND" => self.bind(it)?,
            "VERTEX_DATA" => self.vertex_data(it)?,
            "SUBGROUP" => self.subgroup(it)?,
            "DEPTH" => self.depth(it)?,
            "FRAMEBUFFER_SIZE" => {
                it.size = [self.lexer.count("a width")?, self.lexer.count("a height")?];
            }
            "VIEWPORT" => {
                let (x, y) = (self.lexer.float()?, self.lexer.float()?);
                self.lexer.keyword("SIZE")?;
                it.viewport = Some([x, y, self.lexer.float()?, self.lexer.float()?]);
                while let Some(end @ ("MIN_DEPTH" | "MAX_DEPTH")) = self.lexer.peek() {
                    self.lexer.word();
                    if self.lexer.float()? != f32::from(end == "MAX_DEPTH") {
                        self.lack_in(it, end);
                    }
                }
            }
            // These matter only to kinds of draw that we lack.
            "INDEX_DATA" => drop(self.script.buffers.find(&mut self.lexer)?),
            "PATCH_CONTROL_POINTS" => drop(self.lexer.count("a number of points")?),
            "POLYGON_MODE" => {
                if self.lexer.choice(&[(false, "fill"), (true, "line"), (true, "point")])? {
                    self.lack_in(it, word);
                }
            }
            "SET" => self.lack_in(it, "SET KERNEL"),
            "STENCIL" | "BLEND" | "SHADER_OPTIMIZATION" | "COMPILE_OPTIONS" => {
                it.lack.get_or_insert(self.lack(word));
                self.lexer.skip_block()?;
            }
            _ => return Err(self.lexer.unknown("command of a pipeline", word)),
        }
        Ok(())
    }

    fn attach(&mut self, it: &mut DeclaredPipeline<'a>) -> Parsed {
        let lexer = &mut self.lexer;
        let shader = self.script.shaders.find(lexer)?;
        let stage = match self.script.shaders[shader].stage {
            _ if lexer.take("TYPE") => lexer.choice(STAGES)?,
            stage => stage.ok_or_else(|| lexer.error("a `multi` shader needs a `TYPE`"))?,
        };
        if it.is_compute != (stage == Stage::Compute) {
            return Err(lexer.error(format!("this pipeline takes no {stage} shader")));
        }
        // A shader takes the place of another of its stage, and keeps what was said of that.
        let place = it.shaders.iter().position(|other| other.stage == stage).unwrap_or_else(|| {
            let constants = BTreeMap::new();
            it.shaders.push(Attached { shader, stage, entry_point: "main", constants });
            it.shaders.len() - 1
        });
        it.shaders[place].shader = shader;
        if lexer.take("ENTRY_POINT") {
            it.shaders[place].entry_point = lexer.name("the name of an entry point")?;
        }
        while lexer.take("SPECIALIZE") {
            let id = lexer.count("the ID of a constant")?;
            lexer.keyword("AS")?;
            let kind = lexer.choice(&[
                (ScalarType::INT, "int32"),
                (ScalarType::UINT, "uint32"),
                (ScalarType::FLOAT, "float"),
            ])?;
            // For an integer, Amber takes any other kind of number as 0.
            let number = match lexer.number()? {
                Number::Hex(_) | Number::Float(_) if !kind.is_floating() => Number::Integer(0),
                number => number,
            };
            // It gives the value to the last stage, even where this shader replaced another.
            let last = it.shaders.len() - 1;
            it.shaders[last].constants.extend(number.to_scalar(kind).map(|value| (id, value)));
        }
        Ok(())
    }

    fn vertex_data(&mut self, it: &mut DeclaredPipeline) -> Parsed {
        let (line, buffer) = (self.lexer.line, self.script.buffers.find(&mut self.lexer)?);
        let location = self.lexer.labelled("LOCATION")?;
        if it.vertices.iter().any(|other| other.location == location) {
            return Err(self.lexer.error(format!("location {location} has data already")));
        }
        let (mut ty, mut offset, mut stride) = (self.script.buffers[buffer].ty.clone(), 0, None);
        while let Some(word) = self.lexer.word() {
            match word {
                "OFFSET" => offset = self.lexer.count("an offset")?,
                "STRIDE" => stride = Some(self.lexer.positive("a stride")?),
                "RATE" => {
                    if self.lexer.choice(&[(false, "vertex"), (true, "instance")])? {
                        self.lack_in(it, "RATE instance");
                    }
                }
                "FORMAT" => {
                    let name = self.lexer.name("a format")?;
                    match DataType::parse(name) {
                        Some(format) => ty = format,
                        None if DataType::is_lacking(name) => {
                            self.lack_in(it, &format!("FORMAT {name}"));
                        }
                        None => return Err(self.lexer.unknown("format", name)),
                    }
                }
                _ => return Err(self.lexer.unknown("option of vertex data", word)),
            }
        }
        let stride = stride.unwrap_or(ty.size());
        push(&mut it.vertices, VertexInput { line, buffer, location, ty, offset, stride }, line)
    }

    fn subgroup(&mut self, it: &mut DeclaredPipeline) -> Parsed {
        let start = self.lexer.line;
        self.script.shaders.find(&mut self.lexer)?;
        let mut subgroups = it.subgroups.unwrap_or(Subgroups { size: None, is_full: false });
        while let Some(word) = self.lexer.in_block(start)? {
            match word {
                "FULLY_POPULATED" => subgroups.is_full = self.lexer.switch()?,
                "VARYING_SIZE" => {
                    if self.lexer.switch()? {
                        self.lack_in(it, word);
                    }
                }
                "REQUIRED_SIZE" => match self.lexer.peek() {
                    Some(end @ ("MIN" | "MAX")) => self.lack_in(it, &format!("{word} {end}")),
                    _ => {
                        let is_size = |size: &u32| size.is_power_of_two() && *size <= 128;
                        let read = |word: &str| word.parse().ok().filter(is_size);
                        subgroups.size = Some(self.lexer.read("a power of two up to 128", read)?);
                    }
                },
                _ => return Err(self.lexer.unknown("option of subgroups", word)),
            }
            let feature = if word == "FULLY_POPULATED" { FULL_SUBGROUPS } else { SIZE_CONTROL };
            if !self.script.needs.contains(&DeviceNeed::Feature(feature.into())) {
                return Err(self.lexer.error(format!("`{word}` needs `DEVICE_FEATURE {feature}`")));
            }
        }
        if !it.is_compute {
            it.lack.get_or_insert(Lack::at(start, "SUBGROUP in a graphics pipeline"));
        }
        it.subgroups = Some(subgroups).filter(|it| it.is_full || it.size.is_some());
        Ok(())
    }

    fn depth(&mut self, it: &mut DeclaredPipeline) -> Parsed {
        let start = self.lexer.line;
        while let Some(word) = self.lexer.in_block(start)? {
            match word {
                "TEST" => it.tests_depth = self.lexer.switch()?,
                "WRITE" => it.writes_depth = self.lexer.switch()?,
                "COMPARE_OP" => it.depth_function = Some(self.lexer.choice(COMPARE_FUNCTIONS)?),
                "CLAMP" => {
                    if self.lexer.switch()? {
                        self.lack_in(it, "DEPTH CLAMP");
                    }
                }
                // Amber never turns the test of these bounds on.
                "BOUNDS" => {
                    for end in ["min", "max"] {
                        self.lexer.keyword(end)?;
                        self.lexer.float()?;
                    }
                }
                "BIAS" => {
                    for part in ["constant", "clamp", "slope"] {
                        self.lexer.keyword(part)?;
                        if self.lexer.float()? != 0.0 {
                            it.lack.get_or_insert(self.lack("DEPTH BIAS"));
                        }
                    }
                }
                _ => return Err(self.lexer.unknown("option of the depth test", word)),
            }
        }
        Ok(())
    }
}

//! The `# shakedown` lines of a script: what piglit cannot express, and so reads as comments.

use std::fmt;

use shakedown_syntax::Stage;
use shakedown_verdict::{Check, Complaint};

use crate::mistake::Mistake;
use crate::words::Words;

/// A set of named things in a linked program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// `vert.in`, `tesc.in` and so on. A block goes by its block name.
    Inputs(Stage),
    /// `vert.out`.
    Outputs(Stage),
    /// `vert.global`: the variables with no storage qualifier.
    Globals(Stage),
    /// `uniform`: the default block and the members of uniform blocks, by their names in OpenGL.
    Uniforms,
    /// `buffer`: the members of storage blocks, likewise.
    Buffers,
}

impl Interface {
    fn from_name(name: &str) -> Option<Self> {
        let of_stage = |stage| [Self::Inputs(stage), Self::Outputs(stage), Self::Globals(stage)];
        let mut all =
            Stage::OPENGL.into_iter().flat_map(of_stage).chain([Self::Uniforms, Self::Buffers]);
        all.find(|interface| interface.to_string() == name)
    }

    fn opengl_name(self) -> Option<&'static str> {
        match self {
            Self::Inputs(_) => Some("GL_PROGRAM_INPUT"),
            Self::Outputs(_) => Some("GL_PROGRAM_OUTPUT"),
            Self::Globals(_) => None,
            Self::Uniforms => Some("GL_UNIFORM"),
            Self::Buffers => Some("GL_BUFFER_VARIABLE"),
        }
    }
}

impl fmt::Display for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inputs(stage) => write!(f, "{}.in", stage.file_extension()),
            Self::Outputs(stage) => write!(f, "{}.out", stage.file_extension()),
            Self::Globals(stage) => write!(f, "{}.global", stage.file_extension()),
            Self::Uniforms => f.write_str("uniform"),
            Self::Buffers => f.write_str("buffer"),
        }
    }
}

/// A number that linking settles for a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Location,
    Component,
    Binding,
    /// The outer size of an array.
    Length,
    Offset,
    ArrayStride,
    MatrixStride,
}

/// Each with its name here, and in OpenGL if one query gives it.
const PROPERTIES: [(Property, &str, Option<&str>); 7] = [
    (Property::Location, "location", Some("GL_LOCATION")),
    (Property::Component, "component", Some("GL_LOCATION_COMPONENT")),
    (Property::Binding, "binding", None),
    (Property::Length, "length", Some("GL_ARRAY_SIZE")),
    (Property::Offset, "offset", Some("GL_OFFSET")),
    (Property::ArrayStride, "array_stride", Some("GL_ARRAY_STRIDE")),
    (Property::MatrixStride, "matrix_stride", Some("GL_MATRIX_STRIDE")),
];

impl Property {
    /// The command by which piglit compares it, if there is one.
    pub fn query(self, interface: Interface, name: &str, value: u32) -> Option<String> {
        let (interface, property) = (interface.opengl_name()?, PROPERTIES[self as usize].2?);
        Some(format!("{} {interface} {name} {property} {value}", Directive::QUERY))
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(PROPERTIES[*self as usize].1)
    }
}

/// One `# shakedown` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Directive {
    /// `bind vert.in NAME LOCATION`, or `frag.out`: a location set through the API before linking.
    Bind { interface: Interface, name: String, location: u32 },
    /// `expect INTERFACE NAME PROPERTY=VALUE...`: the linked program has this variable.
    Expect {
        interface: Interface,
        name: String,
        properties: Vec<(Property, u32)>,
        /// It is written as piglit's [query](Self::QUERY).
        is_query: bool,
    },
    /// `absent INTERFACE NAME`.
    Absent { interface: Interface, name: String },
    /// `breaks RULE`: why the program must not link.
    Breaks(String),
    /// `split`: the probes hold for the same program in one object.
    Split,
    /// `pass NAME`: the next step of an order of passes, which runs besides the standard one.
    Pass(String),
}

impl Directive {
    /// What the line starts with, after its `#`.
    pub(crate) const MARK: &str = "shakedown";

    /// The command of piglit's that compares one property.
    pub const QUERY: &str = "verify program_interface_query";

    /// That it does not hold on this line of a test, and what is so instead.
    pub fn complaint(&self, line: u32, saw: &str) -> Complaint {
        let is_query = matches!(self, Self::Expect { is_query: true, .. });
        let check = (!is_query).then(|| Check::Directive(self.to_string()));
        Complaint { text: format!("line {line}: `{self}`, but {saw}"), check }
    }

    /// Reads the words after [`Self::QUERY`]. Those for inputs and outputs name no stage, and give
    /// `None`, as do other properties.
    pub(crate) fn from_query(words: &[&str]) -> Option<Self> {
        let [interface, name, property, value] = *words else { return None };
        let is_named = |it: &Interface| it.opengl_name() == Some(interface);
        let interface = [Interface::Uniforms, Interface::Buffers].into_iter().find(is_named)?;
        let property = PROPERTIES.iter().find(|row| row.2 == Some(property))?.0;
        let properties = vec![(property, value.parse().ok()?)];
        Some(Self::Expect { interface, name: name.to_owned(), properties, is_query: true })
    }

    /// Reads a line of a script. Any other line, or any other comment, gives `None`.
    pub(crate) fn parse(line: &str) -> Result<Option<Self>, Mistake> {
        let comment = line.trim_start().strip_prefix('#').unwrap_or_default();
        let words: Vec<&str> = comment.split_whitespace().collect();
        let [Self::MARK, verb, rest @ ..] = &words[..] else { return Ok(None) };
        let mut rest = Words(rest);
        let directive = match *verb {
            "bind" => {
                let (interface, name) = variable(&mut rest)?;
                if !matches!(
                    interface,
                    Interface::Inputs(Stage::Vertex) | Interface::Outputs(Stage::Fragment)
                ) {
                    return Err(Mistake::UnbindableInterface);
                }
                Self::Bind { interface, name, location: rest.number("a location")? }
            }
            "expect" => {
                let (interface, name) = variable(&mut rest)?;
                let mut properties = Vec::new();
                while !rest.0.is_empty() {
                    properties.push(rest.next("a property such as location=1", property)?);
                }
                Self::Expect { interface, name, properties, is_query: false }
            }
            "absent" => {
                let (interface, name) = variable(&mut rest)?;
                Self::Absent { interface, name }
            }
            "breaks" => Self::Breaks(rest.next("a rule", |word| Some(word.to_owned()))?),
            "split" => Self::Split,
            "pass" => Self::Pass(rest.next("a pass", |word| Some(word.to_owned()))?),
            _ => return Err(Mistake::UnknownDirective(verb.to_string())),
        };
        match rest.0 {
            [] => Ok(Some(directive)),
            [word, ..] => Err(Mistake::unexpected("no more", word)),
        }
    }
}

fn variable(words: &mut Words) -> Result<(Interface, String), Mistake> {
    let interface = words.next("an interface such as vert.in", Interface::from_name)?;
    Ok((interface, words.next("a name", |word| Some(word.to_owned()))?))
}

fn property(word: &str) -> Option<(Property, u32)> {
    let (key, value) = word.split_once('=')?;
    Some((PROPERTIES.iter().find(|row| row.1 == key)?.0, value.parse().ok()?))
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Expect { interface, name, properties, is_query: true } = self
            && let [(property, value)] = properties[..]
            && let Some(query) = property.query(*interface, name, value)
        {
            return f.write_str(&query);
        }
        write!(f, "# {} ", Self::MARK)?;
        match self {
            Self::Bind { interface, name, location } => {
                write!(f, "bind {interface} {name} {location}")
            }
            Self::Expect { interface, name, properties, .. } => {
                write!(f, "expect {interface} {name}")?;
                properties.iter().try_for_each(|(property, value)| write!(f, " {property}={value}"))
            }
            Self::Absent { interface, name } => write!(f, "absent {interface} {name}"),
            Self::Breaks(rule) => write!(f, "breaks {rule}"),
            Self::Split => f.write_str("split"),
            Self::Pass(name) => write!(f, "pass {name}"),
        }
    }
}

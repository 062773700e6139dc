//! Spells supplied code in the version of the given shaders.

use shakedown_syntax::{Environment, Profile, Version};
use shakedown_test_files::Stage;
use shakedown_typed_tree::{
    Field, Interpolation, Modifiers, Precision, Qualifiers, Storage, Type, TypeId, Unit,
};

use super::draft::{Draft, function};
use super::ports::Port;
use super::side::Given;

/// Parts of the names of the extensions that the declaration of a varying may need.
const INTERFACE_EXTENSIONS: [&str; 11] = [
    "ARB_compatibility",
    "arrays_of_arrays",
    "bit_storage",
    "cull_distance",
    "enhanced_layouts",
    "explicit_arithmetic",
    "explicit_attrib",
    "gpu_shader",
    "io_blocks",
    "separate_shader",
    "420pack",
];

/// The language of a stage.
pub(super) struct Dialect {
    pub(super) version: Version,
    pub(super) is_vulkan: bool,
    /// Whether a float may have a lower precision than `highp` unless it says otherwise.
    has_low_default: bool,
    /// The directives that a supplied neighbour repeats.
    extensions: Vec<String>,
}

/// The text of a supplied shader.
pub(super) struct Supplied<'a> {
    dialect: &'a Dialect,
    stage: Stage,
    declarations: Vec<String>,
    pub(super) statements: Vec<String>,
}

impl Dialect {
    pub(super) fn of(main: &Given, objects: &[Given]) -> Self {
        let versions = objects.iter().map(|it| it.unit.version);
        let version = versions.max_by_key(|it| it.number).unwrap_or(main.unit.version);
        let mut extensions = Vec::new();
        for directive in objects.iter().flat_map(|it| &it.parsed.extensions) {
            // The extension for geometry shaders brings blocks with it.
            let line = directive.to_string().replace("geometry_shader", "shader_io_blocks");
            let is_needed = INTERFACE_EXTENSIONS.iter().any(|part| line.contains(part));
            if is_needed && !line.ends_with("disable") && !extensions.contains(&line) {
                extensions.push(line);
            }
        }
        let is_lowered = main.unit.lowest_defaults.float.is_some_and(|it| it < Precision::High);
        let is_vulkan = main.unit.environment == Environment::Vulkan;
        let has_low_default = version.is_es() || is_vulkan && is_lowered;
        Self { version, is_vulkan, has_low_default, extensions }
    }

    pub(super) fn is_desktop_opengl(&self) -> bool {
        !self.is_vulkan && !self.version.is_es()
    }

    /// Whether it has `in`, `out` and `flat`.
    pub(super) fn is_modern(&self) -> bool {
        self.version.at_least(130, 300)
    }

    /// How many colours one draw can show.
    pub(super) fn attachments(&self) -> usize {
        match self.version.profile {
            Profile::Es if self.version.number == 100 => 1,
            Profile::Es if !self.is_vulkan => 4,
            _ => 8,
        }
    }

    /// A type with the precision that loses nothing.
    pub(super) fn highp(&self, ty: &str) -> String {
        format!("{}{ty}", if self.has_low_default { "highp " } else { "" })
    }

    /// Only Vulkan needs locations, and only newer versions of OpenGL have them.
    fn location(&self, location: u32) -> String {
        if self.is_vulkan { format!("layout(location = {location}) ") } else { String::new() }
    }

    pub(super) fn attribute(&self, location: u32, ty: &str, name: &str) -> String {
        let storage = if self.is_modern() { "in" } else { "attribute" };
        format!("{}{storage} {} {name};\n", self.location(location), self.highp(ty))
    }

    fn storage(&self, storage: Storage) -> &'static str {
        match storage {
            _ if !self.is_modern() => "varying",
            Storage::In => "in",
            _ => "out",
        }
    }

    /// A varying that is flat if it should be and the version has that.
    pub(super) fn varying(&self, storage: Storage, at: u32, is_flat: bool, rest: &str) -> String {
        let flat = if is_flat && self.is_modern() { "flat " } else { "" };
        format!("{}{flat}{} {};\n", self.location(at), self.storage(storage), self.highp(rest))
    }

    /// The declarations of this many colours, and the name of each.
    pub(super) fn colors(&self, count: usize) -> (String, Vec<String>) {
        let (ty, name) = (self.highp("vec4"), "shakedown_color");
        let each = |spell: &dyn Fn(usize) -> String| (0..count).map(spell).collect::<Vec<_>>();
        match count {
            0 => (String::new(), Vec::new()),
            1 if !self.is_modern() => (String::new(), vec!["gl_FragColor".into()]),
            _ if !self.is_modern() => (String::new(), each(&|at| format!("gl_FragData[{at}]"))),
            _ if self.is_vulkan || self.version.at_least(330, 300) => (
                each(&|at| format!("layout(location = {at}) out {ty} {name}{at};\n")).concat(),
                each(&|at| format!("{name}{at}")),
            ),
            // A lone output starts at location 0.
            1 => (format!("out {ty} {name};\n"), vec![name.into()]),
            _ => (format!("out {ty} {name}[{count}];\n"), each(&|at| format!("{name}[{at}]"))),
        }
    }
}

impl<'a> Supplied<'a> {
    pub(super) fn new(dialect: &'a Dialect, stage: Stage) -> Self {
        Self { dialect, stage, declarations: Vec::new(), statements: Vec::new() }
    }

    /// Adds a declaration, unless it has it already.
    pub(super) fn declare(&mut self, text: String) {
        if !self.declarations.contains(&text) {
            self.declarations.push(text);
        }
    }

    /// Declares the other end of a varying.
    pub(super) fn mirror(&mut self, port: &Port) {
        let Port { unit, variable, ty, .. } = *port;
        let storage = if self.stage == Stage::Vertex { Storage::Out } else { Storage::In };
        let qualifiers = variable.qualifiers;
        let start = self.qualifiers(qualifiers) + self.dialect.storage(storage);
        let name = variable.name.filter(|_| variable.builtin.is_none());
        let name = name.map_or("", |name| unit.name(name));
        let rest = self.declarator(unit, ty, qualifiers, name);
        self.declare(format!("{start} {};\n", rest.trim_end()));
    }

    /// Those that come before the storage.
    pub(super) fn qualifiers(&self, qualifiers: Qualifiers) -> String {
        let Dialect { version, is_vulkan, .. } = *self.dialect;
        let Qualifiers { layout, modifiers, interpolation, .. } = qualifiers;
        let mut text = match (layout.location, layout.component) {
            (Some(at), Some(part)) => format!("layout(location = {at}, component = {part}) "),
            (Some(at), None) => format!("layout(location = {at}) "),
            (None, Some(part)) => format!("layout(component = {part}) "),
            (None, None) => String::new(),
        };
        let mut add = |is_there: bool, word: &str| text.extend(is_there.then_some(word));
        // Each is repeated only where both ends have to agree on it.
        let agrees = !is_vulkan && !version.at_least(420, 300);
        add(agrees && modifiers.contains(Modifiers::INVARIANT), "invariant ");
        add(interpolation == Some(Interpolation::Smooth), "smooth ");
        add(interpolation == Some(Interpolation::Flat), "flat ");
        add(interpolation == Some(Interpolation::NoPerspective), "noperspective ");
        add(!is_vulkan && modifiers.contains(Modifiers::CENTROID), "centroid ");
        add(!is_vulkan && modifiers.contains(Modifiers::SAMPLE), "sample ");
        text
    }

    /// A precision, a type and a name. It declares the structs that the type names.
    fn declarator(&mut self, unit: &Unit, mut ty: TypeId, of: Qualifiers, name: &str) -> String {
        let mut sizes = String::new();
        while let Type::Array { element, length } = unit[ty] {
            sizes += &format!("[{}]", length.unwrap_or(1));
            ty = element;
        }
        let precision = of.precision.filter(|&it| it < Precision::High);
        let precision = precision.map(|it| format!("{} ", it.name())).unwrap_or_default();
        let Type::Struct(id) = unit[ty] else {
            return format!("{precision}{} {name}{sizes}", unit.type_name(ty));
        };
        let member = |&Field { name, ty, qualifiers, .. }: &Field| {
            let rest = self.declarator(unit, ty, qualifiers, unit.name(name));
            format!("{}{rest}; ", self.qualifiers(qualifiers))
        };
        let members: String = unit[id].fields.iter().map(member).collect();
        let ty = match unit[id].name.map(|it| unit.name(it)) {
            Some(block) if unit[id].is_block => format!("{block} {{ {members}}}"),
            Some(own) => {
                self.declare(format!("struct {own} {{ {members}}};\n"));
                own.to_owned()
            }
            None => format!("struct {{ {members}}}"),
        };
        format!("{ty} {name}{sizes}")
    }

    pub(super) fn finish(self) -> Draft<'static> {
        let Dialect { mut version, is_vulkan, ref extensions, .. } = *self.dialect;
        if is_vulkan && !version.is_es() {
            version.number = version.number.max(450);
        }
        let mut lines = [&[version.directive()], &extensions[..]].concat();
        if version.is_es() && self.stage == Stage::Fragment {
            lines.extend(["precision highp float;".into(), "precision highp int;".into()]);
        }
        let (start, declarations) = (lines.join("\n"), self.declarations.concat());
        let main = function("main", &self.statements);
        Draft::supplied(self.stage, format!("{start}\n{declarations}{main}"))
    }
}

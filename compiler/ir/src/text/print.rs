//! Writes the text form: the shader's header, structs, globals and function signatures.
//!
//! Nothing written depends on a handle's number or owner. Broken IR is written as far as it can
//! be, with `?` for a bad handle.

mod body;
mod graph;
mod terms;

use std::fmt::{self, Write};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::names::{LOCAL_SIZES, escaped, numbered};
use crate::{
    Aggregate, AggregateId, BlockId, ConstantId, Decorations, Environment, Function, FunctionId,
    Global, GlobalId, InterfaceBlock, Shader, Site, SpecId, Type, ValidationError, VulkanVersion,
};

impl fmt::Display for Shader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&print(self, None))
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The text of `shader`, with `error` under its line, or else at the end.
pub(crate) fn print(shader: &Shader, error: Option<&ValidationError>) -> String {
    Printer::new(shader, error).shader().expect("writing to a string cannot fail")
}

/// The spelling of one of the shader's types.
pub fn print_type(shader: &Shader, ty: Type) -> String {
    let mut inner = ty;
    while let Some(&Aggregate::Array { element, .. }) = shader.types.aggregate(inner) {
        inner = element;
    }
    let mut printer = match inner {
        Type::Aggregate(_) => Printer::knowing_types(shader),
        _ => Printer::new(shader, None),
    };
    printer.ty(ty).expect("writing to a string cannot fail");
    printer.out
}

/// The lines that define all that a type can name, even what nothing uses, and the spelling of
/// each global.
pub(super) fn type_definitions(shader: &Shader) -> (String, FxHashMap<GlobalId, String>) {
    let printer = Printer::knowing_types(shader);
    (printer.definitions, printer.globals.given)
}

/// The Graphviz graph of the function that holds `error`, whose structure calls for `edges`.
pub(crate) fn draw(
    shader: &Shader,
    function: &Function,
    edges: &[(BlockId, BlockId)],
    error: &ValidationError,
) -> String {
    // Printing the shader first settles the spellings of its names.
    let mut printer = Printer::new(shader, None);
    let graph = printer.shader().and_then(|_| {
        printer.error = Some(error);
        printer.graph(function, edges, error)
    });
    graph.expect("writing to a string cannot fail")
}

/// Gives each item of a namespace a distinct spelling: the second `x` is `x.1`.
struct Spellings<'a, K> {
    sigil: char,
    counts: FxHashMap<&'a str, u32>,
    given: FxHashMap<K, String>,
}

impl<'a, K: Hash + Eq> Spellings<'a, K> {
    fn new(sigil: char) -> Self {
        Self { sigil, counts: FxHashMap::default(), given: FxHashMap::default() }
    }

    fn add(&mut self, key: K, name: &'a str) {
        let count = self.counts.entry(name).or_default();
        let spelling = match *count {
            0 => format!("{}{}", self.sigil, escaped(name)),
            count => format!("{}{}.{count}", self.sigil, escaped(name)),
        };
        *count += 1;
        self.given.insert(key, spelling);
    }

    fn get(&self, key: K) -> &str {
        self.given.get(&key).map_or("?", String::as_str)
    }
}

struct Printer<'a> {
    shader: &'a Shader,
    /// The error, until it has been shown.
    error: Option<&'a ValidationError>,
    out: String,
    /// The structs, long constants and specialisation constants met so far, in the order in which the text first needs them.
    definitions: String,
    long_constants: FxHashMap<ConstantId, usize>,
    specs: FxHashMap<SpecId, usize>,
    structs: Spellings<'a, AggregateId>,
    globals: Spellings<'a, GlobalId>,
    functions: Spellings<'a, FunctionId>,
}

impl<'a> Printer<'a> {
    fn new(shader: &'a Shader, error: Option<&'a ValidationError>) -> Self {
        Self {
            shader,
            error,
            out: String::new(),
            definitions: String::new(),
            long_constants: FxHashMap::default(),
            specs: FxHashMap::default(),
            structs: Spellings::new('#'),
            globals: Spellings::new('@'),
            functions: Spellings::new('@'),
        }
    }

    /// A printer that spells types as the shader's text does.
    fn knowing_types(shader: &'a Shader) -> Self {
        let mut printer = Self::new(shader, None);
        let mut aggregates = shader.types.aggregates().handles();
        let met =
            printer.shader().and_then(|_| aggregates.try_for_each(|it| printer.aggregate(it)));
        met.expect("writing to a string cannot fail");
        printer.out.clear();
        printer
    }

    fn shader(&mut self) -> Result<String, fmt::Error> {
        let Shader {
            stage,
            version,
            environment,
            vulkan,
            files,
            layout,
            types: _,
            constants: _,
            globals,
            functions,
            entry_point: _,
        } = self.shader;
        for (id, function) in functions.iter() {
            self.functions.add(id, &function.name);
        }
        // A type may refer to a later global.
        for (id, global) in globals.iter() {
            self.globals.add(id, &global.name);
        }
        for name in files {
            writeln!(self.definitions, "file .{}", escaped(name))?;
        }
        for (_, leaf) in self.shader.spec_leaves() {
            self.spec(leaf)?;
        }
        self.out.clear();
        for (word, size) in LOCAL_SIZES.into_iter().zip(layout.local_size_ids) {
            if let Some(size) = size {
                write!(self.out, "{word} ")?;
                self.spec(size)?;
                self.out.push('\n');
            }
        }
        for (id, global) in globals.iter() {
            self.global(id, global)?;
        }
        for (id, function) in functions.iter() {
            self.function(id, function)?;
        }
        if let Some(error) = self.error {
            writeln!(self.out, "\n// error: {error}")?;
        }

        let mut text = format!("shader {} {}", stage.name(), version.number);
        if version.es {
            text.push_str(" es");
        }
        if *environment == Environment::Vulkan {
            let is_first = *vulkan == VulkanVersion::default();
            write!(text, " {}", if is_first { "vulkan" } else { vulkan.name() })?;
        }
        super::stage_layout::write(&mut text, layout)?;
        Ok(text + "\n" + &self.definitions + &self.out)
    }

    /// Ends a line, and shows the error if this is its site.
    fn end_line(&mut self, site: Site, far_end: &str) -> fmt::Result {
        self.out.push('\n');
        match self.error.take_if(|error| error.site == site) {
            Some(error) => {
                writeln!(self.out, "// ^^^ error: {}{far_end} [{}]", error.violation, error.kind())
            }
            None => Ok(()),
        }
    }

    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            self.out.push_str(if index == 0 { "" } else { ", " });
            write(self, item)
        })
    }

    fn global(&mut self, id: GlobalId, global: &'a Global) -> fmt::Result {
        let Global { name: _, ty, storage, initializer, decorations, block } = global;
        write!(self.out, "global {} {}: ", storage.name(), self.globals.get(id))?;
        self.ty(*ty)?;
        if *decorations != Decorations::default() {
            self.out.push(' ');
            self.decorations(*decorations)?;
        }
        if let Some(InterfaceBlock { name, packing, members }) = block {
            write!(self.out, " block .{} {} {{ ", escaped(name), packing.name())?;
            self.separated(members.iter().copied(), Self::decorations)?;
            self.out.push_str(" }");
        }
        if let Some(initializer) = initializer {
            self.out.push_str(" = ");
            self.constant(*initializer)?;
        }
        self.end_line(Site::Global(id), "")
    }

    fn decorations(&mut self, mut decorations: Decorations) -> fmt::Result {
        let numbers = numbered(&mut decorations).into_iter();
        let mut words: Vec<String> =
            numbers.filter_map(|(name, value)| Some(format!("{name} {}", (*value)?))).collect();
        words.extend(decorations.format.map(|format| format.name().to_owned()));
        words.extend(decorations.precision.map(|precision| precision.name().to_owned()));
        let qualifiers = decorations.qualifiers.iter_names().map(|(name, _)| name);
        let usage = decorations.usage.iter_names().map(|(name, _)| name);
        words.extend(qualifiers.chain(usage).map(str::to_ascii_lowercase));
        write!(self.out, "({})", words.join(", "))
    }

    fn function(&mut self, id: FunctionId, function: &'a Function) -> fmt::Result {
        write!(self.out, "\nfn {}(", self.functions.get(id))?;
        self.separated(function.parameters.iter().copied(), Self::ty)?;
        self.out.push(')');
        if function.result != Type::Void {
            self.out.push_str(": ");
            self.ty(function.result)?;
        }
        if !function.passing.is_empty() {
            let names: Vec<_> = function.passing.iter().map(|passing| passing.name()).collect();
            write!(self.out, " passing({})", names.join(", "))?;
        }
        if let Some(builtin) = function.builtin {
            write!(self.out, " builtin .{}", escaped(builtin.name()))?;
        }
        if self.shader.entry_point == Some(id) {
            self.out.push_str(" entry");
        }
        if !function.defined {
            return self.end_line(Site::Function(id), "");
        }
        self.out.push_str(" {");
        self.end_line(Site::Function(id), "")?;
        if crate::validate::is_walkable(function) {
            self.body(function)?;
        } else {
            self.out.push_str("  // The structure is too broken to show.\n");
        }
        self.out.write_str("}\n")
    }
}

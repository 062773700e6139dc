//! The vertex stage, given or supplied, and the attributes that feed it.

use shakedown_test_files::Stage;
use shakedown_typed_tree::{Basic, BuiltinVariable, Modifiers, Scalar, Storage};

use super::OWN_PREFIX;
use super::draft::Draft;
use super::layout::Layout;
use super::ports::{Leaf, Port};
use super::side::Side;
use super::spelling::{Dialect, Supplied};

/// The locations of attributes that every device has.
const MAX_ATTRIBUTES: u32 = 16;
/// The attribute that holds the position which the layout gives a vertex.
const PLACE: &str = "shakedown_place";
const VEC4: Basic = Basic::vector(Scalar::FLOAT, 4);

/// An attribute.
#[derive(Clone)]
pub(super) struct Feed {
    pub(super) name: String,
    /// The type of its data.
    pub(super) ty: Basic,
    /// That of its first column, and how far apart its columns are.
    pub(super) location: Option<(u32, u32)>,
    pub(super) component: u32,
    /// The input for which its numbers are invented. None if it holds the place.
    pub(super) source: Option<Leaf>,
}

/// The stages before the fragment shader.
#[derive(Clone)]
pub(super) struct Front<'a> {
    dialect: &'a Dialect,
    pub(super) drafts: Vec<Draft<'a>>,
    pub(super) feeds: Vec<Feed>,
    /// How many the script has to enable.
    pub(super) clip_planes: u32,
}

/// The type of 32 bits that is of the same kind.
fn word(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Bool | Scalar::Int(_) => Scalar::INT,
        Scalar::Uint(_) => Scalar::UINT,
        Scalar::Float(_) => Scalar::FLOAT,
    }
}

/// The name of what takes the place of a builtin variable.
pub(super) fn stand_in(builtin: &str) -> String {
    builtin.replacen("gl_", OWN_PREFIX, 1)
}

impl<'a> Front<'a> {
    fn new(dialect: &'a Dialect, drafts: Vec<Draft<'a>>) -> Self {
        Self { dialect, drafts, feeds: Vec::new(), clip_planes: 0 }
    }

    /// A given vertex stage.
    pub(super) fn given(vertex: &'a Side) -> Self {
        let mut front = Self::new(&vertex.dialect, vertex.drafts());
        let leaves = vertex.inputs.iter().flat_map(|it| &it.leaves);
        // Vulkan wants data for every attribute, and piglit for none that is inactive.
        for leaf in leaves.filter(|it| it.named != 0 || vertex.dialect.is_vulkan) {
            match leaf.builtin() {
                None => front.add_given(leaf.clone()),
                Some(_) if leaf.ty.scalar.is_floating() => front.replace_builtin(leaf),
                Some(_) => {}
            }
        }
        front
    }

    fn add_given(&mut self, leaf: Leaf) {
        let scalar = leaf.ty.scalar;
        self.feeds.push(Feed {
            name: leaf.path.clone(),
            ty: leaf.ty.with_scalar(if scalar.is_small() { word(scalar) } else { scalar }),
            location: leaf.location.map(|first| (first, leaf.column_locations())),
            component: leaf.component * 4 / scalar.bytes().max(4),
            source: Some(leaf),
        });
    }

    /// No script can give data to a builtin attribute, so a declared one takes its place.
    fn replace_builtin(&mut self, leaf: &Leaf) {
        let path = stand_in(&leaf.path);
        for (index, draft) in self.drafts.iter_mut().enumerate() {
            let transform = format!("shakedown_transform{index}");
            let transforms = leaf.builtin() == Some(BuiltinVariable::Vertex)
                && draft.rename("ftransform", &transform);
            if draft.rename(&leaf.path, &path) || transforms {
                draft.declare(&self.dialect.attribute(0, &leaf.ty.to_string(), &path));
            }
            if transforms {
                let product = format!("gl_ModelViewProjectionMatrix * {path}");
                draft.declare(&format!("vec4 {transform}() {{ return {product}; }}\n"));
            }
        }
        self.add_given(Leaf { path, ..leaf.clone() });
    }

    /// Gives a given vertex stage the attribute that holds a place. Returns its name.
    pub(super) fn add_place(&mut self) -> String {
        let declaration = self.add_own(PLACE.into(), VEC4, None);
        let main = self.drafts.iter_mut().filter(|it| it.has_main());
        main.for_each(|draft| draft.append(&declaration));
        PLACE.into()
    }

    pub(super) fn wrap_main(&mut self, statements: &[String]) {
        self.drafts.iter_mut().filter(|it| it.has_main()).for_each(|it| it.wrap_main(statements));
    }

    /// Adds an attribute at the first free location. Returns its declaration.
    fn add_own(&mut self, name: String, ty: Basic, source: Option<Leaf>) -> String {
        let is_taken = |at: &u32| {
            let mut spans = self.feeds.iter().filter_map(|it| Some((it.location?, it.ty.columns)));
            spans.any(|((first, step), columns)| {
                (first..first + step * u32::from(columns)).contains(at)
            })
        };
        let free = (0..).find(|at| !is_taken(at)).unwrap_or_default();
        let declaration = self.dialect.attribute(free, &ty.to_string(), &name);
        let location = self.dialect.is_vulkan.then_some((free, 1));
        self.feeds.push(Feed { name, ty, location, component: 0, source });
        declaration
    }

    /// A supplied vertex shader that gives each input of a geometry shader a value.
    pub(super) fn before_geometry(geometry: &'a Side) -> Self {
        let mut front = Self::new(&geometry.dialect, Vec::new());
        let mut shader = Supplied::new(&geometry.dialect, Stage::Vertex);
        for port in &geometry.inputs {
            match port.variable.builtin {
                None => front.feed_declared(port, &mut shader),
                Some(BuiltinVariable::In) => {
                    // Stages that redeclare the block have to do it alike.
                    if port.modifiers.contains(Modifiers::REDECLARED) {
                        shader.mirror(port);
                    }
                    port.used().for_each(|it| front.feed(it, &it.path, &mut shader));
                }
                Some(_) => {}
            }
        }
        front.drafts.push(shader.finish());
        front
    }

    /// The same for a fragment shader, whose `drafts` may need an edit for it.
    pub(super) fn before_fragments(
        fragment: &'a Side,
        drafts: &mut [Draft],
        layout: Layout,
    ) -> Self {
        let dialect = &fragment.dialect;
        let mut front =
            Self { clip_planes: fragment.clip_planes(), ..Self::new(dialect, Vec::new()) };
        let mut shader = Supplied::new(dialect, Stage::Vertex);
        shader.declare(front.add_own(PLACE.into(), VEC4, None));
        shader.statements.push(format!("gl_Position = {PLACE};"));
        shader.statements.extend(layout.point_size().map(|it| format!("gl_PointSize = {it:?};")));
        for port in &fragment.inputs {
            match port.variable.builtin {
                None => front.feed_declared(port, &mut shader),
                Some(BuiltinVariable::PointCoord) if fragment.lacks_point_coordinates() => {
                    let leaf = &port.leaves[0];
                    let name = stand_in(&leaf.path);
                    let end = |storage| dialect.varying(storage, 0, false, &format!("vec2 {name}"));
                    for draft in drafts.iter_mut() {
                        draft.rename(&leaf.path, &name).then(|| draft.declare(&end(Storage::In)));
                    }
                    shader.declare(end(Storage::Out));
                    front.feed(leaf, &name, &mut shader);
                }
                Some(builtin) => front.feed_builtin(builtin, port, &mut shader),
            }
        }
        front.drafts.push(shader.finish());
        front
    }

    fn feed_declared(&mut self, port: &Port, shader: &mut Supplied) {
        if port.is_used() || self.dialect.is_vulkan {
            shader.mirror(port);
        }
        port.used().for_each(|leaf| self.feed(leaf, &leaf.path, shader));
    }

    /// Writes the output behind a builtin input of a fragment shader, if there is one.
    fn feed_builtin(&mut self, builtin: BuiltinVariable, port: &Port, shader: &mut Supplied) {
        use BuiltinVariable::*;
        let qualifiers = port.variable.qualifiers;
        if qualifiers.modifiers.contains(Modifiers::INVARIANT) {
            // GLSL ES 1.00 links such an input only to an invariant source.
            let source = if builtin == PointCoord { PointSize } else { Position };
            shader.declare(format!("invariant {};\n", source.name()));
        }
        match builtin {
            Color | SecondaryColor if port.is_used() => {
                let output = builtin.name().replacen("gl_", "gl_Front", 1);
                if qualifiers.interpolation.is_some() {
                    shader
                        .declare(format!("{}out vec4 {output};\n", shader.qualifiers(qualifiers)));
                }
                self.feed(&port.leaves[0], &output, shader);
            }
            // One that is not written could clip anything.
            ClipDistance | CullDistance if port.is_used() => {
                port.leaves.iter().for_each(|leaf| self.feed(leaf, &leaf.path, shader));
            }
            TexCoord | FogFragCoord => port.used().for_each(|it| self.feed(it, &it.path, shader)),
            _ => {}
        }
    }

    /// Writes `output` with what is invented for `leaf`.
    fn feed(&mut self, leaf: &Leaf, output: &str, shader: &mut Supplied) {
        let ty = leaf.ty.with_scalar(word(leaf.ty.scalar));
        let taken: u32 = self.feeds.iter().map(|it| u32::from(it.ty.columns)).sum();
        let value = if taken + u32::from(ty.columns) <= MAX_ATTRIBUTES {
            let name = format!("shakedown_in{}", self.feeds.len());
            shader.declare(self.add_own(name.clone(), ty, Some(leaf.clone())));
            name
        } else {
            self.derived(ty, shader.statements.len())
        };
        let value = if ty == leaf.ty { value } else { format!("{}({value})", leaf.ty) };
        shader.statements.push(format!("{output} = {value};"));
    }

    /// Once the attributes run out, small positive numbers that follow from the first.
    fn derived(&self, ty: Basic, salt: usize) -> String {
        let Feed { name, ty: first, .. } = &self.feeds[0];
        let seed = format!("float({name}{})", if first.is_scalar() { "" } else { "[0]" });
        let scale = if ty.scalar.is_floating() { 0.25 } else { 2.0 };
        let number = |at: usize| {
            let offset = ((salt * 5 + at * 3) % 16 + 1) as f64 / 8.0;
            format!("abs({seed}) * {scale:?} + {:?}", offset * scale)
        };
        format!("{ty}({})", (0..ty.components()).map(number).collect::<Vec<_>>().join(", "))
    }
}

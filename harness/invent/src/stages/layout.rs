//! Where the vertices of a draw go, and which pixels then show something.

use shakedown_test_files::Topology;
use shakedown_typed_tree::{BuiltinVariable, Primitive};

use super::side::Side;
use crate::inputs::Inputs;

/// The legs of a triangle, in pixels. It covers one centre, and passes well clear of the others.
const LEG: f32 = 1.75;
/// The width of a point whose `gl_PointCoord` is read.
const SPRITE: u32 = 4;
/// A geometry shader gets as many primitives as fit into about this many pixels.
const EMITTED_PIXELS: u32 = 64;

/// `counts_vertices` says that the vertex shader reads the number of its vertex, so that few
/// vertices are the safest.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// A point in a column of its own for each vertex, and a row for each instance.
    Vertices { counts_vertices: bool, is_instanced: bool },
    /// A column for each vertex that a geometry shader may emit, and a row for each invocation.
    Emitted { primitive: Primitive, vertices: u32, invocations: u32, counts_vertices: bool },
    /// Triangles that cover one pixel each, in quads of their own.
    Triangles { counts_vertices: bool, takes_derivatives: bool },
    /// Large points.
    Sprites { counts_vertices: bool },
    /// Wherever the shaders put their primitives.
    AsGiven { primitive: Primitive, counts_vertices: bool },
}

/// The draws of one input.
pub(super) struct Arrangement {
    pub(super) topology: Topology,
    pub(super) count: u32,
    pub(super) instances: u32,
    /// How many vertices each draw takes.
    pub(super) batch: u32,
    /// For each vertex, if the layout places them.
    pub(super) places: Vec<[f32; 4]>,
    pub(super) pixels: Vec<[u32; 2]>,
}

/// How the values of a varying lie over a triangle.
#[derive(Clone, Copy)]
pub(super) struct Slope {
    /// How far the other vertices go from the value of the first towards their own.
    pub(super) share: f64,
    /// Whether round values are avoided. Interpolation blurs them, and they tend to be the edges
    /// of texels and the thresholds of branches.
    pub(super) is_nudged: bool,
}

fn choose<T: Copy>(inputs: &mut Inputs, name: &str, options: &[T]) -> T {
    options[inputs.choice(name, options.len() as u32) as usize % options.len()]
}

fn grid([width, height]: [u32; 2]) -> Vec<[u32; 2]> {
    (0..height).flat_map(|y| (0..width).map(move |x| [x, y])).collect()
}

fn topology(primitive: Primitive) -> Topology {
    match primitive {
        Primitive::Points => Topology::Points,
        Primitive::Lines => Topology::Lines,
        Primitive::LinesAdjacency => Topology::LinesAdjacency,
        Primitive::TrianglesAdjacency => Topology::TrianglesAdjacency,
        _ => Topology::Triangles,
    }
}

impl Layout {
    /// The one that gives a fragment shader its fragments.
    pub(super) fn for_fragments(fragment: &Side, counts_vertices: bool) -> Self {
        if fragment.reads(BuiltinVariable::PointCoord) && !fragment.lacks_point_coordinates() {
            return Self::Sprites { counts_vertices };
        }
        let is_one = |name: &str| name.starts_with("dFd") || name.starts_with("fwidth");
        Self::Triangles {
            counts_vertices,
            takes_derivatives: fragment.calls(|it| is_one(it.name())),
        }
    }

    /// Each side is a power of two, so that every place is exact.
    pub(super) fn size(self) -> [u32; 2] {
        match self {
            Self::Vertices { is_instanced: false, .. } => [8, 1],
            Self::Vertices { .. } | Self::Triangles { .. } => [8, 4],
            Self::Emitted { vertices, invocations, .. } => {
                let primitives = (EMITTED_PIXELS / (vertices * invocations).max(1)).clamp(1, 4);
                [vertices, primitives * invocations].map(u32::next_power_of_two)
            }
            Self::Sprites { .. } | Self::AsGiven { .. } => [8, 8],
        }
    }

    /// Whether the primitives may lie anywhere, so that a pixel may be missed or on an edge.
    pub(super) fn has_edges(self) -> bool {
        matches!(self, Self::AsGiven { .. })
    }

    /// The size of the points that a fragment shader gets, if it gets points.
    pub(super) fn point_size(self) -> Option<f32> {
        matches!(self, Self::Sprites { .. }).then_some(SPRITE as f32)
    }

    /// None if each vertex has values of its own.
    pub(super) fn slope(self, inputs: &mut Inputs) -> Option<Slope> {
        let Self::Triangles { takes_derivatives, .. } = self else { return None };
        // A steep slope widens every value, and a gentle one every derivative.
        let options: &[_] = match takes_derivatives {
            true => &[(0.125, true), (0.5, false)],
            false => &[(1.0 / 64.0, true), (0.5, false), (0.0, false)],
        };
        let (share, is_nudged) = choose(inputs, "slope", options);
        Some(Slope { share, is_nudged })
    }

    /// `uses_memory` says that one draw could see what another has stored.
    pub(super) fn arrange(self, uses_memory: bool, inputs: &mut Inputs) -> Arrangement {
        // A derivative, a look-up and the index of a descriptor may have to be uniform over a draw.
        let is_apart = matches!(self, Self::Triangles { .. } | Self::Sprites { .. })
            && !uses_memory
            && choose(inputs, "gl_PrimitiveID", &[true, true, false]);
        let mut all = self.place(if is_apart { 2 } else { 1 }, inputs);
        if is_apart {
            all.batch = if all.topology == Topology::Points { 1 } else { 3 };
        }
        all
    }

    /// One draw of at least this many primitives, unless the shader counts its vertices.
    fn place(self, fewest: u32, inputs: &mut Inputs) -> Arrangement {
        let size = self.size();
        let clip = |at: [f32; 2], depth: f32, w: f32| {
            let [x, y] = [0, 1].map(|axis| at[axis] / size[axis] as f32 * 2.0 - 1.0);
            [x * w, y * w, depth * w, w]
        };
        // One alone has no rival in a race, and no index that must be uniform can differ.
        let mut primitives = |most: u32, is_few: bool| {
            let options =
                if is_few { [1, most.min(2), most] } else { [most, most.div_ceil(2), fewest] };
            choose(inputs, "primitives", &options)
        };
        let of = |primitive: Primitive, count: u32, pixels| Arrangement {
            topology: topology(primitive),
            count: count * primitive.input_vertices().unwrap_or(1),
            batch: count * primitive.input_vertices().unwrap_or(1),
            instances: 1,
            places: Vec::new(),
            pixels,
        };
        match self {
            Self::Vertices { counts_vertices, is_instanced } => {
                let counts: &[_] = if counts_vertices { &[3, 6, 4, 8, 1] } else { &[8, 4, 1] };
                let count = choose(inputs, "vertices", counts);
                let instances =
                    if is_instanced { choose(inputs, "instances", &[2, 4, 1]) } else { 1 };
                let places = (0..count).map(|x| clip([x as f32 + 0.5, 0.5], 0.5, 1.0)).collect();
                Arrangement {
                    places,
                    instances,
                    ..of(Primitive::Points, count, grid([count, instances]))
                }
            }
            Self::Emitted { primitive, vertices, invocations, counts_vertices } => {
                let count = primitives(size[1] / invocations.max(1), counts_vertices);
                of(primitive, count, grid([vertices, count * invocations]))
            }
            Self::AsGiven { primitive, counts_vertices } => {
                of(primitive, primitives(2, counts_vertices), grid(size))
            }
            Self::Triangles { counts_vertices, .. } => {
                let count = primitives(8, counts_vertices);
                let (pixels, corners): (_, Vec<_>) = (0..count).map(triangle).unzip();
                let order = choose(inputs, "gl_FrontFacing", &[[0, 1, 2], [0, 2, 1]]);
                let corners = corners.into_iter().flat_map(|all| order.map(|at| all[at]));
                let places = corners.map(|(at, depth, w)| clip(at, depth, w)).collect();
                Arrangement { places, ..of(Primitive::Triangles, count, pixels) }
            }
            Self::Sprites { counts_vertices } => {
                let count = primitives(4, counts_vertices);
                let corners = (0..count).map(|index| [index % 2, index / 2].map(|it| it * SPRITE));
                let centres = corners.clone().map(|at| at.map(|it| (it + SPRITE / 2) as f32));
                // A corner, an edge and the middle.
                let seen = |[x, y]: [u32; 2]| [[x, y], [x + 3, y + 1], [x + 1, y + 2]];
                let places = centres.map(|at| clip(at, 0.5, 1.0)).collect();
                Arrangement {
                    places,
                    ..of(Primitive::Points, count, corners.flat_map(seen).collect())
                }
            }
        }
    }
}

/// The window position, the depth and the `w` of a vertex.
type Corner = ([f32; 2], f32, f32);

/// The pixel of a triangle, and its vertices.
///
/// They take turns in the four corners of a quad, so that half of them face the back.
fn triangle(index: u32) -> ([u32; 2], [Corner; 3]) {
    let side = [index % 2, index / 2 % 2];
    let quad = [side[0] + index / 4 * 2, side[1]];
    let [x, y] = [0, 1].map(|axis| (2 * (quad[axis] + side[axis])) as f32);
    let [across, up] = side.map(|it| if it == 0 { LEG } else { -LEG });
    let depth = (index * 3 % 8 * 2 + 1) as f32 / 16.0;
    // The last few have a perspective.
    let w = if index >= 6 { 2.0 } else { 1.0 };
    let corners = [([x, y], depth, 1.0), ([x + across, y], depth, w), ([x, y + up], depth, 1.0)];
    ([0, 1].map(|axis| 2 * quad[axis] + side[axis]), corners)
}

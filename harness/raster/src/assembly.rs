//! Which vertices form each primitive.

use shakedown_test_files::Topology;

/// The vertices of one primitive, in the order of `gl_in`. Of those that are drawn, the last
/// is the provoking vertex, or on Vulkan the first.
pub(crate) struct Indices {
    indices: [usize; 6],
    count: usize,
    /// `gl_PrimitiveID`, which the triangles of one polygon share.
    pub(crate) id: u32,
}

impl Indices {
    pub(crate) fn all(&self) -> &[usize] {
        &self.indices[..self.count]
    }

    /// The one, two or three vertices that are not there for adjacency.
    pub(crate) fn drawn(&self) -> Vec<usize> {
        match *self.all() {
            [_, first, second, _] => vec![first, second],
            [first, _, second, _, third, _] => vec![first, second, third],
            ref all => all.to_vec(),
        }
    }
}

/// Whether an implementation chooses how to cut its primitives into triangles.
pub(crate) fn is_polygonal(topology: Topology) -> bool {
    matches!(topology, Topology::Quads | Topology::QuadStrip | Topology::Polygon)
}

/// The number of vertices in a primitive, or in each triangle of a polygon.
pub(crate) fn vertex_count(topology: Topology) -> usize {
    match topology {
        Topology::Points => 1,
        Topology::Lines | Topology::LineLoop | Topology::LineStrip => 2,
        Topology::LinesAdjacency | Topology::LineStripAdjacency => 4,
        Topology::TrianglesAdjacency | Topology::TriangleStripAdjacency => 6,
        _ => 3,
    }
}

/// The primitives of `vertices` vertices. Those left over are dropped.
pub(crate) fn assemble(
    topology: Topology,
    vertices: usize,
    is_vulkan: bool,
) -> impl Iterator<Item = Indices> {
    use Topology::*;

    let count = vertex_count(topology);
    let total = match topology {
        Points | Lines | Triangles | LinesAdjacency | TrianglesAdjacency => vertices / count,
        LineLoop if vertices > 1 => vertices,
        LineLoop | LineStrip | TriangleStrip | TriangleFan | Polygon | LineStripAdjacency => {
            vertices.saturating_sub(count - 1)
        }
        Quads => vertices / 4 * 2,
        QuadStrip => (vertices / 2).saturating_sub(1) * 2,
        TriangleStripAdjacency => vertices.saturating_sub(4) / 2,
    };
    (0..total).map(move |index| {
        let is_odd = index % 2 == 1;
        let from = |first: usize| std::array::from_fn(|step| first + step);
        let three =
            |first: usize, steps: [usize; 3]| std::array::from_fn(|at| first + steps[at % 3]);
        let mut indices: [usize; 6] = match topology {
            Points | Lines | Triangles | LinesAdjacency | TrianglesAdjacency => from(index * count),
            LineLoop => three(0, [index, (index + 1) % vertices, 0]),
            TriangleStrip if is_odd => three(index, [1, 0, 2]),
            LineStrip | LineStripAdjacency | TriangleStrip => from(index),
            TriangleFan => three(0, [0, index + 1, index + 2]),
            Polygon => three(0, [index + 1, index + 2, 0]),
            Quads => three(index / 2 * 4, if is_odd { [1, 2, 3] } else { [0, 1, 3] }),
            QuadStrip => three(index / 2 * 2, if is_odd { [2, 0, 3] } else { [0, 1, 3] }),
            TriangleStripAdjacency => {
                let first = 2 * index;
                let before = if index == 0 { 1 } else { first - 2 };
                let after = first + if index + 1 == total { 5 } else { 6 };
                match is_odd {
                    false => [first, before, first + 2, after, first + 4, first + 3],
                    true => [first + 2, before, first, first + 3, first + 4, after],
                }
            }
        };
        // The same triangles, turned so that another vertex provokes.
        match topology {
            TriangleFan if is_vulkan => indices[..3].rotate_left(1),
            TriangleStrip if is_vulkan && is_odd => indices[..3].rotate_left(1),
            TriangleStripAdjacency if is_vulkan && is_odd => indices.rotate_left(2),
            _ => {}
        }
        let id = match topology {
            Polygon => 0,
            Quads | QuadStrip => index / 2,
            _ => index,
        };
        Indices { indices, count, id: id as u32 }
    })
}

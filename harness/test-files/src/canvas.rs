//! What a machine that draws has to do. The runner keeps all state and hands it over with each
//! draw, so a canvas remembers nothing but its surfaces.

use crate::{DrawState, Observed, Scalar, ScalarType, Stop, TextureFormat, Topology, VertexData};

/// The pixels from `(x, y)`, counted from the lower left, to just before `(x + width, y + height)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    /// All of a surface of this size.
    pub fn whole([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    pub fn pixel([x, y]: [u32; 2]) -> Self {
        Self { x, y, width: 1, height: 1 }
    }

    /// The position of each pixel, row by row.
    pub fn positions(self) -> impl Iterator<Item = [u32; 2]> {
        let Self { x, y, width, height } = self;
        (y..y + height).flat_map(move |row| (x..x + width).map(move |column| [column, row]))
    }
}

/// What a surface stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceFormat {
    Rgba8,
    Rgba32f,
    Rgba32i,
    Rgba32ui,
    /// A depth from 0 to 1, which is filled and read as the first channel.
    Depth,
}

impl SurfaceFormat {
    const COLORS: [Self; 4] = [Self::Rgba8, Self::Rgba32f, Self::Rgba32i, Self::Rgba32ui];

    /// That of a texture which holds the same.
    pub fn texture_format(self) -> TextureFormat {
        TextureFormat::from_qualifier(match self {
            Self::Rgba8 => "rgba8",
            Self::Rgba32f => "rgba32f",
            Self::Rgba32i => "rgba32i",
            Self::Rgba32ui => "rgba32ui",
            Self::Depth => "depth_component32f",
        })
    }

    /// None if a texture of this format cannot be drawn to.
    pub(crate) fn of(format: &TextureFormat) -> Option<Self> {
        Self::COLORS.into_iter().find(|it| it.texture_format() == *format)
    }

    /// The type of the output that it takes, and of the values that it is filled with.
    pub fn kind(self) -> ScalarType {
        match self {
            Self::Rgba8 | Self::Rgba32f | Self::Depth => ScalarType::FLOAT,
            Self::Rgba32i => ScalarType::INT,
            Self::Rgba32ui => ScalarType::UINT,
        }
    }
}

/// A buffer of a framebuffer. Surfaces count from 0, in the order of their creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface(pub usize);

/// One draw, with all that it depends on besides the program and its resources.
#[derive(Clone, Copy, Debug)]
pub struct DrawCall<'a> {
    pub topology: Topology,
    /// Holds the rows from `first` to `first + count`, unless it has no columns.
    pub vertices: &'a VertexData,
    /// The vertices are the corners of `draw rect`. Their columns, `piglit_vertex` and perhaps
    /// `piglit_texcoord`, also go to locations 0 and 1, `gl_Vertex` and `gl_MultiTexCoord0`.
    pub is_rect: bool,
    pub first: u32,
    pub count: u32,
    pub instances: u32,
    pub state: &'a DrawState,
    /// The size of the viewport, which starts at the origin, and of every surface below.
    pub size: [u32; 2],
    /// The surface for each location of a fragment output.
    pub colors: &'a [Surface],
    /// With none, the depth test is off.
    pub depth: Option<Surface>,
    /// No other pixel of this draw is read later. They may overlap, or reach past the surfaces.
    pub probed: &'a [Rect],
    pub scope: Scope,
}

/// The fragments that must run to their end with no undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Probed,
    /// As on a driver, which one that no probe sees can still crash or hang.
    AllFragments,
}

/// Is told that all pixels of an area have one value.
pub type Visit<'a> = dyn FnMut(Rect, &[Observed; 4]) -> Result<(), Stop> + 'a;

/// The part of a [`Machine`](crate::Machine) that draws. The runner checks bounds before it calls.
pub trait Canvas {
    /// Adds the next surface. The specification leaves its contents open.
    fn create_surface(&mut self, size: [u32; 2], format: SurfaceFormat) -> Result<(), Stop>;
    /// Clears part of a surface.
    fn fill(&mut self, surface: Surface, area: Rect, value: [Scalar; 4]) -> Result<(), Stop>;
    fn draw(&mut self, call: &DrawCall) -> Result<(), Stop>;
    /// Shows `visit` each pixel of `area` once, row by row, alone or in a run of equal ones.
    fn read(&mut self, surface: Surface, area: Rect, visit: &mut Visit) -> Result<(), Stop>;
}

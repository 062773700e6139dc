//! The words that `layout(...)` takes.

use crate::{Scalar, keywords};

/// The number of transform feedback buffers.
pub const XFB_BUFFERS: usize = 4;

keywords! {
    /// The rules that place the members of a block.
    Packing {
        /// Shakedown lays out a buffer block as `std430`, and a uniform block as `std140`.
        Shared = "shared",
        /// Shakedown lays it out like `shared`.
        Packed = "packed",
        Std140 = "std140",
        Std430 = "std430",
        /// Everything is aligned to its components alone.
        Scalar = "scalar",
    }
}

keywords! {
    /// A kind of primitive.
    Primitive {
        Points = "points",
        Lines = "lines",
        LinesAdjacency = "lines_adjacency",
        Triangles = "triangles",
        TrianglesAdjacency = "triangles_adjacency",
        LineStrip = "line_strip",
        TriangleStrip = "triangle_strip",
        Quads = "quads",
        Isolines = "isolines",
    }
}

impl Primitive {
    /// The size of a geometry shader's input arrays, if it can read this primitive.
    pub fn input_vertices(self) -> Option<u32> {
        match self {
            Self::Points => Some(1),
            Self::Lines => Some(2),
            Self::Triangles => Some(3),
            Self::LinesAdjacency => Some(4),
            Self::TrianglesAdjacency => Some(6),
            Self::LineStrip | Self::TriangleStrip | Self::Quads | Self::Isolines => None,
        }
    }
}

keywords! {
    /// How the tessellator divides an edge.
    Spacing {
        Equal = "equal_spacing",
        FractionalEven = "fractional_even_spacing",
        FractionalOdd = "fractional_odd_spacing",
    }
}

keywords! {
    /// The order of a triangle's vertices.
    Winding {
        Clockwise = "cw",
        CounterClockwise = "ccw",
    }
}

keywords! {
    /// How the depth that a fragment shader writes compares with the interpolated one.
    DepthLayout {
        Any = "depth_any",
        Greater = "depth_greater",
        Less = "depth_less",
        Unchanged = "depth_unchanged",
    }
}

macro_rules! image_formats {
    ($($scalar:ident: $($variant:ident $name:literal),*;)*) => {
        keywords! {
            /// The format qualifier of an image.
            ImageFormat { $($($variant = $name,)*)* }
        }

        impl ImageFormat {
            /// The type of the components that a shader sees.
            pub fn scalar(self) -> Scalar {
                match self {
                    $($(Self::$variant)|* => Scalar::$scalar,)*
                }
            }
        }
    };
}

image_formats! {
    FLOAT: Rgba32f "rgba32f", Rgba16f "rgba16f", Rg32f "rg32f", Rg16f "rg16f",
        R11fG11fB10f "r11f_g11f_b10f", R32f "r32f", R16f "r16f", Rgba16 "rgba16",
        Rgb10A2 "rgb10_a2", Rgba8 "rgba8", Rg16 "rg16", Rg8 "rg8", R16 "r16", R8 "r8",
        Rgba16Snorm "rgba16_snorm", Rgba8Snorm "rgba8_snorm", Rg16Snorm "rg16_snorm",
        Rg8Snorm "rg8_snorm", R16Snorm "r16_snorm", R8Snorm "r8_snorm";
    INT: Rgba32i "rgba32i", Rgba16i "rgba16i", Rgba8i "rgba8i", Rg32i "rg32i", Rg16i "rg16i",
        Rg8i "rg8i", R32i "r32i", R16i "r16i", R8i "r8i";
    UINT: Rgba32ui "rgba32ui", Rgba16ui "rgba16ui", Rgb10A2ui "rgb10_a2ui", Rgba8ui "rgba8ui",
        Rg32ui "rg32ui", Rg16ui "rg16ui", Rg8ui "rg8ui", R32ui "r32ui", R16ui "r16ui", R8ui "r8ui";
    INT64: R64i "r64i";
    UINT64: R64ui "r64ui";
}

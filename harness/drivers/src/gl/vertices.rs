//! Feeds the vertices of one draw to a program's inputs.

use glow::HasContext;
use shakedown_test_files::{Column, DrawCall, ScalarType, Stop};

use super::objects::Buffer;
use super::{Api, Gl};
use crate::Missing;
use crate::machine::store;

/// The inputs that take the columns of `draw rect`. Each is bound to its index before linking.
pub(super) const RECT_INPUTS: [&str; 2] = ["piglit_vertex", "piglit_texcoord"];
const VERTEX_ARRAY: u32 = 0x8074;
const TEXTURE_COORD_ARRAY: u32 = 0x8078;

/// It is bound while it lives, and takes all that is set here with it.
pub(super) struct VertexArray<'a> {
    gl: &'a Gl,
    name: glow::VertexArray,
    buffers: Vec<Buffer<'a>>,
}

impl<'a> VertexArray<'a> {
    pub(super) fn new(gl: &'a Gl, program: glow::Program, call: &DrawCall) -> Result<Self, Stop> {
        // SAFETY: the context is current.
        let name = unsafe { gl.calls.create_vertex_array() }.map_err(|why| gl.no_object(why))?;
        let mut array = Self { gl, name, buffers: Vec::new() };
        // SAFETY: the context is current.
        unsafe { gl.calls.bind_vertex_array(Some(name)) };
        let location_of = |name: &str| {
            let name = Some(name).filter(|name| !name.contains('\0'))?;
            // SAFETY: the context is current.
            unsafe { gl.calls.get_attrib_location(program, name) }
        };
        // As in piglit, a rectangle goes to the builtin inputs unless `piglit_vertex` is active.
        let is_builtin = gl.api == Api::Compatibility && location_of(RECT_INPUTS[0]).is_none();
        for (index, column) in call.vertices.columns.iter().enumerate() {
            if column.name.starts_with("gl_") {
                return Err(Stop::Unsupported(format!("`{}` in `[vertex data]`", column.name)));
            }
            array.buffers.push(Buffer::filled(gl, glow::ARRAY_BUFFER, &column_bytes(call, index))?);
            if !call.is_rect {
                // An input with no location has been optimised away.
                let first = location_of(&column.name);
                first
                    .into_iter()
                    .for_each(|it| feed(gl, it + u32::from(column.matrix_column), column));
            } else if is_builtin {
                feed_builtin(gl, index)?;
            } else {
                feed(gl, index as u32, column);
            }
        }
        gl.check(|| "this vertex data".into()).map(|()| array)
    }
}

impl Drop for VertexArray<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe { self.gl.calls.delete_vertex_array(self.name) }
    }
}

fn column_bytes(call: &DrawCall, column: usize) -> Vec<u8> {
    let DrawCall { vertices, .. } = call;
    let mut bytes = Vec::new();
    for &value in (0..vertices.rows.len()).flat_map(|row| vertices.values(row, column)) {
        let start = bytes.len();
        bytes.resize(start + value.kind().size() as usize, 0);
        store(&mut bytes[start..], value);
    }
    bytes
}

/// Gives a location the buffer that is bound.
fn feed(gl: &Gl, location: u32, column: &Column) {
    let (calls, size) = (&gl.calls, column.ty.rows.into());
    // SAFETY: the context is current, and the offsets are into a buffer object.
    unsafe {
        match column.ty.kind {
            ScalarType::FLOAT => {
                calls.vertex_attrib_pointer_f32(location, size, glow::FLOAT, false, 0, 0)
            }
            ScalarType::DOUBLE => {
                calls.vertex_attrib_pointer_f64(location, size, glow::DOUBLE, 0, 0)
            }
            ScalarType::INT => calls.vertex_attrib_pointer_i32(location, size, glow::INT, 0, 0),
            ScalarType::UINT => {
                calls.vertex_attrib_pointer_i32(location, size, glow::UNSIGNED_INT, 0, 0)
            }
            kind => unreachable!("piglit's scripts cannot name {kind}"),
        }
        calls.enable_vertex_attrib_array(location);
    }
}

/// Likewise for `gl_Vertex`, which is the first column of a rectangle, or `gl_MultiTexCoord0`.
fn feed_builtin(gl: &Gl, column: usize) -> Result<(), Missing> {
    // SAFETY: the context is current, these are the functions' types, and the offsets are into a
    // buffer object.
    unsafe {
        if column == 0 {
            call!(gl, glVertexPointer(4 => i32, glow::FLOAT => u32, 0 => i32, 0 => usize));
            call!(gl, glEnableClientState(VERTEX_ARRAY => u32));
        } else {
            call!(gl, glTexCoordPointer(2 => i32, glow::FLOAT => u32, 0 => i32, 0 => usize));
            call!(gl, glEnableClientState(TEXTURE_COORD_ARRAY => u32));
        }
    }
    Ok(())
}

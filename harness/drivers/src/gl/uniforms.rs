//! Sets uniforms by name, where the driver says that they are.

use std::ffi::c_void;

use glow::HasContext;
use shakedown_test_files::{Scalar, ScalarType, Stop, ValueType};

use super::Gl;
use super::objects::Buffer;
use crate::machine::store;

/// The uniform blocks and atomic counters of the program in use.
pub(super) struct Uniforms<'a> {
    gl: &'a Gl,
    program: glow::Program,
    /// The name and the contents of each block. Its index is also its binding.
    blocks: Vec<(String, Vec<u8>)>,
    /// The binding and the size of each buffer of counters.
    pub(super) counters: Vec<(u32, usize)>,
}

impl<'a> Uniforms<'a> {
    pub(super) fn new(gl: &'a Gl, program: glow::Program) -> Result<Self, Stop> {
        let calls = &gl.calls;
        // SAFETY: the context is current, and both counts are single integers.
        let count = |what| unsafe { calls.get_program_parameter_i32(program, what) } as u32;
        let block = |index| {
            let size = glow::UNIFORM_BLOCK_DATA_SIZE;
            // SAFETY: the context is current, the block exists, and its size is one integer.
            let (name, size) = unsafe {
                calls.uniform_block_binding(program, index, index);
                let name = calls.get_active_uniform_block_name(program, index);
                (name, calls.get_active_uniform_block_parameter_i32(program, index, size))
            };
            (name, vec![0; size as usize])
        };
        let blocks = (0..count(glow::ACTIVE_UNIFORM_BLOCKS)).map(block).collect();
        let counters =
            if gl.has_compute() { count(glow::ACTIVE_ATOMIC_COUNTER_BUFFERS) } else { 0 };
        let counters = (0..counters)
            .map(|index| counter_buffer(gl, program, index))
            .collect::<Result<_, _>>()?;
        gl.insist("asking for a program's blocks")?;
        Ok(Self { gl, program, blocks, counters })
    }

    pub(super) fn bind_blocks(&self) -> Result<Vec<Buffer<'a>>, Stop> {
        let blocks = (0..).zip(&self.blocks);
        blocks.map(|(at, block)| Buffer::new(self.gl, glow::UNIFORM_BUFFER, at, &block.1)).collect()
    }

    /// A uniform that the driver does not list is one that it has optimised away.
    pub(super) fn set(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        // SAFETY: the context is current.
        match unsafe { self.gl.calls.get_uniform_location(self.program, name) } {
            Some(location) => self.set_in_default_block(location.0.cast_signed(), ty, values),
            None => self.set_in_block(name, block_element, ty, values),
        }
    }

    fn set_in_default_block(
        &self,
        location: i32,
        ty @ ValueType { kind, columns, rows }: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        type SetVector = unsafe extern "system" fn(i32, i32, *const c_void);
        type SetMatrix = unsafe extern "system" fn(i32, i32, u8, *const c_void);
        #[repr(align(8))]
        struct Aligned([u8; size_of::<[[f64; 4]; 4]>()]);

        let mut data = Aligned([0; _]);
        for (bytes, &value) in data.0.chunks_mut(kind.size() as usize).zip(values) {
            store(bytes, value);
        }
        let suffix = match kind {
            ScalarType::INT => "iv",
            ScalarType::UINT => "uiv",
            ScalarType::FLOAT => "fv",
            ScalarType::DOUBLE => "dv",
            _ => unreachable!("piglit's scripts cannot name {kind}"),
        };
        let function = match columns {
            1 => format!("glUniform{rows}{suffix}"),
            _ if columns == rows => format!("glUniformMatrix{rows}{suffix}"),
            _ => format!("glUniformMatrix{columns}x{rows}{suffix}"),
        };
        let data = data.0.as_ptr().cast();
        // SAFETY: the context is current, these are the types of the two families of functions,
        // and `data` has room for the largest value that any of them reads.
        let called = unsafe {
            match columns {
                1 => self.gl.function(&function).map(|set: SetVector| set(location, 1, data)),
                _ => self.gl.function(&function).map(|set: SetMatrix| set(location, 1, 0, data)),
            }
        };
        called?;
        let refused =
            || Stop::BadScript(format!("the driver does not take this {ty} for it").into());
        self.gl.error().map_or(Ok(()), |_| Err(refused()))
    }

    fn set_in_block(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        let (calls, program) = (&self.gl.calls, self.program);
        // Only the first element of an innermost array is listed.
        let indexed = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let indexed = indexed.and_then(|(array, index)| Some((array, index.parse().ok()?)));
        let (listed, element): (_, usize) = match indexed {
            Some((array, index)) => (format!("{array}[0]"), index),
            None => (name.to_owned(), 0),
        };
        // SAFETY: the context is current.
        let Some(index) = unsafe { calls.get_uniform_indices(program, &[&listed]) }[0] else {
            return Ok(());
        };
        let [block, offset, array_stride, matrix_stride, is_row_major] = [
            glow::UNIFORM_BLOCK_INDEX,
            glow::UNIFORM_OFFSET,
            glow::UNIFORM_ARRAY_STRIDE,
            glow::UNIFORM_MATRIX_STRIDE,
            glow::UNIFORM_IS_ROW_MAJOR,
        ]
        // SAFETY: the context is current, and each of these is one integer.
        .map(|what| unsafe { calls.get_active_uniforms_parameter(program, &[index], what) }[0]);
        let Some(bytes) = self.block_element(block, block_element) else { return Ok(()) };
        let [offset, array_stride, stride] =
            [offset, array_stride, matrix_stride].map(|number| number.max(0) as usize);
        let start = offset.saturating_add(element.saturating_mul(array_stride));
        let (size, rows) = (ty.kind.size() as usize, usize::from(ty.rows));
        let (column_step, row_step) =
            if is_row_major != 0 && ty.columns > 1 { (size, stride) } else { (stride, size) };
        for (index, &value) in values.iter().enumerate() {
            let at = start.saturating_add(index / rows * column_step + index % rows * row_step);
            let outside = || Stop::BadScript("the value lies outside its block".into());
            store(bytes.get_mut(at..at.saturating_add(size)).ok_or_else(outside)?, value);
        }
        Ok(())
    }

    /// The contents of a block or, if it is one of an array, of the element that is asked for.
    fn block_element(&mut self, block: i32, element: u32) -> Option<&mut Vec<u8>> {
        let name = &self.blocks.get(usize::try_from(block).ok()?)?.0;
        let array = name.rsplit_once('[');
        let name = array.map_or(name.clone(), |(array, _)| format!("{array}[{element}]"));
        self.blocks.iter_mut().find(|block| block.0 == name).map(|block| &mut block.1)
    }
}

/// The binding and the size of one of a program's buffers of atomic counters.
fn counter_buffer(gl: &Gl, program: glow::Program, index: u32) -> Result<(u32, usize), Stop> {
    let target = glow::ATOMIC_COUNTER_BUFFER;
    let ask = |property| gl.resource_property(program, target, index, property);
    let (Some(binding), Some(size)) = (ask(glow::BUFFER_BINDING), ask(glow::BUFFER_DATA_SIZE))
    else {
        return Err(Stop::Unsupported("asking for a program's atomic counters".into()));
    };
    Ok((binding.cast_unsigned(), size as usize))
}

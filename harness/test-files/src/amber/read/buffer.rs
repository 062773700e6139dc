//! `BUFFER` and `IMAGE`, with their data.

use super::{Reader, push};
use crate::amber::Lack;
use crate::amber::data_type::DataType;
use crate::amber::lexer::Parsed;
use crate::amber::number::{Number, is_storable, store};
use crate::runner::MAX_BUFFER_SIZE;
use crate::{Scalar, ScalarType, TextureTarget};

/// The most bytes in all buffers of a script.
const MAX_TOTAL_SIZE: usize = 1 << 26;

pub(in crate::amber) struct Buffer<'a> {
    pub(in crate::amber) name: &'a str,
    pub(in crate::amber) line: u32,
    /// As it is written.
    pub(in crate::amber) type_name: &'a str,
    /// Bytes, if we lack the type.
    pub(in crate::amber) ty: DataType,
    /// Empty if it has no initialiser.
    pub(in crate::amber) bytes: Vec<u8>,
    pub(in crate::amber) target: TextureTarget,
    pub(in crate::amber) size: [u32; 3],
    pub(in crate::amber) level_count: u32,
    /// The levels from 1 on, if they do not repeat the start of the first.
    pub(in crate::amber) levels: Vec<Vec<u8>>,
    pub(in crate::amber) lack: Option<Lack>,
}

impl Buffer<'_> {
    pub(in crate::amber) fn texel_count(&self) -> usize {
        self.size.iter().fold(1, |all, &length| all.saturating_mul(length as usize))
    }

    fn lacks(&mut self, what: &str) {
        self.lack.get_or_insert(Lack::at(self.line, what));
    }
}

impl<'a> Reader<'a> {
    fn new_buffer(&mut self) -> Parsed<Buffer<'a>> {
        Ok(Buffer {
            line: self.lexer.line,
            name: self.lexer.name("a name")?,
            type_name: "",
            ty: DataType::parse("uint8").expect("it is a type"),
            bytes: Vec::new(),
            target: TextureTarget::D2,
            size: [1; 3],
            level_count: 1,
            levels: Vec::new(),
            lack: None,
        })
    }

    fn data_type(&mut self, buffer: &mut Buffer<'a>) -> Parsed {
        let name = self.lexer.name("a type")?;
        buffer.type_name = name;
        match DataType::parse(name) {
            _ if self.structures.indices.contains_key(name) => buffer.lacks("STRUCT"),
            Some(ty) => buffer.ty = ty,
            None if DataType::is_lacking(name) => buffer.lacks(&format!("FORMAT {name}")),
            None => return Err(self.lexer.unknown("type", name)),
        }
        Ok(())
    }

    pub(super) fn buffer(&mut self) -> Parsed {
        let mut buffer = self.new_buffer()?;
        let has_data = self.lexer.choice(&[(true, "DATA_TYPE"), (false, "FORMAT")])?;
        self.data_type(&mut buffer)?;
        if !has_data {
            while let Some(word) = self.lexer.word() {
                self.image_option(word, &mut buffer)?;
            }
            return self.script.buffers.add(buffer.line, buffer.name, buffer);
        }
        buffer.ty.is_std140 = !self.lexer.take("STD430") && self.lexer.take("STD140");
        match self.lexer.name("`DATA` or `SIZE`")? {
            "DATA" => buffer.bytes = self.data(&mut buffer)?,
            "SIZE" => {
                let count = self.lexer.count("a number of elements")? as usize;
                let word = self.lexer.name("`FILL` or `SERIES_FROM`")?;
                self.fill(word, count, &mut buffer)?;
            }
            "WIDTH" => {
                buffer.size[0] = self.lexer.positive("a width")?;
                self.lexer.keyword("HEIGHT")?;
                buffer.size[1] = self.lexer.positive("a height")?;
                if let Some(word) = self.lexer.word() {
                    self.fill(word, buffer.texel_count(), &mut buffer)?;
                }
            }
            word => return Err(self.lexer.unexpected("`DATA` or `SIZE`", word)),
        }
        self.script.buffers.add(buffer.line, buffer.name, buffer)
    }

    fn image_option(&mut self, word: &str, buffer: &mut Buffer) -> Parsed {
        match word {
            "MIP_LEVELS" => buffer.level_count = self.lexer.positive("a number of levels")?,
            "SAMPLES" if self.lexer.take("1") => {}
            "SAMPLES" => {
                self.lexer.positive("a number of samples")?;
                buffer.lacks(word);
            }
            "FILE" => return self.fill(word, 0, buffer),
            _ => return Err(self.lexer.unknown("option of an image", word)),
        }
        Ok(())
    }

    pub(super) fn image(&mut self) -> Parsed {
        let mut image = self.new_buffer()?;
        let (mut is_given, mut axes) = ([false; 3], 1);
        while let Some(word) = self.lexer.word() {
            if let Some(axis) = ["WIDTH", "HEIGHT", "DEPTH"].iter().position(|it| *it == word) {
                (image.size[axis], is_given[axis]) = (self.lexer.positive("a size")?, true);
                continue;
            }
            match word {
                "DATA_TYPE" | "FORMAT" => self.data_type(&mut image)?,
                "DIM_1D" => (image.target, axes) = (TextureTarget::D1, 1),
                "DIM_2D" => (image.target, axes) = (TextureTarget::D2, 2),
                "DIM_3D" => (image.target, axes) = (TextureTarget::D3, 3),
                "DATA" => {
                    image.bytes = self.data(&mut image)?;
                    let (given, count) =
                        (image.bytes.len() / image.ty.size() as usize, image.texel_count());
                    if image.lack.is_none() && given != count {
                        let why = format!("the image has {count} texels, and the data {given}");
                        return Err(self.lexer.error(why));
                    }
                    break;
                }
                "FILL" | "SERIES_FROM" => {
                    self.fill(word, image.texel_count(), &mut image)?;
                    break;
                }
                _ => self.image_option(word, &mut image)?,
            }
        }
        if image.type_name.is_empty() || is_given[..axes].contains(&false) {
            return Err(self.lexer.error("an image needs a format, and a size along each axis"));
        }
        self.script.buffers.add(image.line, image.name, image)
    }

    /// Reads the numbers up to `END`.
    fn data(&mut self, buffer: &mut Buffer) -> Parsed<Vec<u8>> {
        if buffer.lack.is_some() {
            return self.lexer.skip_block().map(|()| Vec::new());
        }
        let (start, kind) = (self.lexer.line, buffer.ty.kind);
        let mut values = Vec::new();
        while let Some(word) = self.lexer.in_block(start)? {
            let value = Number::parse(word).and_then(|number| number.to_scalar(kind));
            values.push(value.ok_or_else(|| self.not_of_type(kind, word))?);
        }
        let components = buffer.ty.components() as usize;
        if !values.len().is_multiple_of(components) {
            let why = format!("{} numbers make no whole elements of {components}", values.len());
            return Err(self.lexer.error(why));
        }
        Ok(self.lay_out(buffer, values.len() / components, values.into_iter()))
    }

    pub(super) fn not_of_type(&self, kind: ScalarType, word: &str) -> crate::ParseError {
        let example = if kind.is_floating() { "a number such as 1.0e5" } else { "a whole number" };
        self.lexer.unexpected(example, word)
    }

    /// Reads an initialiser that starts with `word`.
    fn fill(&mut self, word: &str, count: usize, buffer: &mut Buffer) -> Parsed {
        let (start, step) = match word {
            "FILL" => (self.decimal()?, Number::Integer(0)),
            "SERIES_FROM" if buffer.ty.components() > 1 => {
                return Err(self.lexer.error("`SERIES_FROM` needs a type of one number"));
            }
            "SERIES_FROM" => {
                let start = self.decimal()?;
                self.lexer.keyword("INC_BY")?;
                (start, self.decimal()?)
            }
            "FILE" => {
                buffer.lacks("BUFFER FILE");
                self.lexer.skip_command();
                return Ok(());
            }
            _ => return Err(self.lexer.unexpected("`FILL` or `SERIES_FROM`", word)),
        };
        // Amber converts nothing here: a number of the other kind counts as 0, and so does any
        // number for a format of several floats.
        let (kind, is_list) = (buffer.ty.kind, buffer.ty.is_list);
        let [start, step] = [start, step].map(|number| match number {
            Number::Float(_) if kind.is_floating() && !is_list => number,
            Number::Integer(_) if !kind.is_floating() => number,
            _ => Number::Integer(0),
        });
        let series = std::iter::successors(Some(start), |&last| match (last, step) {
            (_, Number::Integer(0)) => Some(last),
            (Number::Integer(last), Number::Integer(step)) => Some(Number::Integer(last + step)),
            _ => Some(Number::Float(last.to_f64() + step.to_f64())),
        });
        buffer.bytes = self.lay_out(buffer, count, series.map_while(|it| it.to_scalar(kind)));
        Ok(())
    }

    fn decimal(&mut self) -> Parsed<Number> {
        let read = |word| Number::parse(word).filter(|it| !matches!(it, Number::Hex(_)));
        self.lexer.read("a decimal number", read)
    }

    /// The bytes of `count` elements.
    fn lay_out(
        &mut self,
        buffer: &mut Buffer,
        count: usize,
        values: impl Iterator<Item = Scalar>,
    ) -> Vec<u8> {
        let size = count.saturating_mul(buffer.ty.size() as usize);
        if size > MAX_BUFFER_SIZE as usize || self.bytes + size > MAX_TOTAL_SIZE {
            let (one, all) = (MAX_BUFFER_SIZE >> 20, MAX_TOTAL_SIZE >> 20);
            buffer.lacks(&format!("BUFFER over {one} MiB, or over {all} MiB in all"));
            return Vec::new();
        }
        self.bytes += size;
        let mut bytes = vec![0; size];
        for (index, value) in values.take(count * buffer.ty.components() as usize).enumerate() {
            if value.kind() == ScalarType::FLOAT16 && !is_storable(value) {
                buffer.lacks("BUFFER with a float16 that is not normal");
            }
            store(value, &mut bytes[buffer.ty.offset(index)..]);
        }
        bytes
    }

    /// `# shakedown VIEW IMAGE TARGET`.
    pub(super) fn view(&mut self) -> Parsed {
        let image = self.script.buffers.find(&mut self.lexer)?;
        let read = |word| {
            TextureTarget::from_word(word)
                .filter(|it| !matches!(it, TextureTarget::Rect | TextureTarget::Buffer))
        };
        self.script.buffers[image].target = self.lexer.read("a view such as Cube", read)?;
        Ok(())
    }

    /// `# shakedown LEVEL IMAGE NUMBER DATA ... END`.
    pub(super) fn level(&mut self) -> Parsed {
        let index = self.script.buffers.find(&mut self.lexer)?;
        let image = &self.script.buffers[index];
        self.lexer.keyword(&(image.levels.len() + 1).to_string())?;
        self.lexer.keyword("DATA")?;
        let (ty, lack) = (image.ty.clone(), image.lack.clone());
        let mut level = Buffer { ty, lack, bytes: Vec::new(), levels: Vec::new(), ..*image };
        let bytes = self.data(&mut level)?;
        let image = &mut self.script.buffers[index];
        image.lack = level.lack;
        push(&mut image.levels, bytes, self.lexer.line)
    }
}

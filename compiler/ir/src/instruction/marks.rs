//! What an instruction carries beside its meaning: flags, and its line in the source.

bitflags::bitflags! {
    /// How exactly an instruction has to be computed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// A device may compute it with `mediump`'s precision.
        const RELAXED = 1;
        /// It feeds a `precise` variable, so it may be neither regrouped nor fused.
        const PRECISE = 1 << 1;
    }
}

impl Flags {
    /// The flags of an instruction that stands for two.
    #[must_use]
    pub fn merged(self, other: Self) -> Self {
        (self & other & Self::RELAXED) | ((self | other) & Self::PRECISE)
    }
}

const FLAG_BITS: u32 = Flags::all().bits().count_ones();
const LINE_BITS: u32 = 20;
const FILE_BITS: u32 = u32::BITS - FLAG_BITS - LINE_BITS;

/// A line of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    file: u32,
    line: u32,
}

impl SourceLine {
    /// `None` for line 0, and from file 1,024 or line 1,048,576, for which there is no room.
    pub fn new(file: u32, line: u32) -> Option<Self> {
        (file < 1 << FILE_BITS && (1..1 << LINE_BITS).contains(&line))
            .then_some(Self { file, line })
    }

    /// The index in [`Shader::files`](crate::Shader::files).
    pub fn file(self) -> u32 {
        self.file
    }

    /// The number of the line, from 1.
    pub fn line(self) -> u32 {
        self.line
    }
}

/// Flags and a line, in the four bytes that an instruction has to spare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(u32);

impl Marks {
    #[inline]
    pub(crate) fn new(flags: Flags, line: Option<SourceLine>) -> Self {
        let place = line.map_or(0, |it| it.file << LINE_BITS | it.line);
        Self(place << FLAG_BITS | u32::from(flags.bits()))
    }

    #[inline]
    pub(crate) fn flags(self) -> Flags {
        Flags::from_bits_truncate(self.0 as u8)
    }

    #[inline]
    pub(crate) fn line(self) -> Option<SourceLine> {
        let place = self.0 >> FLAG_BITS;
        SourceLine::new(place >> LINE_BITS, place % (1 << LINE_BITS))
    }
}

#[cfg(test)]
mod tests {
    use super::{Flags, Marks, SourceLine};

    #[test]
    fn flags_and_the_extreme_lines_do_not_disturb_each_other() {
        for flags in (0..4).map(Flags::from_bits_truncate) {
            for line in [None, SourceLine::new(0, 1), SourceLine::new(1023, 1_048_575)] {
                let marks = Marks::new(flags, line);
                assert_eq!((marks.flags(), marks.line()), (flags, line));
            }
        }
        let beyond = [(0, 0), (1024, 1), (0, 1_048_576)];
        assert_eq!(beyond.map(|(file, line)| SourceLine::new(file, line)), [None; 3]);
    }

    #[test]
    fn a_merge_keeps_the_stricter_of_each_flag() {
        assert_eq!(Flags::RELAXED.merged(Flags::PRECISE), Flags::PRECISE);
        assert_eq!(Flags::all().merged(Flags::RELAXED), Flags::all());
    }
}

//! Keywords and reserved words: what each means in a shader.

mod table;

use std::sync::LazyLock;

use table::{GROUPS, Group};

use crate::symbol::Table;
use crate::token::{Keyword, TokenKind};
use crate::tree::{BuiltinType, Dimension, Precision, QualifierWord, Scalar};
use crate::{Environment, Extension, ExtensionSet, NEVER, Symbol, Version};

/// A word that is a keyword or reserved in some version.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    group: &'static Group,
    text: &'static str,
    /// What it is where it is a keyword.
    keyword: Option<TokenKind>,
    pub(crate) builtin_type: Option<BuiltinType>,
}

impl Word {
    /// The entry for `symbol`, which may come from any interner.
    #[inline]
    pub(crate) fn of(symbol: Symbol) -> Option<&'static Self> {
        VOCABULARY.word(symbol)
    }

    /// The kind of token that the word is, or `None` if it is reserved.
    #[inline]
    pub(crate) fn kind(
        &self,
        version: Version,
        enabled: ExtensionSet,
        environment: Environment,
    ) -> Option<TokenKind> {
        if self.group.is_of_vulkan && environment == Environment::Vulkan {
            self.keyword
        } else if self.group.keyword.contains(version) || self.group.extensions.intersects(enabled)
        {
            self.keyword.or(Some(TokenKind::Identifier))
        } else {
            (!self.group.reserved.contains(version)).then_some(TokenKind::Identifier)
        }
    }

    /// Advice on what would make this word a keyword, in a shader where it is not.
    pub(crate) fn advice(&self, version: Version, environment: Environment) -> Option<String> {
        let number = self.group.keyword.of_language(version).start;
        if let Some(extension) = self.group.best_extension.filter(|it| it.needs_vulkan()) {
            let api = if environment == Environment::Vulkan { "" } else { "Vulkan and " };
            return Some(format!("`{}` needs {api}the extension {extension}", self.text));
        }
        if number == NEVER || number <= version.number {
            return None;
        }
        let mut advice = format!("`{}` needs {}", self.text, Version { number, ..version });
        let mut usable = self.group.extensions.iter().filter(|it| it.is_available_in(version));
        match (usable.next(), usable.next()) {
            (Some(only), None) => advice += &format!(" or the extension {only}"),
            (Some(_), Some(_)) => advice += " or an extension that adds it",
            (None, _) => {}
        }
        Some(advice)
    }
}

/// The words of the language, interned once per process.
pub(crate) struct Vocabulary {
    pub(crate) table: Table,
    /// By symbol.
    words: Vec<Option<Word>>,
    /// By extension.
    pub(crate) extension_macros: Vec<Symbol>,
}

impl Vocabulary {
    #[inline]
    pub(crate) fn word(&self, symbol: Symbol) -> Option<&Word> {
        self.words.get(symbol.index())?.as_ref()
    }
}

pub(crate) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut table = Table::with_fixed_names();
    let mut words = Vec::with_capacity(1024);
    for group in GROUPS {
        for text in group.words.split(' ') {
            let builtin_type = builtin_type(text);
            let keyword = builtin_type
                .map(|_| TokenKind::BuiltinType)
                .or_else(|| Keyword::from_name(text).map(TokenKind::Keyword))
                .or_else(|| QualifierWord::from_name(text).map(TokenKind::Qualifier))
                .or_else(|| Precision::from_name(text).map(TokenKind::Precision));
            let symbol = table.intern(text);
            words.resize(table.end() as usize, None);
            words[symbol.index()] = Some(Word { group, text, keyword, builtin_type });
        }
    }
    let extension_macros = Extension::ALL.iter().map(|it| table.intern(it.name())).collect();
    Vocabulary { table, words, extension_macros }
});

impl BuiltinType {
    /// The shortest keyword for this type: `mat2`, not `mat2x2`. Empty if GLSL has no such type.
    pub fn name(self) -> &'static str {
        let mut words = VOCABULARY.words.iter().flatten();
        words.find(|word| word.builtin_type == Some(self)).map_or("", |word| word.text)
    }
}

/// The names and prefixes that state the width of the older types.
const SECOND_NAMES: [(Scalar, &str, &str); 4] = [
    (Scalar::INT, "int32_t", "i32"),
    (Scalar::UINT, "uint32_t", "u32"),
    (Scalar::FLOAT, "float32_t", "f32"),
    (Scalar::DOUBLE, "float64_t", "f64"),
];

/// Reads the type out of a word of [`GROUPS`].
fn builtin_type(word: &str) -> Option<BuiltinType> {
    match word {
        "void" => Some(BuiltinType::Void),
        "sampler" => Some(BuiltinType::SamplerState { shadow: false }),
        "samplerShadow" => Some(BuiltinType::SamplerState { shadow: true }),
        "atomic_uint" => Some(BuiltinType::AtomicUint),
        "accelerationStructureEXT" => Some(BuiltinType::AccelerationStructure),
        "rayQueryEXT" => Some(BuiltinType::RayQuery),
        _ => {
            let usual = Scalar::ALL.into_iter().map(|it| (it, it.name(), it.prefix()));
            usual.chain(SECOND_NAMES).find_map(|(scalar, name, prefix)| {
                if word == name {
                    Some(BuiltinType::Scalar(scalar))
                } else {
                    type_made_of(scalar, word.strip_prefix(prefix)?)
                }
            })
        }
    }
}

fn type_made_of(scalar: Scalar, word: &str) -> Option<BuiltinType> {
    match word.as_bytes() {
        [b'v', b'e', b'c', size] => return Some(BuiltinType::Vector(scalar, size - b'0')),
        [b'm', b'a', b't', columns @ rows] | [b'm', b'a', b't', columns, b'x', rows] => {
            return Some(BuiltinType::Matrix {
                scalar,
                columns: columns - b'0',
                rows: rows - b'0',
            });
        }
        b"subpassInput" | b"subpassInputMS" => {
            return Some(BuiltinType::SubpassInput { scalar, multisampled: word.ends_with("MS") });
        }
        _ => {}
    }
    let (word, shadow) = word.strip_suffix("Shadow").map_or((word, false), |rest| (rest, true));
    let (word, arrayed) = word.strip_suffix("Array").map_or((word, false), |rest| (rest, true));
    let family = ["sampler", "texture", "image"].into_iter().find(|it| word.starts_with(it))?;
    let dimension = Dimension::from_name(&word[family.len()..])?;
    match family {
        "sampler" => Some(BuiltinType::Sampler { scalar, dimension, arrayed, shadow }),
        "texture" => Some(BuiltinType::Texture { scalar, dimension, arrayed }),
        _ => (!shadow).then_some(BuiltinType::Image { scalar, dimension, arrayed }),
    }
}

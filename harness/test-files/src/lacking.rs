//! What piglit's `shader_runner` has and Shakedown lacks. A test that needs any of it is skipped,
//! whereas one with a word that neither knows is misspelt, and fails.
//!
//! A pattern gives the first words of a line. `_` is any word, `#` any number, `A|B` is either, and `A*` is any word
//! that starts so.

const COMMANDS: &[&str] = &[
    "active uniform",
    "active shader program",
    "blend|fbfetch barrier",
    "blit color|depth|stencil",
    "block binding|offset",
    "block matrix stride",
    "block row major",
    "compute group size",
    "depthfunc GL_*",
    "draw arrays GL_PATCHES",
    "draw arrays instanced base|GL_PATCHES",
    "draw elements",
    "draw instanced rect ortho patch",
    "draw rect ortho patch",
    "draw rect patch",
    "enable|disable GL_DEPTH_CLAMP|GL_SAMPLE_ALPHA_TO_ONE|GL_SAMPLE_ALPHA_TO_COVERAGE",
    "fb ms",
    "fb tex 2d|slice|layered",
    "fb draw|read ms",
    "fb draw|read tex 2d|slice|layered",
    "frontface cw|ccw",
    "light _ GL_*",
    "multidraw arrays",
    "newlist|endlist|calllist|deletelist",
    "parameter env_vp|env_fp|local_vp|local_fp",
    "patch parameter",
    "polygon mode GL_FRONT|GL_BACK GL_FILL|GL_LINE|GL_POINT",
    "polygon mode GL_FRONT|GL_BACK|GL_FRONT_AND_BACK GL_FILL_RECTANGLE_NV",
    "probe atomic counter buffer",
    "probe ssbo int64|uint64",
    "probe xfb buffer float|double",
    "program binary save restore",
    "provoking vertex first|last",
    "relative probe rect rgba int",
    "resident texture|image",
    "ssbo _ subdata int64|uint64",
    "subuniform|texcoord",
    "texture checkerboard|quads",
    "uniform handle|int64_t|uint64_t|i64vec2|i64vec3|i64vec4|u64vec2|u64vec3|u64vec4",
    "verify program_query|program_interface_query|query_object",
    "vertex attrib",
    "viewport indexed|swizzle",
    "xfb buffer|draw",
];

/// Each ends in `]`, so that no more words may follow.
const SECTIONS: &[&str] = &[
    "vertex|geometry|fragment|compute shader spirv|specializations ]",
    "tessellation control|evaluation shader spirv|specializations ]",
    "vertex|fragment program ]",
    "geometry layout ]",
    "shader include ]",
    "shader include paths ]",
    "elements ]",
];

const REQUIREMENTS: &[&str] = &[
    "GL|GLSL|GL_* <|<=|==|!=|>=|> #",
    "GL|GLSL ES|CORE|COMPAT <|<=|==|!=|>=|> #",
    "INT GL_* <|<=|==|!=|>=|> #",
    "SPIRV YES|NO|ONLY",
    "ARB_vertex_program|ARB_fragment_program|ignore_missing_uniforms",
    // Its runner ignores these, and some of its tests have them.
    "require GL_*",
    ";*",
];

/// The types of `[vertex data]`.
const STORED_TYPES: &[&str] = &["byte|ubyte|short|ushort|half"];

pub(crate) fn is_number(word: &str) -> bool {
    word.chars().all(|it| it.is_ascii_digit() || it == '.')
}

fn is_among<'a>(patterns: &[&str], words: impl Iterator<Item = &'a str> + Clone) -> bool {
    let fits = |choice: &str, word: &str| match choice.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None if choice == "#" => is_number(word),
        None => choice == "_" || choice == word,
    };
    patterns.iter().any(|pattern| {
        let mut words = words.clone();
        let mut places = pattern.split(' ').map(|place| place.split('|'));
        places.all(|mut choices| words.next().is_some_and(|word| choices.any(|it| fits(it, word))))
    })
}

pub(crate) fn is_command(words: &[&str]) -> bool {
    is_among(COMMANDS, words.iter().copied())
}

pub(crate) fn is_section(header: &str) -> bool {
    is_among(SECTIONS, header.split(' ').chain(["]"]))
}

pub(crate) fn is_requirement(line: &str) -> bool {
    is_among(REQUIREMENTS, line.split_whitespace())
}

pub(crate) fn is_stored_type(name: &str) -> bool {
    is_among(STORED_TYPES, [name].into_iter())
}

//! Formats and explicit texels.

use shakedown_test_files::Scalar::{Float, Int};
use shakedown_test_files::{Texture, TextureFormat, TextureTarget};

#[test]
fn a_format_has_its_vulkan_name_and_its_bytes() {
    for (qualifier, name, bytes, texel) in [
        ("rg8i", "R8G8_SINT", &[254, 3][..], [-2, 3, 0, 1].map(Int)),
        ("rgba8", "R8G8B8A8_UNORM", &[51, 0, 255, 0], [0.2, 0.0, 1.0, 0.0].map(Float)),
        ("depth_component32f", "D32_SFLOAT", &[0, 0, 0, 64], [2.0, 0.0, 0.0, 1.0].map(Float)),
    ] {
        let format = TextureFormat::from_vulkan_name(name).unwrap();
        let mut encoded = Vec::new();
        format.encode(texel, &mut encoded);
        assert_eq!((format.qualifier(), &*encoded), (qualifier, bytes));
        assert_eq!(format.decode(bytes), texel);
    }
    assert_eq!(TextureFormat::from_vulkan_name("D8_SINT"), None);
}

#[test]
fn levels_shrink_but_for_their_layers_and_may_share_one_buffer() {
    let (format, texels) =
        (TextureFormat::from_qualifier("r8i"), |all: [i32; 2]| all.map(|it| [Int(it); 4]).to_vec());
    let (target, size) = (TextureTarget::D2Array, [4, 1, 3]);
    let shared = Texture::from_one_buffer(target, size, format.clone(), 3, texels([5, 6]));
    assert_eq!((shared.size(2), shared.bytes(2)), ([1, 1, 3], vec![5, 6, 5]));
    assert!(shared.is_from_one_buffer());
    let own = Texture::explicit(target, size, format, vec![texels([5, 6]), texels([6, 5])]);
    assert!(!own.is_from_one_buffer());
}

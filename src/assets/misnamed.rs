//! Telling what an unreadable file really is.

use super::image::{DAMAGED, Refusal};

const CONVERT: &str = "export it from your editor in the format that its name says; renaming does not convert it";

/// How each kind starts, what it is, and the cure.
const KINDS: [(&[u8], &str, &str); 11] = [
    (b"\xFF\xD8\xFF", "a JPEG picture", "export a PNG from the original, since JPEG blurs the colours"),
    (b"GIF8", "a GIF picture", CONVERT),
    (b"BM", "a BMP picture", CONVERT),
    (b"RIFF", "a WebP picture or a WAV sound", CONVERT),
    (b"II*\0", "a TIFF picture", CONVERT),
    (b"MM\0*", "a TIFF picture", CONVERT),
    (b"8BPS", "a Photoshop document", CONVERT),
    (b"gimp xcf", "a GIMP document", CONVERT),
    (b"PK\x03\x04", "a ZIP archive", "unpack it first"),
    (b"\x89PNG\n", "a PNG whose line ends were converted", "restore it, and mark it as binary in .gitattributes"),
    (b"version https://git-lfs", "a pointer of Git LFS", "fetch the file itself with `git lfs pull`"),
];

/// A better reason than its parser's to refuse these bytes, if there is one.
pub fn explain(bytes: &[u8], refusal: Refusal) -> Refusal {
    match KINDS.iter().find(|(start, ..)| bytes.starts_with(start)) {
        _ if refusal.code != DAMAGED => refusal,
        _ if bytes.is_empty() => Refusal::new(DAMAGED, "it is empty", refusal.hint),
        Some((_, kind, cure)) => Refusal::new(DAMAGED, format!("it is {kind}"), *cure),
        None => refusal,
    }
}

//! From a file's bytes to text.

use lagline_engine::{Error, Result};

use super::format::Format;

/// Stands for bytes that are not valid in the encoding, so that only their row fails. Unicode keeps it from any text.
pub const INVALID: char = '\u{ffff}';
/// The characters at 0x80 to 0x9f, where Windows-1252 differs from ISO-8859-1.
const WINDOWS_1252: &str = "€\u{ffff}‚ƒ„…†‡ˆ‰Š‹Œ\u{ffff}Ž\u{ffff}\u{ffff}‘’“”•–—˜™š›œ\u{ffff}žŸ";
/// The host decodes gzip and Parquet, so these two are met only in an older save.
const SIGNATURES: [(&[u8], &str); 5] = [
    (b"\x1f\x8b", "gzip"),
    (b"PAR1\x15", "Parquet"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
    (b"BZh91AY&SY", "bzip2"),
    (b"PK\x03\x04", "zip"),
];

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
    Latin1,
    Windows1252,
}

impl Encoding {
    pub fn named(name: &str) -> Result<Encoding> {
        match name.to_uppercase().replace(['-', '_'], "").as_str() {
            "UTF8" | "" => Ok(Encoding::Utf8),
            "UTF16" | "UTF16BE" => Ok(Encoding::Utf16(u16::from_be_bytes)),
            "UTF16LE" => Ok(Encoding::Utf16(u16::from_le_bytes)),
            "ISO88591" => Ok(Encoding::Latin1),
            "WINDOWS1252" => Ok(Encoding::Windows1252),
            _ => Err(Error::unsupported(format_args!("The encoding {name}"))
                .with_hint("Choose from UTF8, UTF16, UTF16LE, UTF16BE, ISO88591 and WINDOWS1252.")),
        }
    }

    fn decode(self, bytes: &[u8], invalid: char) -> String {
        match self {
            Encoding::Utf8 => bytes.utf8_chunks().fold(String::new(), |mut text, chunk| {
                text.push_str(chunk.valid());
                text.extend((!chunk.invalid().is_empty()).then_some(invalid));
                text
            }),
            Encoding::Utf16(unit) => {
                const UNPAIRED: u16 = 0xd800;
                let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(UNPAIRED, unit));
                char::decode_utf16(units).map(|character| character.unwrap_or(invalid)).collect()
            }
            Encoding::Latin1 => bytes.iter().copied().map(char::from).collect(),
            Encoding::Windows1252 => {
                let special = |byte: u8| WINDOWS_1252.chars().nth(byte.checked_sub(0x80)?.into());
                let decoded = bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into()));
                decoded.map(|character| if character == INVALID { invalid } else { character }).collect()
            }
        }
    }
}

/// A byte order mark overrules the format's encoding.
pub fn decode(bytes: &[u8], format: &Format) -> Result<String> {
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Err(Error::unsupported(format_args!("Loading a {kind} file"))
            .with_hint("Put CSV or JSON on the stage, plain or gzipped, or Parquet."));
    }
    let encoding = match bytes {
        [0xef, 0xbb, 0xbf, ..] => Encoding::Utf8,
        [0xff, 0xfe, ..] => Encoding::Utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Encoding::Utf16(u16::from_be_bytes),
        _ => Encoding::named(format.text("ENCODING"))?,
    };
    if let (Encoding::Utf8, [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]) = (encoding, bytes) {
        let hint = "Set the file format's ENCODING to UTF16LE or UTF16BE, or save the file as UTF-8.";
        return Err(Error::snowflake("The file looks like UTF-16, but has no byte order mark.").with_hint(hint));
    }
    let invalid = if format.is("REPLACE_INVALID_CHARACTERS") { char::REPLACEMENT_CHARACTER } else { INVALID };
    let mut text = encoding.decode(bytes, invalid);
    if format.is("SKIP_BYTE_ORDER_MARK") && text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

pub fn invalid_bytes() -> Error {
    Error::snowflake("Invalid UTF8 detected, or bytes that are not of the file's encoding.")
        .with_hint("Set the file format's ENCODING, or REPLACE_INVALID_CHARACTERS = TRUE.")
}

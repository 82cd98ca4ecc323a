//! gzip, zstd and Brotli.

use command::{About, BLOCK, Done, Flags, Out, Program, Result, blocks, fail, open};
use flate2::{Compression, GzBuilder, bufread};
use std::{
    fs::{self, File},
    io::{BufReader, Read},
};

fn main() -> std::process::ExitCode {
    command::main(&[
        Program::new(
            "gzip",
            "[FILE]...",
            "c|stdout d|decompress|uncompress t|test k|keep f|force n|no-name q|quiet #= fast best",
            gzip,
        ),
        Program::new("compressops", "zstd|brotli|gzip|zlib|deflate [FILE]", "d|decompress l|level|#=", compressops),
    ])
}

/// With no level, it decompresses.
fn coder(codec: &str, level: Option<u32>, file: File) -> Result<Box<dyn Read>> {
    let from = BufReader::with_capacity(BLOCK, file);
    Ok(match (codec, level) {
        ("gzip", None) => Box::new(bufread::MultiGzDecoder::new(from)),
        ("zlib", None) => Box::new(bufread::ZlibDecoder::new(from)),
        ("deflate", None) => Box::new(bufread::DeflateDecoder::new(from)),
        ("zstd", None) => Box::new(zstd::Decoder::with_buffer(from)?),
        ("brotli", None) => Box::new(brotli::Decompressor::new(from, BLOCK)),
        ("gzip", Some(level @ ..=9)) => {
            Box::new(GzBuilder::new().operating_system(3).buf_read(from, Compression::new(level)))
        }
        ("zlib", Some(level @ ..=9)) => Box::new(bufread::ZlibEncoder::new(from, Compression::new(level))),
        ("deflate", Some(level @ ..=9)) => Box::new(bufread::DeflateEncoder::new(from, Compression::new(level))),
        ("zstd", Some(level @ ..=19)) => {
            let mut encoder = zstd::stream::read::Encoder::with_buffer(from, level as i32)?;
            encoder.include_checksum(true)?;
            Box::new(encoder)
        }
        ("brotli", Some(level @ ..=11)) => Box::new(brotli::CompressorReader::new(from, BLOCK, level, 22)),
        _ => fail!("give zstd (levels to 19), brotli (to 11), or gzip, zlib or deflate (to 9)"),
    })
}

fn copy(from: impl Read, mut to: Option<&mut Out>) -> Result<()> {
    blocks(from, BLOCK, |block| {
        to.iter_mut().for_each(|to| to.put(&*block));
        Ok(())
    })
}

fn compressops(flags: &Flags, out: &mut Out) -> Done {
    let codec = flags.operands.first().map_or("", String::as_str);
    let level = flags.number("l")?.unwrap_or(if codec == "zstd" { 3 } else { 6 });
    copy(coder(codec, Some(level).filter(|_| !flags.has("d")), open(flags.file(1)?)?)?, Some(out)).about(codec)?;
    Ok(0)
}

fn gzip(flags: &Flags, out: &mut Out) -> Done {
    let level = match flags.last_of(&["#", "fast", "best"]) {
        _ if flags.has("d") || flags.has("t") => None,
        Some(("fast", _)) => Some(1),
        Some(("best", _)) => Some(9),
        _ => Some(flags.number("#")?.unwrap_or(6)),
    };
    flags.each_file(0, |name, file| {
        let from = coder("gzip", level, file)?;
        if name == "-" || flags.has("c") || flags.has("t") {
            return copy(from, Some(&mut *out).filter(|_| !flags.has("t"))).about(if name == "-" {
                "stdin"
            } else {
                name
            });
        }
        let target = match name.strip_suffix(".gz") {
            _ if level.is_some() => format!("{name}.gz"),
            Some(stem) => stem.into(),
            None => fail!("{name}: unknown suffix"),
        };
        if fs::exists(&target)? && !flags.has("f") {
            fail!("{target} already exists; not overwritten");
        }
        let copied = copy(from, Some(&mut Out::create(&target)?));
        if copied.is_err() || !flags.has("k") {
            fs::remove_file(if copied.is_ok() { name } else { &target })?;
        }
        copied.about(name)
    })
}

//! Hashes and checksums, and ChaCha20-Poly1305.

mod cipher;

use command::{BLOCK, Done, Failure, Flags, Out, Program, Result, blocks, fail, open, read};
use digest::Digest;
use std::fs::File;
use xxhash_rust::{xxh3::Xxh3, xxh32::Xxh32, xxh64::Xxh64};

type Hash = fn(File) -> Result<String>;

static CRC64: crc::Crc<u64, crc::Table<16>> = crc::Crc::<u64, crc::Table<16>>::new(&crc::CRC_64_XZ);

/// Each of these prints the digest alone.
const HASHES: [(&str, Hash); 21] = [
    ("hash_md4", digest::<md4::Md4>),
    ("hash_sha1", digest::<sha1::Sha1>),
    ("hash_sha224", digest::<sha2::Sha224>),
    ("hash_sha384", digest::<sha2::Sha384>),
    ("hash_sha3_256", digest::<sha3::Sha3_256>),
    ("hash_sha3_384", digest::<sha3::Sha3_384>),
    ("hash_sha3_512", digest::<sha3::Sha3_512>),
    ("hash_keccak_256", digest::<sha3::Keccak256>),
    ("hash_blake2b", digest::<blake2::Blake2b512>),
    ("hash_blake2s", digest::<blake2::Blake2s256>),
    ("hash_ripemd160", digest::<ripemd::Ripemd160>),
    ("hash_sm3", digest::<sm3::Sm3>),
    ("hash_whirlpool", digest::<whirlpool::Whirlpool>),
    ("hash_blake3", |file| {
        fold(file, blake3::Hasher::new(), |state, block| _ = state.update(block), |state| *state.finalize().as_bytes())
    }),
    ("hash_adler32", |file| {
        fold(file, adler2::Adler32::new(), adler2::Adler32::write_slice, |state| state.checksum().to_be_bytes())
    }),
    ("hash_crc32", |file| {
        fold(file, crc32fast::Hasher::new(), crc32fast::Hasher::update, |state| state.finalize().to_be_bytes())
    }),
    ("hash_crc64", |file| {
        fold(file, CRC64.digest(), |state, block| state.update(block), |state| state.finalize().to_be_bytes())
    }),
    ("hash_xxhash32", |file| fold(file, Xxh32::new(0), Xxh32::update, |state| state.digest().to_be_bytes())),
    ("hash_xxhash64", |file| fold(file, Xxh64::new(0), Xxh64::update, |state| state.digest().to_be_bytes())),
    ("hash_xxhash3", |file| fold(file, Xxh3::new(), Xxh3::update, |state| state.digest().to_be_bytes())),
    ("hash_xxhash128", |file| fold(file, Xxh3::new(), Xxh3::update, |state| state.digest128().to_be_bytes())),
];
/// These print as GNU's do.
const SUMS: [(&str, Hash); 3] =
    [("md5sum", digest::<md5::Md5>), ("sha256sum", digest::<sha2::Sha256>), ("sha512sum", digest::<sha2::Sha512>)];

fn main() -> std::process::ExitCode {
    let hashes = HASHES.map(|(name, _)| Program::new(name, "[FILE]", "", bare));
    let sums = SUMS.map(|(name, _)| Program::new(name, "[FILE]...", "b|binary t|text c|check tag quiet status", sum));
    command::main(&hashes.into_iter().chain(sums).chain([cipher::CIPHER]).collect::<Vec<_>>())
}

fn fold<S, B: AsRef<[u8]>>(file: File, mut state: S, add: fn(&mut S, &[u8]), end: fn(S) -> B) -> Result<String> {
    blocks(file, BLOCK, |block| {
        add(&mut state, block);
        Ok(())
    })?;
    Ok(end(state).as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn digest<D: Digest>(file: File) -> Result<String> {
    fold(file, D::new(), |state, block| state.update(block), |state| state.finalize().to_vec())
}

fn hash(flags: &Flags, file: File) -> Result<String> {
    HASHES.iter().chain(&SUMS).find(|(name, _)| *name == flags.program).ok_or("no such hash")?.1(file)
}

fn bare(flags: &Flags, out: &mut Out) -> Done {
    out.line(hash(flags, open(flags.file(0)?)?)?);
    Ok(0)
}

fn sum(flags: &Flags, out: &mut Out) -> Done {
    if flags.has("c") {
        return check(flags, out);
    }
    flags.each_file(0, |name, file| {
        let digest = hash(flags, file)?;
        out.line(match flags.last_of(&["tag", "b", "t"]) {
            Some(("tag", _)) => format!("{} ({name}) = {digest}", flags.program.trim_end_matches("sum").to_uppercase()),
            Some(("b", _)) => format!("{digest} *{name}"),
            _ => format!("{digest}  {name}"),
        });
        Ok(())
    })
}

fn check(flags: &Flags, out: &mut Out) -> Done {
    let list = String::from_utf8(read(flags.file(0)?)?)?;
    let (mut checked, mut failed) = (0, 0);
    for line in list.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let tagged = line.split_once(" (").and_then(|(_, rest)| rest.rsplit_once(") = "));
        let plain = line.split_once(' ').map(|(digest, name)| (name.strip_prefix([' ', '*']).unwrap_or(name), digest));
        let Some((name, digest)) = tagged.or(plain) else { fail!("improperly formatted checksum line: {line}") };
        let verdict = match open(name).and_then(|file| hash(flags, file)).map_err(|why| flags.warn(why)) {
            Ok(found) if found.eq_ignore_ascii_case(digest) => "OK",
            Ok(_) => "FAILED",
            Err(_) => "FAILED open or read",
        };
        (checked, failed) = (checked + 1, failed + u32::from(verdict != "OK"));
        if !flags.has("status") && (verdict != "OK" || !flags.has("quiet")) {
            out.line(format!("{name}: {verdict}"));
        }
    }
    match (checked, failed) {
        (0, _) => fail!("no properly formatted checksum lines found"),
        (_, 0) => Ok(0),
        _ if flags.has("status") => Ok(1),
        _ => Err(Failure(format!("WARNING: {failed} of {checked} computed checksums did NOT match"))),
    }
}

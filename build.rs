//! Compiles the wasm crates and embeds the whole extension, so that `cargo install` needs only the wasm target.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The folders under `crates/` that become `wasm/NAME.js` and `wasm/NAME_bg.wasm`.
const WASM_CRATES: [&str; 4] = ["worker", "ui", "runner", "wasi"];
const WASM_TARGET: &str = "wasm32-unknown-unknown";

fn main() {
    for input in ["crates", "demo/shop", "extension", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    if let Err(error) = embed() {
        println!("cargo::error={error}");
    }
}

fn embed() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let profile = if env::var("PROFILE")? == "release" { "wasm-release" } else { "wasm-dev" };
    let nested = nested_target_dir(&out)?;
    let bound = nested.join("bindgen").join(profile);
    fs::create_dir_all(&bound)?;
    let lock = fs::File::create(bound.join("lock"))?;
    lock.lock()?;

    let mut files = Vec::new();
    list(&root.join("extension"), "", &mut files)?;
    for name in WASM_CRATES.into_iter().filter(|name| root.join("crates").join(name).exists()) {
        let wasm = compile(name, profile, &nested)?;
        bindgen(name, &wasm, &bound.join(name))?;
        list(&bound.join(name), "wasm/", &mut files)?;
    }
    if cfg!(feature = "toolbox") {
        list(&toolbox(&root, &nested)?, "toolbox/", &mut files)?;
    }
    files.sort();

    let mut table = String::from("&[\n");
    for (name, path) in files {
        writeln!(table, "    ({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("extension.rs"), table + "]")?)
}

/// `target/wasm`, whatever the outer profile and target, so that they all share one wasm build.
fn nested_target_dir(out: &Path) -> Result<PathBuf> {
    let above_profile = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?;
    let crossing = above_profile.ends_with(env::var("TARGET")?);
    Ok(above_profile.parent().filter(|_| crossing).unwrap_or(above_profile).join("wasm"))
}

/// One cargo run for each crate, so that the pages' features never reach the worker.
fn compile(name: &str, profile: &str, nested: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--package", &format!("tabwire-{name}"), "--target", WASM_TARGET, "--profile", profile]);
    cargo.arg("--target-dir").arg(nested);
    // The outer build's flags are for another target, and clippy's wrapper would make this a different build.
    for inherited in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_BUILD_DIR"] {
        cargo.env_remove(inherited);
    }
    if profile == "wasm-release" {
        // Panic messages would otherwise name the builder's home folder. `scripts/build` passes the same flag.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=/cargo", cargo_home()?.display()));
    }
    if !cargo.status()?.success() {
        // Cargo shows a build script's stderr, and so the compiler's errors, only when the script fails.
        eprintln!("tabwire-{name} did not build. If the wasm target is missing: rustup target add {WASM_TARGET}");
        std::process::exit(1);
    }
    Ok(nested.join(WASM_TARGET).join(profile).join(format!("tabwire_{name}.wasm")))
}

/// Builds and checks the toolbox's modules, and gives their folder.
fn toolbox(root: &Path, nested: &Path) -> Result<PathBuf> {
    println!("cargo::rerun-if-changed=toolbox");
    let target = nested.with_file_name("toolbox");
    let built = Command::new("node").arg(root.join("toolbox/build.mjs")).arg(&target).status();
    if !built.map_err(|error| format!("the toolbox needs Node.js: {error}"))?.success() {
        eprintln!("The toolbox did not build. It needs clang, llvm-ar, wasi-libc and: rustup target add wasm32-wasip1");
        std::process::exit(1);
    }
    Ok(target.join("dist"))
}

fn cargo_home() -> Result<PathBuf> {
    Ok(env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")))
        .ok_or("no home")?)
}

fn bindgen(name: &str, wasm: &Path, into: &Path) -> Result<()> {
    let input = fs::metadata(wasm)?;
    let (stamp_file, stamp) = (into.with_extension("stamp"), format!("{:?} {}", input.modified()?, input.len()));
    if into.exists() && fs::read_to_string(&stamp_file).is_ok_and(|old| old == stamp) {
        return Ok(());
    }
    if into.exists() {
        fs::remove_dir_all(into)?;
    }
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name(name).web(true)?.typescript(false).omit_default_module_path(false);
    bindgen.generate(into).map_err(|error| format!("bindgen of {name}: {error:#}").replace('\n', " "))?;
    Ok(fs::write(stamp_file, stamp)?)
}

/// Every file that the extension ships: no dot-files and no type declarations.
fn list(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name.ends_with(".d.ts") {
            continue;
        }
        if entry.path().is_dir() {
            list(&entry.path(), &format!("{prefix}{name}/"), files)?;
        } else {
            files.push((format!("{prefix}{name}"), entry.path()));
        }
    }
    Ok(())
}

# Sourced by the other scripts: finds each tool that they need, and installs it or names the command that will.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/tabwire/tools
export TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
WASM=wasm32-unknown-unknown
WASI=wasm32-wasip1
export PATH=$TOOLS/bin:$PATH

has() { command -v "$1" >/dev/null; }
step() { printf '\n== %s\n' "$*" >&2; }
fail() { echo "error: $*" >&2; exit 1; }

need_rust() {
  has cargo || fail "cargo is missing. Install Rust from https://rustup.rs"
  [[ -d $(rustc --print target-libdir --target $WASM) ]] || rustup target add $WASM
}

need_bindgen() {
  local version
  version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
  if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version" ]] || ! has wasm-bindgen-test-runner; then
    step "installing wasm-bindgen $version"
    cargo install --debug --locked --force --root "$TOOLS" wasm-bindgen-cli --version "$version"
  fi
}

need_wasm_pack() {
  need_bindgen
  # An older one cannot build with a profile of ours.
  [[ $(wasm-pack build --help 2>/dev/null) != *'--profile '* ]] || return 0
  step "installing wasm-pack"
  mkdir -p "$TOOLS/bin"
  if has micromamba && micromamba create -q -y -p "$TOOLS/conda" -c conda-forge wasm-pack; then
    ln -sf "$TOOLS/conda/bin/wasm-pack" "$TOOLS/bin/"
  else
    cargo install --debug --locked --force --root "$TOOLS" wasm-pack --version 0.14.0
  fi
}

need_node() {
  has npm || fail "Node.js 20 or later is missing. Install it from https://nodejs.org"
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --ignore-scripts
}

# Each argument is PROGRAM:DEBIAN_PACKAGE.
need_programs() {
  local wanted missing=()
  for wanted; do has "${wanted%:*}" || missing+=("${wanted#*:}"); done
  ((${#missing[@]})) || return 0
  has apt-get || fail "install these with your package manager: ${missing[*]}"
  [[ $(id -u) == 0 ]] || fail "run: sudo apt-get install -y ${missing[*]}"
  step "installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian's packages. Elsewhere, bring a clang that can build for WASI, or name built modules in TABWIRE_TOOLBOX.
need_toolbox() {
  has node || fail "the toolbox is built by Node.js. Install it from https://nodejs.org"
  [[ -z ${TABWIRE_TOOLBOX:-} ]] || return 0
  [[ -d $(rustc --print target-libdir --target $WASI) ]] || rustup target add $WASI
  local libc=()
  [[ -d /usr/include/wasm32-wasi || ${CFLAGS_wasm32_wasip1:-} ]] || libc=(wasi-libc:wasi-libc)
  need_programs clang:clang llvm-ar:llvm ${libc[@]+"${libc[@]}"}
}

need_chromium() {
  [[ -n ${TABWIRE_CHROMIUM:-} || -d "/Applications/Google Chrome.app" ]] || has google-chrome || need_programs chromium:chromium
}

# The crates that become wasm/NAME.js and wasm/NAME_bg.wasm.
wasm_crates() {
  local name
  for name in worker ui runner wasi; do [[ ! -d crates/$name ]] || echo $name; done
}

# What a measurement needs: a release build in TABWIRE_BIN, unless that names one already.
need_release() {
  need_node
  need_chromium
  [[ -z ${TABWIRE_BIN:-} ]] || return 0
  need_rust
  cargo build --locked --release
  export TABWIRE_BIN=$TARGET_DIR/release/tabwire
}

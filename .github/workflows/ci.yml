name: CI
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 5 * * 1'
permissions:
  contents: read
jobs:
  test:
    # As root in Debian, scripts/test installs Chromium and the rest by itself. Ubuntu's Chromium is a Snap.
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: git config --global --add safe.directory "$PWD" && rustup component add clippy rustfmt
      - run: .ci/run
  platforms:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown
      - run: cargo +1.95 test --locked -p tabwire
  advisories:
    # Not in scripts/test: it needs the internet, and its result changes without a commit.
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked cargo-audit
      - run: cargo audit --file Cargo.lock
      - run: cargo audit --file toolbox/Cargo.lock
        if: '!cancelled()'
      - run: npm audit --package-lock-only
        if: '!cancelled()'

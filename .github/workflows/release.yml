name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  RUSTUP_TOOLCHAIN: '1.95'
jobs:
  toolbox:
    # Its modules are the same for every platform, and Debian has what builds them.
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: source scripts/tools.sh && need_toolbox && TABWIRE_RELEASE=1 node toolbox/build.mjs
      - uses: actions/upload-artifact@v4
        with: { name: toolbox, path: target/toolbox/dist }
  build:
    needs: toolbox
    strategy:
      matrix:
        # The oldest Ubuntu, so that the binary runs on old versions of glibc too.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown
      - uses: actions/download-artifact@v4
        with: { name: toolbox, path: target/modules }
      - run: TABWIRE_TOOLBOX=target/modules scripts/package
      # One platform supplies the files that are the same for all.
      - if: matrix.os != 'ubuntu-22.04'
        run: rm dist/tabwire-{store.zip,store-new-tab.zip,unpacked.zip,source.tar.gz}
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist/tabwire-*
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      TABWIRE_RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { pattern: dist-*, path: dist, merge-multiple: true }
      - run: scripts/package --index
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*

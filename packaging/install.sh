#!/bin/sh
# Installs, updates or removes tabwire for this user, on Linux or macOS.
# Usage: install.sh [install|update] [ARCHIVE]     ARCHIVE is a local release, with SHA256SUMS beside it
#        install.sh uninstall [--purge]
# TABWIRE_INSTALL_DIR is where the binary goes (default ~/.local/bin). TABWIRE_RELEASES is where releases come from.
set -eu

# `scripts/package` puts the published address here.
published=''
releases=${TABWIRE_RELEASES:-$published}
folder=${TABWIRE_INSTALL_DIR:-$HOME/.local/bin}

fail() { echo "error: $*" >&2; exit 1; }

platform() {
  case $(uname -s)-$(uname -m) in
    Linux-x86_64) echo x86_64-unknown-linux-gnu ;;
    Linux-aarch64) echo aarch64-unknown-linux-gnu ;;
    Darwin-x86_64) echo x86_64-apple-darwin ;;
    Darwin-arm64) echo aarch64-apple-darwin ;;
    *) fail "there is no release for $(uname -sm). Build it with cargo." ;;
  esac
}

download() {
  [ -n "$releases" ] || fail "no download address is set. Give a local archive, or set TABWIRE_RELEASES."
  curl -fsSL --proto-redir =https --max-time 600 -o "$work/$1" "$releases/latest/download/$1" || fail "could not download $1 from $releases."
}

verify() {
  sums=$(dirname "$1")/SHA256SUMS
  [ -f "$sums" ] || fail "$sums is missing, so the archive cannot be checked. Nothing was installed."
  expected=$(tr -d '\r' <"$sums" | awk -v name="$(basename "$1")" '$2 == name || $2 == "*" name { print tolower($1) }')
  if command -v sha256sum >/dev/null; then actual=$(sha256sum <"$1"); else actual=$(shasum -a 256 <"$1"); fi
  [ "${actual%% *}" = "$expected" ] || fail "$1 does not match its checksum in $sums. Nothing was installed."
}

place() {
  work=$(mktemp -d)
  trap 'rm -rf "$work" "$folder/.tabwire.new"' EXIT
  archive=${1:-}
  if [ -z "$archive" ]; then
    name=tabwire-$(platform).tar.gz
    download "$name"
    download SHA256SUMS
    archive=$work/$name
  fi
  [ -f "$archive" ] || fail "$archive does not exist."
  verify "$archive"
  tar -xzf "$archive" -C "$work" tabwire/tabwire
  mkdir -p "$folder"
  # By rename, so that running clients keep their file.
  cp "$work/tabwire/tabwire" "$folder/.tabwire.new"
  chmod 755 "$folder/.tabwire.new"
  version=$("$folder/.tabwire.new" --version) || fail "this release does not run here. Nothing was installed."
  mv -f "$folder/.tabwire.new" "$folder/tabwire"
  echo "Installed $version as $folder/tabwire"
}

# A function, so that a download cut short runs nothing.
main() {
  action=install
  case ${1:-} in install | update | uninstall) action=$1 && shift ;; esac
  [ "$action" = install ] || [ -x "$folder/tabwire" ] || fail "tabwire is not installed in $folder."
  case $action in
    install)
      place "$@"
      case :$PATH: in
        *:"$folder":*) echo "Next: tabwire setup" ;;
        *) echo "Next: $folder/tabwire setup   (and add $folder to your PATH)" ;;
      esac
      ;;
    update)
      place "$@"
      "$folder/tabwire" setup --refresh
      ;;
    uninstall)
      "$folder/tabwire" uninstall "$@"
      rm "$folder/tabwire"
      [ -n "${TABWIRE_INSTALL_DIR:-}" ] || rmdir "$folder" "$HOME/.local" 2>/dev/null || true
      echo "Removed $folder/tabwire"
      ;;
  esac
}

main "$@"

# Where tabwire is published. The environment overrides both. Neither is set until there is such a place.
# shellcheck shell=sh

# The address under which `latest/download/FILE` and `download/vVERSION/FILE` lie, as on a forge's releases page.
export TABWIRE_RELEASES="${TABWIRE_RELEASES:-}"
# The id that the Chrome Web Store gave the extension. With it, `tabwire setup` opens the listing.
export TABWIRE_STORE_ID="${TABWIRE_STORE_ID:-}"

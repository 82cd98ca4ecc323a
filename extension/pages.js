// Starts whichever of the extension's own pages the body names. They are all in crates/ui.
import init from "./wasm/ui.js";

init().catch((/** @type {unknown} */ error) => {
  document.body.textContent = `tabwire could not start (${String(error)}). Run "tabwire setup" to reinstall it.`;
});

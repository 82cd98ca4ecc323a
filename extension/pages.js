// Starts whichever of the extension's own pages the body names. They are all in crates/ui.
import init from "./wasm/ui.js";

init().catch((/** @type {unknown} */ error) => {
  document.body.textContent = `tabwire could not start (${String(error)}). Run "tabwire setup" to reinstall it.`;
});

Object.assign(globalThis, {
  /** Settles once `sandbox-worker.js` answers for this address. @param {string} scope */
  async guardSandbox(scope) {
    const registration = await navigator.serviceWorker.register("sandbox-worker.js", { scope });
    while (!registration.active) {
      const worker = registration.installing ?? registration.waiting;
      if (!worker) throw new Error("its service worker did not start");
      await new Promise((changed) => (worker.onstatechange = changed));
    }
  },
});

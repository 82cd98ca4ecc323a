// A service worker that serves only the sandbox page of an artifact that runs. It adds a header which the manifest cannot
// give, and which closes what a CSP leaves open: WebRTC and preconnects.
addEventListener("fetch", (/** @type {any} */ event) => {
  if (event.request.mode === "navigate") event.respondWith(withoutConnections(event.request.url));
});

/** The other headers stay, as the manifest's sandbox and CSP are among them. @param {string} url */
async function withoutConnections(url) {
  const page = await fetch(url);
  return new Response(page.body, { headers: [...page.headers, ["Connection-Allowlist", "(response-origin)"]] });
}

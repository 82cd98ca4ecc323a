// The manifest's sandbox page, which has no origin, no chrome.* and no network. It shows one artifact, in a frame of
// its own, or runs one script, in a Worker.

/** What can reach a server in spite of a CSP, or hide something that can. */
const REACHING = "link, base, meta[http-equiv], iframe, frame, fencedframe, object, embed, noscript, :is(set, animate)[attributeName$=href i]";

/** Gives whether it changed anything. @param {Document | DocumentFragment} root @returns {boolean} */
function disarm(root) {
  let changed = false;
  // An element's name can shadow a document's methods.
  const find = (/** @type {string} */ selector) => Object.getPrototypeOf(root).querySelectorAll.call(root, selector);
  for (const element of find(REACHING)) {
    element.remove();
    changed = true;
  }
  for (const link of find(":is(a, area)[*|href]")) {
    for (const name of ["href", "xlink:href"]) {
      const to = link.getAttribute(name);
      if (to === null || to.startsWith("about:srcdoc#")) continue;
      link.removeAttribute(name);
      link.setAttribute(...(to.startsWith("#") ? [name, `about:srcdoc${to}`] : ["title", to]));
      changed = true;
    }
  }
  for (const template of find("template")) changed = (template.content && disarm(template.content)) || changed;
  return changed;
}

/** Markup can read differently the second time, so it is shown only once a reading finds nothing to change. @param {{html: string, run: boolean}} _ */
function show({ html, run }) {
  const frame = Object.assign(document.createElement("iframe"), { title: "Artifact", srcdoc: "This artifact cannot be shown safely." });
  for (let round = 0; round < 5; round++) {
    const parsed = new DOMParser().parseFromString(html, "text/html");
    if (!disarm(parsed) && round > 0) {
      frame.srcdoc = html;
      break;
    }
    html = `<!doctype html>${Reflect.get(Document.prototype, "documentElement", parsed).outerHTML}`;
  }
  frame.setAttribute("sandbox", run ? "allow-scripts allow-forms" : "");
  document.body.replaceChildren(frame);
}

/** This runs in the Worker, beside the script, and so enforces nothing. @param {() => Promise<unknown>} script */
function inWorker(script) {
  const post = (/** @type {unknown} */ message) => postMessage(JSON.stringify(message));
  const threw = (/** @type {any} */ error) => post({ threw: [String(error).toWellFormed(), String(error?.stack)] });
  /** @type {((answer: any) => void)[]} */
  const fetching = [];
  let lines = 0;
  const log = (/** @type {unknown[]} */ ...parts) => {
    const shown = parts.map((part) => (typeof part === "object" && !(part instanceof Error) ? JSON.stringify(part) : String(part)));
    if (lines++ <= 200) post({ log: shown.join(" ").slice(0, 2000).toWellFormed() });
  };
  /** @param {RequestInfo | URL} input @param {RequestInit} [init] */
  async function fetch(input, init) {
    const request = new Request(input, init);
    const { url, method } = request;
    const sent = { url, method, headers: [...request.headers], body: new TextDecoder("utf-8", { fatal: true }).decode(await request.arrayBuffer()) };
    const { error, status, headers, body } = await new Promise((answer) => post({ fetch: [fetching.push(answer) - 1, sent] }));
    if (error) throw new TypeError(error);
    return new Response(body ? Uint8Array.from(atob(body), (byte) => byte.charCodeAt(0)) : null, { status, headers });
  }
  Object.assign(console, { log, info: log, warn: log, error: log });
  onunhandledrejection = ({ reason }) => threw(reason);
  onmessage = ({ data }) => {
    if ("id" in data) return fetching[data.id](data);
    Object.assign(globalThis, { log, fetch }, data);
    post("started");
    script().then((result) => post({ done: JSON.stringify(result) ?? "null" })).catch(threw);
  };
}

/** @param {MessagePort} line */
function runScript(line) {
  line.onmessage = ({ data }) => {
    const { source, given } = JSON.parse(data);
    // The source comes first, so that errors give its own line numbers.
    const worker = new Worker(URL.createObjectURL(new Blob([`inWorker(async () => {${source}\n});${inWorker}`])));
    const stop = (/** @type {string} */ why, where = "") => {
      worker.terminate();
      line.postMessage(JSON.stringify({ threw: [why, where] }));
    };
    // The service worker must not be flooded.
    let room = 32 << 20;
    worker.onmessage = ({ data }) => {
      room -= typeof data === "string" ? Math.max(data.length, 50_000) : Infinity;
      if (room > 0) line.postMessage(data);
      else stop("it sent too much out of its sandbox.");
    };
    worker.onerror = ({ message, lineno }) => stop(message ?? "it did not start.", `blob:${lineno}:0`);
    worker.postMessage(given);
    line.onmessage = ({ data }) => worker.postMessage(JSON.parse(data));
  };
}

onmessage = ({ source, data, ports: [line] }) => {
  if (source !== parent) return;
  if (line) runScript(line);
  else show(JSON.parse(data));
};

// Starts the wasm worker and feeds it Chrome's callbacks. Every decision is made in Rust.
import { askSite } from "./site-tools.js";
import init, * as wasm from "./wasm/worker.js";

/* global answerTabwire -- defined in the page's isolated world by collector/requests.js */

// A service worker must add its listeners before anything is awaited, so the promise is the queue.
let ready = init().then(() => wasm.start());

/** @param {string} name @param {unknown[]} args */
const forward = (name, args) => void ready.then(() => wasm.on_event(name, args));

const events = {
  "alarms.onAlarm": chrome.alarms.onAlarm,
  "commands.onCommand": chrome.commands.onCommand,
  "debugger.onDetach": chrome.debugger.onDetach,
  "debugger.onEvent": chrome.debugger.onEvent,
  "downloads.onChanged": chrome.downloads.onChanged,
  "notifications.onButtonClicked": chrome.notifications.onButtonClicked,
  "notifications.onClicked": chrome.notifications.onClicked,
  "omnibox.onInputEntered": chrome.omnibox.onInputEntered,
  "permissions.onAdded": chrome.permissions.onAdded,
  "permissions.onRemoved": chrome.permissions.onRemoved,
  "runtime.onInstalled": chrome.runtime.onInstalled,
  "runtime.onStartup": chrome.runtime.onStartup,
  "tabs.onActivated": chrome.tabs.onActivated,
  "tabs.onCreated": chrome.tabs.onCreated,
  "tabs.onRemoved": chrome.tabs.onRemoved,
  "tabs.onReplaced": chrome.tabs.onReplaced,
  "webNavigation.onCommitted": chrome.webNavigation.onCommitted,
  "webNavigation.onCreatedNavigationTarget": chrome.webNavigation.onCreatedNavigationTarget,
};
for (const [name, event] of Object.entries(events)) {
  event.addListener((/** @type {unknown[]} */ ...args) => forward(name, args));
}
// Chrome opens the side panel only while the key press is being handled, which is over before Rust can start.
chrome.commands.onCommand.addListener((name, tab) => {
  if (name === "open-panel" && tab) void chrome.sidePanel.open({ windowId: tab.windowId });
});

// This API appears only once its permission is granted. Adding the same listener again does nothing.
const onMenu = (/** @type {unknown[]} */ ...args) => forward("contextMenus.onClicked", args);
const watchMenus = () => chrome.contextMenus?.onClicked.addListener(onMenu);
chrome.permissions.onAdded.addListener(watchMenus);
watchMenus();
for (const name of /** @type {const} */ (["onMessage", "onMessageExternal"])) {
  chrome.runtime[name].addListener((...args) => {
    forward(`runtime.${name}`, args);
    return true; // The answer comes later.
  });
}

/** One for each event that Rust listens to only at times, so that it can take the same one away. @type {Record<string, Function>} */
const listeners = {};
/** @param {string} name */
const listenerFor = (name) => (listeners[name] ??= (/** @type {unknown[]} */ ...args) => forward(name, args));

// An event that woke the worker is lost unless its listener is there at once. Rust removes those that no hook needs.
const hookable = {
  action: "Clicked",
  alarms: "Alarm",
  bookmarks: "Created Removed Changed Moved ChildrenReordered",
  commands: "Command",
  contextMenus: "Clicked",
  downloads: "Created Changed Erased",
  history: "Visited VisitRemoved",
  idle: "StateChanged",
  notifications: "Clicked",
  runtime: "Startup Installed Suspend",
  storage: "Changed",
  tabs: "Created Updated Removed Activated Attached ZoomChange",
  webNavigation: "BeforeNavigate Committed Completed",
  windows: "Created Removed FocusChanged",
};
for (const [api, names] of Object.entries(hookable)) {
  for (const name of names.split(" ")) Reflect.get(chrome, api)?.[`on${name}`].addListener(listenerFor(`hook:${api}.on${name}`));
}

/** @param {chrome.runtime.Port} port */
function watchPort(port) {
  port.onMessage.addListener((message) => forward("port.onMessage", [port, message]));
  port.onDisconnect.addListener(() => forward("port.onDisconnect", [port, chrome.runtime.lastError?.message]));
}

/** A WebSocket with as much of a port's shape as the link uses, so that it is the same over either. @param {string} url */
function openSocket(url) {
  const socket = new WebSocket(url);
  const port = {
    postMessage: (/** @type {unknown} */ message) => socket.send(JSON.stringify(message)),
    disconnect: () => socket.close(),
  };
  socket.onmessage = ({ data }) => forward("port.onMessage", [port, JSON.parse(data)]);
  socket.onclose = ({ reason }) => forward("socket.onClose", [port, reason]);
  return port;
}

chrome.runtime.onConnect.addListener((port) => {
  forward("runtime.onConnect", [port]);
  watchPort(port);
});

/**
 * Chrome runs this on a script's result in the page: it calls a function, awaits a promise, and describes what JSON cannot hold.
 * @this {unknown}
 */
async function plainValue() {
  /** @param {any} value @param {number} depth @returns {unknown} */
  const plain = (value, depth) => {
    if (typeof value === "bigint" || typeof value === "symbol" || typeof value === "function") return String(value);
    if (typeof value !== "object" || value === null) return value;
    if (depth > 12 || budget-- < 0) return "…";
    if (value.nodeType) return value.outerHTML?.slice(0, 300) ?? value.textContent;
    if (value instanceof Error || value instanceof RegExp || value === globalThis) return String(value);
    if (value[Symbol.iterator]) return [...value].map((item) => plain(item, depth + 1));
    if (typeof value.toJSON === "function") return plain(value.toJSON(), depth + 1);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item, depth + 1)]));
  };
  let budget = 20_000;
  return plain(await (typeof this === "function" ? this() : this), 0);
}

Object.assign(globalThis, {
  glue: {
    watchPort,
    openSocket,
    askSite,
    listenerFor,
    /** Chrome copies this function into the page. @param {string} request */
    askCollector: (request) => (typeof answerTabwire === "function" ? answerTabwire(request) : null),
    // After a panic the next call gets a fresh instance. It must come before any timer of the old one.
    restartAfterPanic: () => void (ready = Promise.resolve().then(() => wasm.start())),
    plainValue,
  },
});

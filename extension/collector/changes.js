// The document's log of what changed and when. It runs only while an agent is at work here.
/* exported changeLog, observeRoot, stopObserving, untilChange, runningAnimations, pageAnimations */

const WAKING_EVENTS = ["pointerdown", "pointerover", "keydown", "load", "input", "change", "scroll", "toggle", "transitionend", "animationend", "readystatechange"];
const ABANDONED_MS = 120_000;
const FRAME_GAP_MS = 35;

const changeLog = {
  version: 0,
  /**
   * `beats` counts changes made while no input was near: the mark of a ticker.
   * @type {Map<Element, {version: number, at: number, beats: number, restyledAt: number}>}
   */
  touched: new Map(),
  /** The version at which an element, or text directly in it, arrived. @type {WeakMap<Node, number>} */
  added: new WeakMap(),
  /** @type {WeakMap<Node, number>} */
  rewritten: new WeakMap(),
  scrolledAt: -Infinity,
  promptedAt: -Infinity,
  restyledAt: -Infinity,
  requestsOpen: 0,
  askedAt: 0,
  /** @type {Set<() => void>} */
  waiting: new Set(),
};
/** @type {WeakSet<Node>} */
let observedRoots = new WeakSet();

const mutationObserver = new MutationObserver((records) => {
  const now = performance.now();
  if (!changeLog.requestsOpen && now - changeLog.askedAt > ABANDONED_MS) return stopObserving();
  const version = changeLog.version + 1;
  const unprompted = now - changeLog.promptedAt > 1000;
  if (changeLog.touched.size > 2000) changeLog.touched.clear();
  for (const { target, type, addedNodes, attributeName } of records) {
    const element = target instanceof Element ? target : target instanceof ShadowRoot ? target.host : target.parentElement;
    if (!element) continue;
    const entry = changeLog.touched.get(element) ?? { version: 0, at: now, beats: 0, restyledAt: -Infinity };
    if (now - entry.at > 2500) entry.beats = 0;
    if (unprompted && entry.version !== version) entry.beats++;
    if (attributeName === "style") entry.restyledAt = now;
    if (attributeName === "style" && entry.beats < 3) changeLog.restyledAt = now;
    changeLog.touched.set(element, Object.assign(entry, { version, at: now }));
    if (type === "characterData") changeLog.rewritten.set(element, version);
    for (const node of addedNodes) {
      if (node instanceof Element) changeLog.added.set(node, version);
      else changeLog.rewritten.set(element, version);
    }
  }
  noteChange();
});

/** @param {Event} [event] */
function noteChange(event) {
  if (event?.type === "scroll") changeLog.scrolledAt = performance.now();
  if (event instanceof UIEvent && event.type !== "pointerover") changeLog.promptedAt = performance.now();
  changeLog.version++;
  for (const wake of changeLog.waiting) wake();
}

/** @param {Document | ShadowRoot} root */
function observeRoot(root) {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  mutationObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  if (root === document) for (const type of WAKING_EVENTS) document.addEventListener(type, noteChange, { capture: true, passive: true });
}

function stopObserving() {
  mutationObserver.disconnect();
  observedRoots = new WeakSet();
  changeLog.touched.clear();
  for (const type of WAKING_EVENTS) document.removeEventListener(type, noteChange, true);
  changeLog.version++;
}

/** Resolves once the log is past `since`, or after `ms`. @param {{since: number, ms: number}} request */
function untilChange({ since, ms }) {
  if (changeLog.version > since) return true;
  return new Promise((resolve) => {
    const wake = () => {
      changeLog.waiting.delete(wake);
      clearTimeout(timer);
      resolve(changeLog.version > since);
    };
    const timer = setTimeout(wake, ms);
    changeLog.waiting.add(wake);
  });
}

/** The page's animations. A script that has just set a style may be running one of its own, frame by frame. */
function pageAnimations() {
  const left = changeLog.restyledAt + FRAME_GAP_MS - performance.now();
  return [...runningAnimations(document.getAnimations()), ...(left > 0 ? [{ properties: ["style"], age: 0, left }] : [])];
}

/** Each running animation: what it animates, how old it is, and the time left (null if endless). @param {Animation[]} all */
function runningAnimations(all) {
  return all.filter((animation) => animation.playState === "running" && animation.timeline === document.timeline).slice(0, 50).map((animation) => {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    const age = Number(animation.currentTime);
    const left = Number(effect.getComputedTiming().endTime) - age;
    const properties = [...new Set(effect.getKeyframes().flatMap(Object.keys))];
    return { properties, age, left: Number.isFinite(left) ? left : null };
  });
}

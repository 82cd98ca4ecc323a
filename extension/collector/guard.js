// Sees where our input really arrives, and stops it before the page gets it anywhere else.
/* global idOf, knownElement, ancestry, elementAt, focusedElement, surfacesOf */
/* exported armGuard, guardReport, disarmGuard */

const GUARDED = {
  pointer: ["pointermove", "pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"],
  keys: ["keydown", "keypress", "beforeinput"],
};

/** @type {{stop: AbortController, report: {hovered: boolean, arrived: boolean, stopped_at: number | null}} | undefined} */
let guard;

/**
 * Input may reach only these elements. With none, all input is stopped: it is meant for a frame further in.
 * The guard ends by itself after `ms`, so that it can never be in the person's way.
 * @param {{input: keyof GUARDED, ids: number[], ms: number, hold_submit?: boolean}} request
 */
function armGuard({ input, ids, ms, hold_submit: holdSubmit }) {
  disarmGuard();
  const allowed = ids.flatMap((id) => knownElement(id) ?? []).flatMap(surfacesOf);
  guard = { stop: new AbortController(), report: { hovered: false, arrived: false, stopped_at: null } };
  const { stop, report } = guard;
  const ends = performance.now() + ms;
  // Some pages replace a field with a copy after each key.
  const isRedrawn = (/** @type {Element} */ element) => allowed.some((old) => !old.isConnected && old.localName === element.localName
    && ["id", "name", "type", "aria-label", "placeholder"].every((name) => old.getAttribute(name) === element.getAttribute(name)));
  /** @param {Event} event */
  const check = (event) => {
    if (performance.now() > ends) return stop.abort();
    // Once a press has arrived, what the page does with the rest of the click is its own affair.
    if (!event.isTrusted || (input === "pointer" && report.arrived)) return;
    const at = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
    const right = report.stopped_at === null && ancestry(at).some((element) => allowed.includes(element) || (input === "keys" && isRedrawn(element)));
    if (event.type === "pointermove") return void (report.hovered = right);
    if (right) return void (report.arrived = true);
    report.stopped_at ??= idOf(at ?? document.documentElement);
    halt(event);
  };
  for (const type of GUARDED[input]) addEventListener(type, check, { capture: true, signal: stop.signal });
  if (holdSubmit) addEventListener("submit", (event) => void (performance.now() < ends && halt(event)), { capture: true, signal: stop.signal });
}

/** @param {Event} event */
function halt(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const guardReport = () => guard?.report ?? null;

function disarmGuard() {
  const report = guardReport();
  guard?.stop.abort();
  guard = undefined;
  return report;
}

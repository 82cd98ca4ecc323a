// Numbers for elements, and ways through shadow trees. The collector's files share one scope in the isolated world.
/* exported idOf, elementOf, knownElement, forgetDetached, parentOf, ancestry, shadowOf, elementAt, focusedElement */

/** @type {WeakMap<Element, number>} */
const nodeIds = new WeakMap();
/** @type {Map<number, Element>} */
const nodesById = new Map();
let lastNodeId = 0;
let forgetAt = 5000;

/** @param {Element} element */
function idOf(element) {
  let id = nodeIds.get(element);
  if (id === undefined) nodeIds.set(element, (id = ++lastNodeId));
  nodesById.set(id, element);
  return id;
}

/** @param {number} id */
function knownElement(id) {
  const element = nodesById.get(id);
  return element?.isConnected ? /** @type {HTMLElement} */ (element) : null;
}

/** @param {number} id */
function elementOf(id) {
  const element = knownElement(id);
  if (!element) throw new Error("gone");
  return element;
}

/** Lets go of removed elements, so that a long-lived page does not grow. */
function forgetDetached() {
  if (nodesById.size < forgetAt) return;
  for (const [id, element] of nodesById) if (!element.isConnected) nodesById.delete(id);
  forgetAt = nodesById.size * 2 + 5000;
}

/** Besides custom elements, only these can have a shadow root. Asking Chrome is slow. */
const SHADOW_HOSTS = new Set("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" "));

/** @param {Element} element */
function shadowOf(element) {
  const mayHost = SHADOW_HOSTS.has(element.localName) || element.localName.includes("-");
  return mayHost && element instanceof HTMLElement ? chrome.dom.openOrClosedShadowRoot(element) : null;
}

/** The parent as drawn, through slots and shadow roots. @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const parent = element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` keeps the slots of a closed root to itself.
  const slots = element.assignedSlot ? [] : [...(shadowOf(parent)?.querySelectorAll("slot") ?? [])];
  return element.assignedSlot ?? slots.find((slot) => slot.assignedNodes().includes(element)) ?? parent;
}

/** The element and everything above it. @param {Element | null} element */
function ancestry(element) {
  const chain = [];
  for (let at = element; at && chain.length < 5000; at = parentOf(at)) chain.push(at);
  return chain;
}

/** @param {(root: Document | ShadowRoot) => Element | null} pick */
function innermost(pick) {
  let element = pick(document);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow && pick(shadow);
    if (!inner || inner.getRootNode() !== shadow) return element;
    element = inner;
  }
}

/** @param {number} x @param {number} y */
const elementAt = (x, y) => innermost((root) => root.elementFromPoint(x, y));
const focusedElement = () => innermost((root) => root.activeElement);

// Walks the document as it is drawn and writes one flat string of facts.
/* global idOf, knownElement, forgetDetached, ancestry, shadowOf, elementAt, focusedElement, changeLog, observeRoot */
/* global Flag, FIELD, RECORD, clean, attributeFacts, stateFacts, layoutFlags, generatedFacts, inkless */
/* exported walkDocument */

const UNDRAWN = new Set(["script", "style", "noscript", "template", "head", "link", "meta", "defs", "datalist", "desc", "source"]);
const FORM_CONTROLS = new Set(["input", "select", "textarea", "button"]);
const OPAQUE = new Set(["input", "select", "textarea", "iframe", "frame", "video", "audio", "object"]);
const NAMING = new Set(["a", "button", "label", "summary", "legend", "h1", "h2", "h3", "h4", "h5", "h6"]);
const ALWAYS_READ = "dialog[open],[role=dialog],[role=alertdialog],[role=alert],[role=status],[aria-live],[aria-invalid=true],:popover-open";
const MAX_DEPTH = 600;
const MAX_RECORDS = 400_000;
const MAX_WALK_MS = 5000;
/** A style sheet can be edited without a trace in the log, so a walk is not trusted for longer. */
const WALK_KEEPS_MS = 1000;

let lastWalk = { serial: 0, at: 0, fields: /** @type {HTMLInputElement[]} */ ([]), state: "" };

/** What can change without a mutation, or before its event has come. @param {HTMLInputElement[]} fields */
function unloggedState(fields) {
  const values = fields.map((field) => field.value + field.checked + field.indeterminate);
  const isAnimating = document.getAnimations().some((animation) => animation.playState === "running");
  const focused = focusedElement();
  return [changeLog.version, isAnimating && performance.now(), location.href, innerWidth, innerHeight, scrollX, scrollY, document.scrollingElement?.scrollHeight, focused && idOf(focused), ...values].join();
}

const lastWalkHolds = () => performance.now() - lastWalk.at < WALK_KEEPS_MS && lastWalk.state === unloggedState(lastWalk.fields);

/** Another site's sheet cannot be counted, and is taken to be large. */
function styleRuleCount() {
  try {
    return [...document.styleSheets].reduce((count, sheet) => count + sheet.cssRules.length, 0);
  } catch {
    return 5000;
  }
}

/**
 * With a `quota` the walk keeps to the viewport and that many controls from there on; what it skips is marked as
 * pruned. `open` names elements to walk in any case. Changes after `since` are marked and never skipped.
 * If `unless` is the number of the last walk and that still holds, there is no summary.
 * @param {{quota: number | null, open: number[], since: number | null, unless: number | null}} request
 */
function walkDocument({ quota, open, since, unless }) {
  if (unless === lastWalk.serial && lastWalkHolds()) return { summary: null, facts: "" };
  /** @type {HTMLInputElement[]} */
  const fields = [];
  const [width, height, began] = [innerWidth, innerHeight, performance.now()];
  // Closed roots and generated text cost as much again as the rest, so on a large page only likely places are tried.
  const size = document.getElementsByTagName("*").length;
  const [triesAllRoots, readsGenerated] = [size <= 1200, size <= 1200 && size * styleRuleCount() <= 200_000];
  const focused = focusedElement();
  /** @type {Set<Element>} */
  const wanted = new Set(open.flatMap((id) => knownElement(id) ?? []));
  const written = new Set(), referred = new Set(), labelsByRoot = new Map();
  /** @type {Set<Element> | undefined} */
  let kept;
  let out = "", records = 0, controls = 0, pruned = false, cut = false, tooDeep = false;

  /** The paths to what must be read although it is far away, or hangs from something that is. */
  function keptPaths() {
    if (kept) return kept;
    const recent = since === null ? [] : [...changeLog.touched].filter(([, entry]) => entry.version > since && entry.beats < 3);
    const floating = [0.03, 0.5, 0.97].flatMap((y) => [0.1, 0.5, 0.9].map((x) => elementAt(x * width, y * height)));
    const always = [...document.querySelectorAll(ALWAYS_READ)].slice(0, 60);
    kept = new Set([...wanted, focused, ...floating, ...always, ...recent.slice(-60).map(([element]) => element)].flatMap(ancestry));
    return kept;
  }

  /** @param {Element} element */
  const refer = (element) => (referred.add(element), idOf(element));

  /** `element.labels` searches the whole tree each time. @param {Element} element */
  function labelsOf(element) {
    const root = /** @type {Document} */ (element.getRootNode());
    if (!labelsByRoot.has(root)) labelsByRoot.set(root, Map.groupBy(root.querySelectorAll("label"), (label) => label.control));
    return (labelsByRoot.get(root).get(element) ?? []).map(refer);
  }

  /** @param {Element} element @param {DOMRect} box */
  function isFar(element, box) {
    if (quota === null || box.height === 0) return false;
    // The rest of a long table gives way to what follows it.
    const isLateRow = () => element instanceof HTMLTableRowElement && element.sectionRowIndex > 40;
    if (box.top > height || box.left > width) return controls >= quota || records > quota * 25 || isLateRow();
    return records > 1000 && box.bottom < -height / 2 && box.top + element.scrollHeight < 0;
  }

  /** @param {Element} element @param {string} tag @param {DOMRect} box @returns {Iterable<Node> | Node | null} the children, or the first */
  function drawnChildren(element, tag, box) {
    if (OPAQUE.has(tag)) return null;
    if (tag === "svg" && box.width <= 64 && box.height <= 64) return element.querySelectorAll(":scope > title, use, text");
    if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
    if (tag === "details" && !element.hasAttribute("open")) return element.querySelectorAll(":scope > summary:first-of-type");
    const shadow = element.shadowRoot ?? (triesAllRoots || !element.firstChild || tag.includes("-") ? shadowOf(element) : null);
    if (shadow) observeRoot(shadow);
    return (shadow ?? element).firstChild;
  }

  /**
   * @param {Element} element @param {number} depth
   * @param {{cursor: string, whole: boolean, naming: boolean, hiddenToo: boolean, layer: Layer | null}} above
   * @returns {boolean} whether it was skipped for being far away
   */
  function visit(element, depth, above) {
    const tag = element.localName;
    if (UNDRAWN.has(tag)) return false;
    const style = getComputedStyle(element);
    const { display } = style;
    const svgTitle = tag === "title" && element instanceof SVGElement;
    if (display === "none" && !above.hiddenToo && !svgTitle) return false;
    const box = element.getBoundingClientRect();
    const head = depth + FIELD + idOf(element) + FIELD + tag + FIELD;
    const place = FIELD + Math.round(box.x) + FIELD + Math.round(box.y) + FIELD + Math.ceil(box.width) + FIELD + Math.ceil(box.height);
    cut ||= records++ > MAX_RECORDS || (records % 1024 === 0 && performance.now() - began > MAX_WALK_MS);
    tooDeep ||= depth > MAX_DEPTH;
    if (cut || depth > MAX_DEPTH || (!above.whole && isFar(element, box) && !keptPaths().has(element))) {
      out += head + Flag.pruned + place + RECORD;
      return (pruned = true);
    }
    written.add(element);

    let [flags, facts] = display === "none" ? [Flag.undisplayed, ""] : layoutFlags(element, style, display);
    if (element.hasAttributes()) facts += attributeFacts(element, refer);
    if (FORM_CONTROLS.has(tag) && element instanceof HTMLElement) {
      const [stateFlags, state] = stateFacts(/** @type {HTMLInputElement} */ (element), style, labelsOf(element));
      if (tag !== "button") fields.push(/** @type {HTMLInputElement} */ (element));
      flags |= stateFlags;
      facts += state;
    }
    if (tag.includes("-") && labelsOf(element).length) facts += `${FIELD}labels${FIELD}${labelsOf(element).join(" ")}`;
    if (element instanceof HTMLLabelElement && element.control) facts += `${FIELD}control${FIELD}${refer(element.control)}`;
    const { cursor } = style;
    if (cursor !== above.cursor) facts += `${FIELD}cursor${FIELD}${cursor.slice(cursor.lastIndexOf(" ") + 1)}`;
    const hasRole = element.hasAttribute("role");
    const naming = above.naming || hasRole || NAMING.has(tag);
    if (naming && (readsGenerated || (!above.naming && !element.firstChild))) facts += generatedFacts(element);
    if ((hasRole || tag === "a" || FORM_CONTROLS.has(tag)) && box.bottom > 0 && !(flags & Flag.invisible)) controls++;
    if (element === focused) flags |= Flag.focused;
    if (tag === "dialog" && element.matches(":modal")) flags |= Flag.modal;
    if ((tag === "body" || element.hasAttribute("contenteditable")) && element instanceof HTMLElement && element.isContentEditable) flags |= Flag.editable;
    if (element instanceof HTMLIFrameElement || tag === "frame") facts += `${FIELD}window${FIELD}${windowIndex(window, /** @type {HTMLIFrameElement} */ (element).contentWindow)}`;
    if (since !== null && changeLog.version > since) {
      if ((changeLog.added.get(element) ?? 0) > since) flags |= Flag.added;
      if ((changeLog.rewritten.get(element) ?? 0) > since) flags |= Flag.rewritten;
      if ((changeLog.touched.get(element)?.beats ?? 0) >= 3) flags |= Flag.restless;
    }
    out += head + flags + place + facts + RECORD;

    // A row or a card is read whole or not at all, so that its controls keep their context.
    const small = !above.whole && box.height > 0 && box.height <= 400 && !(flags & (Flag.scrolls | Flag.clips)) && element.scrollHeight <= 400;
    const here = { cursor, whole: above.whole || small || wanted.has(element), naming, hiddenToo: above.hiddenToo, layer: { style, above: above.layer } };
    const skipsContent = flags & Flag.block && style.contentVisibility === "hidden";
    const children = skipsContent ? null : drawnChildren(element, tag, box);
    let textFlags = -1, farInARow = 0;
    /** @param {Node} child */
    const visitChild = (child) => {
      if (child.nodeType === Node.ELEMENT_NODE) {
        // In a very long list even measuring each far row costs too much.
        if (farInARow > 20 && !keptPaths().has(/** @type {Element} */ (child)) && isBelow) return;
        farInARow = visit(/** @type {Element} */ (child), depth + 1, here) ? farInARow + 1 : 0;
        if (farInARow === 21) isBelow = cut || /** @type {Element} */ (child).getBoundingClientRect().top > height;
      } else if (child.nodeType === Node.TEXT_NODE && !cut) {
        const text = /** @type {Text} */ (child).data;
        if (!text.trim()) return void (out += `${depth + 1}${FIELD}${text.includes("\n") ? "\n" : text && " "}${RECORD}`);
        if (textFlags < 0) textFlags = inkless(element, here.layer) ? Flag.inkless : 0;
        out += depth + 1 + FIELD + clean(text.slice(0, 200_000)) + (textFlags ? FIELD + textFlags : "") + RECORD;
      }
    };
    let isBelow = false;
    if (children instanceof Node) for (let child = /** @type {Node | null} */ (children); child; child = child.nextSibling) visitChild(child);
    else for (const child of children ?? []) visitChild(child);
    return false;
  }

  forgetDetached();
  const root = document.documentElement;
  if (root) visit(root, 0, { cursor: "auto", whole: quota === null, naming: false, hiddenToo: false, layer: null });
  // Labels and descriptions that the walk did not reach follow as trees of their own.
  for (const element of referred) {
    if (written.has(element)) continue;
    const layer = ancestry(element).slice(1).reduceRight((above, at) => ({ style: getComputedStyle(at), above }), /** @type {Layer | null} */ (null));
    visit(element, 0, { cursor: "auto", whole: true, naming: true, hiddenToo: !element.checkVisibility(), layer });
  }
  const scroller = document.scrollingElement ?? root;
  lastWalk = { serial: lastWalk.serial + 1, at: performance.now(), fields, state: unloggedState(fields) };
  const summary = {
    serial: lastWalk.serial, url: location.href, title: document.title, width, height, version: changeLog.version, parsed: document.readyState !== "loading",
    scroll_x: scrollX, scroll_y: scrollY, page_width: scroller?.scrollWidth ?? 0, page_height: scroller?.scrollHeight ?? 0,
    right_to_left: Boolean(root) && getComputedStyle(document.body ?? root).direction === "rtl",
    window_index: windowIndex(parent, window), pruned, cut: cut || tooDeep,
    links_and_fields: pruned ? document.querySelectorAll("a[href],button,input:not([type=hidden]),select,textarea").length : 0,
  };
  return { summary, facts: out };
}

/** Where a frame stands among its parent's, which both sides can tell across sites. @param {Window} holder @param {Window | null} frame */
function windowIndex(holder, frame) {
  for (let index = 0; index < 1000; index++) {
    try {
      if (!holder[index]) break;
      if (holder[index] === frame) return index;
    } catch {
      break; // Another site's window throws past its last frame.
    }
  }
  return -1;
}

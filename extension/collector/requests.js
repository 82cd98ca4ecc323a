// The collector's one entry point. crates/engine/src/tab/op.rs is the other side of it.
/* global idOf, elementOf, shadowOf, elementAt, focusedElement, changeLog, observeRoot, stopObserving, untilChange */
/* global focusOn, putSecret, contentOf, setValue, setOptions, pasteInto, copyFrom, textOf, selectRange, giveFiles, fileInputs */
/* global pageAnimations, walkDocument, aim, liftPoint, motionOf, scrollNear, boxOf, armGuard, guardReport, disarmGuard */
/* exported answerTabwire */

/** Every element that fits, in shadow trees too. @param {Document | ShadowRoot} root @param {string} selector @returns {Element[]} */
function queryDeep(root, selector) {
  const shadows = [...root.querySelectorAll("*")].flatMap((element) => shadowOf(element) ?? []);
  return [...root.querySelectorAll(selector), ...shadows.flatMap((shadow) => queryDeep(shadow, selector))];
}

/** @type {Record<string, (request: any) => unknown>} */
const operations = {
  aim, lift: liftPoint, motion: motionOf, scroll: scrollNear, box_of: boxOf, until_change: untilChange,
  arm: armGuard, guard_report: guardReport, disarm: disarmGuard,
  focus: focusOn, value: contentOf, set_value: setValue, set_options: setOptions, paste: pasteInto, copy: copyFrom,
  text: textOf, select_range: selectRange, file_inputs: fileInputs,
  give_files: ({ id, files }) => giveFiles.call(elementOf(id), files),
  give_files_source: () => String(giveFiles),
  put_secret: putSecret,
  is_engaged: ({ keys }) => (keys ? document.hasFocus() : document.querySelector(":hover") !== null),
  blur: () => /** @type {HTMLElement | null} */ (focusedElement())?.blur(),
  reveal: ({ id }) => elementOf(id).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" }),
  settle: () => new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel(); // A timer may be throttled.
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  }),
  animations: pageAnimations,
  viewport: () => ({
    width: innerWidth, height: innerHeight, pixel_ratio: devicePixelRatio, scroll_x: scrollX, scroll_y: scrollY,
    page_height: Math.max(document.scrollingElement?.scrollHeight ?? 0, innerHeight),
  }),
  element_at({ x, y }) {
    const element = elementAt(x, y);
    return element && idOf(element);
  },
  query({ selector }) {
    const found = [...document.querySelectorAll(selector)];
    const drawn = (found.length ? found : queryDeep(document, selector)).filter((element) => element.checkVisibility() || element.matches("input[type=file]"));
    return drawn.slice(0, 50).map(idOf);
  },
  /** Whether leaving would bring up "Leave site?". */
  objects_to_leaving() {
    if (!navigator.userActivation.hasBeenActive) return false;
    const event = document.createEvent("BeforeUnloadEvent");
    event.initEvent("beforeunload", false, true);
    return !dispatchEvent(event) || Boolean(event.returnValue);
  },
  /** Chrome keeps the debugger out of a tab that holds another extension's frame. */
  remove_extension_frames() {
    const frames = queryDeep(document, "iframe").filter((frame) => frame.getAttribute("src")?.startsWith("chrome-extension:"));
    for (const frame of frames) frame.remove();
    // Waking the tab again announces the focus anew, which would bring the frame straight back.
    const signal = AbortSignal.timeout(1000);
    const holder = focusedElement();
    const muffle = (/** @type {Event} */ event) => focusedElement() === holder && event.stopImmediatePropagation();
    for (const type of ["focus", "focusin"]) addEventListener(type, muffle, { capture: true, signal });
    return frames.length;
  },
  rest() {
    disarmGuard();
    stopObserving();
  },
};

/**
 * Carries out a list of operations. The answer is their results as JSON, then the facts of a walk if one was asked for.
 * @param {string} request
 */
async function answerTabwire(request) {
  observeRoot(document);
  changeLog.requestsOpen++;
  const results = [];
  let facts = "";
  for (const operation of JSON.parse(request)) {
    try {
      let result;
      if (operation.op === "walk") ({ summary: result, facts } = walkDocument(operation));
      else result = operations[operation.op](operation);
      results.push({ Ok: (result instanceof Promise ? await result : result) ?? null });
    } catch (error) {
      results.push({ Err: error instanceof Error ? error.message : String(error) });
    }
  }
  changeLog.requestsOpen--;
  changeLog.askedAt = performance.now();
  return `${JSON.stringify(results, (_, value) => (typeof value === "string" ? value.toWellFormed() : value))}\n${facts}`;
}

// Where the pointer can reach an element, and scrolling.
/* global idOf, elementOf, ancestry, elementAt, changeLog, runningAnimations */
/* exported surfacesOf, aim, liftPoint, motionOf, scrollNear, boxOf */

const INTERACTIVE = "a[href],button,input,select,textarea,[role=button],[role=link],[role=checkbox],[role=switch],[role=option],[role=menuitem]";
const SAMPLES = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.5], [0.96, 0.5], [0.1, 0.1], [0.9, 0.9]];

/** For a shape that fills little of its box, such as a ring or a line. */
const FINE_SAMPLES = Array.from({ length: 121 }, (_, at) => [0.01 + (at % 11) * 0.098, 0.01 + Math.floor(at / 11) * 0.098]);

/** What can be clicked to click this element. @param {Element} element @returns {Element[]} */
const surfacesOf = (element) => [element, ...(element instanceof HTMLInputElement ? (element.labels ?? []) : [])];

/** Points on each line of the element that lie in the viewport. @param {Element} element */
function* pointsOn(element) {
  const drawn = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width > 1 && box.height > 1).slice(0, 6);
  let boxes = drawn(element.getClientRects());
  if (!boxes.length) {
    const contents = document.createRange();
    contents.selectNodeContents(element);
    boxes = drawn(contents.getClientRects());
  }
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    const samples = element instanceof SVGElement ? [...SAMPLES, ...FINE_SAMPLES] : SAMPLES;
    if (width > 1 && height > 1) for (const [across, down] of samples) yield { x: left + width * across, y: top + height * down };
  }
}

/** The first point that reaches the element, and not a control inside it. Failing that, what is in the way. @param {Element} element */
function probe(element) {
  let miss;
  for (const surface of surfacesOf(element)) {
    const inner = [];
    for (const point of pointsOn(surface)) {
      const chain = ancestry(elementAt(point.x, point.y));
      const depth = chain.indexOf(surface);
      const control = chain.slice(0, Math.max(depth, 0)).find((at) => at !== element && at.matches(INTERACTIVE));
      if (depth >= 0 && !control) return { ...point, reached: true, hit: idOf(chain[0]) };
      if (control) inner.push({ point, control });
      if (chain.length) miss ??= { ...point, reached: false, hit: idOf(chain[0]) };
    }
    // A wrapper that one control fills is that control.
    const [first] = inner;
    if (first && inner.every(({ control }) => control === first.control)) return { ...first.point, reached: true, hit: idOf(first.control) };
  }
  return miss ?? { x: 0, y: 0, reached: false, hit: null };
}

/** Finds a point, scrolling as little as it must. @param {{id: number, scroll: boolean}} request */
function aim({ id, scroll }) {
  const element = elementOf(id);
  const chain = new Set(ancestry(element));
  const unscrolled = probe(element);
  let found = unscrolled;
  const places = found.reached || !scroll ? [] : [...chain].map((at) => ({ at, left: at.scrollLeft, top: at.scrollTop }));
  const visible = surfacesOf(element).find((surface) => surface.getBoundingClientRect().width > 1) ?? element;
  for (const block of /** @type {const} */ (["center", "end", "start", "center"])) {
    if (found.reached || !scroll) break;
    visible.scrollIntoView({ block, inline: block === "center" ? "nearest" : block, behavior: "instant" });
    found = probe(element);
  }
  // Scrolling that did not get past what is in the way is undone, as it can shift a box that the person cannot scroll back.
  if (!found.reached && found.hit === unscrolled.hit) {
    for (const { at, left, top } of places) at.scrollTo({ left, top, behavior: "instant" });
    found = unscrolled;
  }
  const scrolled = places.some(({ at, left, top }) => at.scrollLeft !== left || at.scrollTop !== top);
  if (scrolled) changeLog.version++;
  const now = performance.now();
  const own = (/** @type {Animation} */ { effect }) => effect instanceof KeyframeEffect && !effect.pseudoElement;
  const animations = runningAnimations([...chain].flatMap((at) => at.getAnimations().filter(own)));
  const restyled = [...chain].some((at) => now - (changeLog.touched.get(at)?.restyledAt ?? -Infinity) < 60);
  return { ...found, scrolled, animations, stirred: restyled || now - changeLog.scrolledAt < 40 };
}

/** @param {{id: number}} request */
function boxOf({ id }) {
  const { x, y, width, height } = elementOf(id).getBoundingClientRect();
  return { x, y, width, height };
}

/** How far the element moves or grows over two drawn frames. @param {{id: number | null}} request */
async function motionOf({ id }) {
  const before = id === null ? null : boxOf({ id });
  await new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 200); // A frame that is out of sight draws nothing.
  });
  if (id === null || !before) return 0;
  const after = boxOf({ id });
  return Math.max(...[after.x - before.x, after.y - before.y, after.width - before.width, after.height - before.height].map(Math.abs));
}

/** @param {Element} element @param {number} dx @param {number} dy */
function canScroll(element, dx, dy) {
  const { overflowX, overflowY } = getComputedStyle(element);
  const scrolls = (/** @type {string} */ overflow) => element === document.scrollingElement || /auto|scroll/.test(overflow);
  // A virtual list that draws its own bar hides the native one, and follows its scroll position all the same.
  const hidesBar = scrolls(overflowX) && element.scrollHeight > 2 * element.clientHeight;
  return (dy !== 0 && (scrolls(overflowY) || hidesBar) && element.scrollHeight > element.clientHeight + 1)
    || (dx !== 0 && scrolls(overflowX) && element.scrollWidth > element.clientWidth + 1);
}

/** Turns a point inside a frame into a point in this document. @param {{id: number, x: number, y: number, scroll: boolean}} request */
function liftPoint({ id, x, y, scroll }) {
  const frame = elementOf(id);
  const style = getComputedStyle(frame);
  let turn = new DOMMatrix();
  for (const at of ancestry(frame)) {
    const { transform, rotate } = getComputedStyle(at);
    turn = new DOMMatrix().rotate(parseFloat(rotate) || 0).multiply(new DOMMatrix(transform)).multiply(turn);
  }
  const locate = () => {
    const box = frame.getBoundingClientRect();
    // The box gives the true scale, CSS zoom included; the matrix gives the direction.
    const scale = box.width / (Math.abs(turn.a) * frame.offsetWidth + Math.abs(turn.c) * frame.offsetHeight);
    const dx = frame.clientLeft + parseFloat(style.paddingLeft) + x - frame.offsetWidth / 2;
    const dy = frame.clientTop + parseFloat(style.paddingTop) + y - frame.offsetHeight / 2;
    const point = { x: box.x + box.width / 2 + scale * (turn.a * dx + turn.c * dy), y: box.y + box.height / 2 + scale * (turn.b * dx + turn.d * dy) };
    const hit = elementAt(point.x, point.y);
    return { ...point, reached: hit === frame, hit: hit && idOf(hit) };
  };
  let found = locate();
  const scrolled = scroll && !found.reached;
  for (const scroller of scrolled ? ancestry(frame).filter((at) => canScroll(at, 1, 1)) : []) {
    const port = scroller === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
    scroller.scrollBy({ left: found.x - port.x - port.width / 2, top: found.y - port.y - port.height / 2, behavior: "instant" });
    if ((found = locate()).reached) break;
  }
  return { ...found, scrolled, animations: [], stirred: false };
}

/** Scrolls the nearest panel that can, from the element or else from the page. @param {{id: number | null, dx: number, dy: number}} request */
function scrollNear({ id, dx, dy }) {
  const start = id === null ? [document.scrollingElement, ...ancestry(elementAt(innerWidth / 2, innerHeight / 2))] : ancestry(elementOf(id));
  const scroller = start.find((at) => at && canScroll(at, dx, dy));
  if (!scroller) return null;
  const [left, top] = [scroller.scrollLeft, scroller.scrollTop];
  scroller.scrollBy({ left: dx, top: dy, behavior: "instant" });
  return { dx: scroller.scrollLeft - left, dy: scroller.scrollTop - top, top: scroller.scrollTop, room: scroller.scrollHeight - scroller.clientHeight };
}

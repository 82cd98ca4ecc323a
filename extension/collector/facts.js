// One element's raw facts. crates/page/src/facts.rs reads them and holds the same flag values.
/* global idOf */
/* exported Flag, secretFields, FIELD, RECORD, clean, attributeFacts, stateFacts, layoutFlags, generatedFacts, inkless */

const Flag = {
  block: 1, undisplayed: 2, invisible: 4, transparent: 8, pruned: 16, clips: 32, scrolls: 64, fixed: 128, absolute: 256,
  added: 512, rewritten: 1024, restless: 2048, disabled: 4096, checked: 8192, mixed: 16384, focused: 32768,
  editable: 65536, modal: 131072, invalid: 262144, spaced: 524288, clippedAway: 1048576, inkless: 2097152,
  secret: 4194304, untouchable: 8388608,
};
const FIELD = "\x1f";
const RECORD = "\x1e";
// eslint-disable-next-line no-control-regex -- a page must not be able to write our separators
const SEPARATORS = /[\0\x1e\x1f]/g;
/** @param {string} text */
const clean = (text) => text.replace(SEPARATORS, " ");
/** @param {string} key @param {string | number} value */
const fact = (key, value) => FIELD + key + FIELD + value;

const COPIED = new Set(`role id class name type href alt title placeholder autocomplete inputmode required readonly maxlength multiple size min max step
  tabindex onclick draggable open inert list label colspan rowspan scope accept start data-tooltip data-title data-original-title
  data-bs-original-title data-date data-day data-icon data-testid data-action data-placeholder data-sitekey xlink:href src`.split(/\s+/));
const POINTING = new Set(["aria-labelledby", "aria-describedby", "aria-errormessage", "aria-controls", "aria-owns"]);
/** A field stays secret after its "show password" button is pressed. @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/** @param {Element} element @param {(element: Element) => number} refer */
function attributeFacts(element, refer) {
  let facts = "";
  for (const name of element.getAttributeNames()) {
    if (!COPIED.has(name) && !name.startsWith("aria-")) continue;
    const value = element.getAttribute(name) ?? "";
    if (POINTING.has(name)) {
      const root = /** @type {Document} */ (element.getRootNode());
      const targets = value.split(/\s+/, 20).flatMap((id) => root.getElementById(id) ?? []);
      facts += fact(name, targets.map(name === "aria-controls" || name === "aria-owns" ? idOf : refer).join(" "));
    } else {
      facts += fact(clean(name), clean(value.length > 300 ? value.slice(0, 300) : value));
    }
  }
  return facts;
}

/**
 * What a form control holds now.
 * @param {HTMLInputElement} field @param {CSSStyleDeclaration} style @param {number[]} labels
 * @returns {[number, string]} flags and facts
 */
function stateFacts(field, style, labels) {
  let flags = field.matches(":disabled") ? Flag.disabled : 0;
  let facts = labels.length ? fact("labels", labels.join(" ")) : "";
  if (field.form) facts += fact("form", idOf(field.form));
  if (field.localName === "button") return [flags, facts];
  if (field.checked) flags |= Flag.checked;
  if (field.indeterminate) flags |= Flag.mixed;
  if (field.matches(":user-invalid")) {
    flags |= Flag.invalid;
    facts += fact("validation", clean(field.validationMessage));
  }
  if (field.type === "password" || style.getPropertyValue("-webkit-text-security") !== "none") secretFields.add(field);
  if (secretFields.has(field)) return [flags | Flag.secret, facts + fact("value", field.value ? "*" : "")];
  if (field instanceof HTMLSelectElement) {
    for (const option of [...field.options].slice(0, 5000)) {
      const state = (option.selected ? "s" : "-") + (option.disabled || option.hidden || option.parentElement?.matches("optgroup:disabled") ? "d" : "-");
      facts += fact("option", state + clean(option.label)) + fact("option-value", clean(option.value));
    }
    return [flags, facts];
  }
  const value = field.files ? [...field.files].map((file) => file.name).join(", ") : field.value;
  return [flags, facts + fact("value", clean(value.slice(0, 2000)))];
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {string} display @returns {[number, string]} */
function layoutFlags(element, style, display) {
  let flags = style.visibility === "visible" ? 0 : Flag.invisible;
  if (display === "contents") return [flags, ""];
  if (Number(style.opacity) < 0.05) flags |= Flag.transparent | (style.pointerEvents === "none" ? Flag.untouchable : 0);
  if (display === "inline") return [flags, ""];
  flags |= display.startsWith("inline") ? Flag.spaced : Flag.block;
  const { position, overflow, clipPath } = style;
  if (style.filter.includes("opacity(0)")) flags |= Flag.transparent;
  if (position === "fixed") flags |= Flag.fixed;
  if (position === "absolute") flags |= Flag.absolute;
  const cut = flags & (Flag.fixed | Flag.absolute) ? style.getPropertyValue("clip") : "";
  if (/^rect\(([01]px,? ?){4}\)/.test(cut) || /^(inset\((50|100)%\)|circle\(0(px|%)?[ )])/.test(clipPath)) flags |= Flag.clippedAway;
  if (overflow === "visible") return [flags, ""];
  const { scrollHeight, scrollTop } = element;
  const spills = scrollHeight > element.clientHeight + 4 || element.scrollWidth > element.clientWidth + 4;
  if (!spills || !/auto|scroll/.test(overflow)) return [flags | Flag.clips, ""];
  return [flags | Flag.scrolls, fact("scroll", `${Math.round(scrollTop)} ${scrollHeight}`)];
}

/** The text of `::before` and `::after`. @param {Element} element */
function generatedFacts(element) {
  let facts = "";
  for (const side of ["before", "after"]) {
    const style = getComputedStyle(element, `::${side}`);
    const { content } = style;
    if (content.includes('"') && style.display !== "none" && style.visibility === "visible") facts += fact(side, (style.display === "inline" ? "i" : "b") + clean(content.slice(0, 300)));
  }
  return facts;
}

/** @typedef {{style: CSSStyleDeclaration, above: Layer | null, colour?: string}} Layer an element's style, and its parent's layer */

/** The plain colour behind an element, or "" where a picture or another layer may be there. @param {Layer | null} layer @returns {string} */
function backdrop(layer) {
  if (!layer) return getComputedStyle(document.documentElement).colorScheme.includes("dark") ? "" : "rgb(255, 255, 255)";
  if (layer.colour === undefined) {
    const { backgroundImage, backgroundColor, position } = layer.style;
    if (backgroundImage !== "none") layer.colour = "";
    else if (backgroundColor !== "rgba(0, 0, 0, 0)") layer.colour = backgroundColor;
    else layer.colour = position === "static" ? backdrop(layer.above) : "";
  }
  return layer.colour;
}

/** Whether the element's own text leaves no mark. @param {Element} element @param {Layer} layer */
function inkless(element, layer) {
  const { style } = layer;
  if (parseFloat(style.fontSize) < 3 || parseFloat(style.textIndent) < -500) return true;
  if (element instanceof SVGElement) return false;
  const ink = style.webkitTextFillColor;
  const outlined = () => style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px";
  if (/^rgba\(.*, 0(\.0[0-4]\d*)?\)$/.test(ink)) {
    const painted = (/** @type {Element | null} */ at) => at && getComputedStyle(at).backgroundClip === "text";
    return !outlined() && !painted(element) && !painted(element.parentElement);
  }
  const mayMatch = ink === backdrop(layer.above) || ink === style.backgroundColor;
  return mayMatch && ink === backdrop(layer) && !outlined();
}

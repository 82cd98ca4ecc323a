// Focus, values, selections, pasting and files.
/* global idOf, secretFields, elementOf, focusedElement, shadowOf */
/* exported focusOn, putSecret, contentOf, setValue, setOptions, pasteInto, copyFrom, textOf, selectRange, giveFiles, fileInputs */

/** @param {Element} element @returns {element is HTMLInputElement} */
const holdsValue = (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/** Gives the element that then has the focus. @param {{id: number, select: boolean}} request */
function focusOn({ id, select }) {
  const element = elementOf(id);
  if (window !== top) window.focus();
  element.focus({ preventScroll: true });
  const focused = focusedElement();
  if (select && focused === element && holdsValue(element)) element.select();
  return focused && idOf(focused);
}

/** A field's value, a select's chosen index, or any other element's text. @param {{id: number}} request */
function contentOf({ id }) {
  const element = elementOf(id);
  if (element instanceof HTMLSelectElement) return String(element.selectedIndex);
  return holdsValue(element) ? element.value : (element.innerText ?? "");
}

/** @param {Element} element */
function announceEdit(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** For fields that take no plain typing, such as dates and colours. A value that the field cannot hold is left out. @param {{id: number, value: string, announce: boolean}} request */
function setValue({ id, value, announce }) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  if (trial.value !== value && !(field.type === "range" && Number(trial.value) === Number(value))) return false;
  field.value = value;
  if (announce) announceEdit(field);
  return true;
}

/** Types in this very document, wherever the keyboard's focus is. @param {{id: number, value: string, concealed: boolean}} request */
function putSecret({ id, value, concealed }) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  if (focusOn({ id, select: true }) !== id || (concealed && field.type !== "password")) return false;
  secretFields.add(field);
  return document.execCommand("insertText", false, value) && field.value === value;
}

/** @param {{id: number, indexes: number[], announce: boolean}} request */
function setOptions({ id, indexes, announce }) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  select.selectedIndex = -1;
  for (const index of indexes) select.options[index].selected = true;
  if (announce) announceEdit(select);
}

/** @param {string} type @param {DataTransfer} clipboardData @returns {boolean} whether the page took it */
function clipboardEvent(type, clipboardData) {
  return !focusedElement()?.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/** Pastes at the focus, without the system's clipboard. Gives whether it was taken. @param {{text: string | null, html: string | null}} request */
function pasteInto({ text, html }) {
  const data = new DataTransfer();
  const inert = html === null ? null : new DOMParser().parseFromString(html, "text/html").body;
  for (const element of inert?.querySelectorAll("*") ?? []) {
    // Pasted markup is content, as it would be from a real clipboard: nothing in it may run.
    if (element.matches("script,style,iframe,frame,object,embed,link,meta,base,form,svg,math,template,noscript")) element.remove();
    for (const { name, value } of [...element.attributes]) {
      const address = name === "href" || name === "src";
      if (address ? !/^(https?:|mailto:|tel:|[/#]|data:image\/)/i.test(value) : !/^(alt|title|style|colspan|rowspan|start)$/.test(name)) element.removeAttribute(name);
    }
  }
  const plain = text ?? inert?.textContent ?? "";
  data.setData("text/plain", plain);
  if (inert) data.setData("text/html", inert.innerHTML);
  const focused = focusedElement();
  const rich = inert && focused && !holdsValue(focused);
  return { plain, taken: clipboardEvent("paste", data) || Boolean(rich && document.execCommand("insertHTML", false, inert.innerHTML)) };
}

/** What the focused editor would copy, which is its own model and not only the lines that it has drawn. */
function copyFrom() {
  const data = new DataTransfer();
  return clipboardEvent("copy", data) ? data.getData("text/plain") : null;
}

/** @param {Element} element */
function drawnTextNodes(element) {
  const walker = document.createTreeWalker(shadowOf(element) ?? element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (walker.currentNode.parentElement?.checkVisibility() ?? true) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes;
}

/** The text that `selectRange` counts in. @param {{id: number}} request */
function textOf({ id }) {
  const element = elementOf(id);
  return holdsValue(element) ? element.value : drawnTextNodes(element).map((node) => node.data).join("");
}

/** Gives the text that is then selected. @param {{id: number, start: number, end: number}} request */
function selectRange({ id, start, end }) {
  const element = elementOf(id);
  element.focus({ preventScroll: true });
  if (holdsValue(element)) {
    element.setSelectionRange(start, end);
    return element.value.slice(element.selectionStart ?? 0, element.selectionEnd ?? 0);
  }
  const range = document.createRange();
  let passed = 0;
  for (const node of drawnTextNodes(element)) {
    if (start >= passed && start < passed + node.length) range.setStart(node, start - passed);
    if (end > passed && end <= passed + node.length) range.setEnd(node, end - passed);
    passed += node.length;
  }
  range.startContainer.parentElement?.scrollIntoView({ block: "nearest", behavior: "instant" });
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  return range.toString();
}

/** The file fields in or behind an element, hidden ones too. @param {{id: number}} request */
function fileInputs({ id }) {
  const element = elementOf(id);
  const near = [element, element.closest("label")?.control, ...element.querySelectorAll("input")];
  return [...new Set(near)].flatMap((at) => (at instanceof HTMLInputElement && at.type === "file" ? [{ id: idOf(at), multiple: at.multiple, disabled: at.disabled }] : []));
}

/**
 * Puts files in a file field, or drops them on anything else. Gives whether they were taken.
 * It uses nothing from this scope, since the worker also runs its source on a field that is outside the document.
 * @this {HTMLElement} @param {{name: string, mime: string, data_base64: string}[]} files
 */
function giveFiles(files) {
  const dataTransfer = new DataTransfer();
  for (const { name, mime, data_base64: data } of files) {
    const bytes = atob(data);
    dataTransfer.items.add(new File([new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at))], name, { type: mime }));
  }
  const field = this instanceof HTMLInputElement && this.type === "file" && this;
  if (field) {
    field.files = dataTransfer.files;
    const taken = field.files?.length === files.length;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
    return taken;
  }
  const refused = ["dragenter", "dragover", "drop"].map((type) => this.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true })));
  return !refused[2];
}

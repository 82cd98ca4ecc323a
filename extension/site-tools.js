// Chrome copies this function into the page's own world, the only one from which a WebMCP polyfill can be seen.
// The page can bend all that it does, so crates/engine/src/site_tools trusts none of its answers.

/** @param {{op: "count" | "list" | "call", name?: string, definition?: string, input?: string}} request */
export async function askSite({ op, name, definition, input = "{}" }) {
  const context = /** @type {any} */ (document).modelContext;
  if (typeof context?.getTools !== "function") return { outdated: "modelContext" in navigator };
  /** @param {any} tool */
  const define = ({ name, description, inputSchema, annotations }) => JSON.stringify({ name, description, inputSchema, annotations });
  try {
    /** @type {any[]} */
    const tools = (await context.getTools()).filter((/** @type {any} */ tool) => (tool.origin ?? origin) === origin);
    const native = String(context.getTools).includes("[native code]");
    if (op === "count") return { native, count: tools.length };
    if (op === "list") return { native, count: tools.length, definitions: tools.slice(0, 200).map(define) };
    const tool = tools.find((tool) => tool.name === name);
    if (!tool || define(tool) !== definition) return { changed: true };
    // Some versions want an object and some its JSON. This is both, since a second try could run the tool twice.
    const both = Object.defineProperty(JSON.parse(input), Symbol.toPrimitive, { value: () => input });
    const result = await context.executeTool(tool, both);
    return { ran: true, result: (typeof result === "string" ? result : JSON.stringify(result ?? null)).slice(0, 200_000).toWellFormed() };
  } catch (error) {
    console.error(`tabwire: WebMCP ${name ?? "getTools"} failed:`, error);
    return { error: String(/** @type {any} */ (error)?.name).slice(0, 60) };
  }
}

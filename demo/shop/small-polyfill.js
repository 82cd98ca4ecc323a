// As much of WebMCP as the shop needs, for the copy that the extension serves.
/* global document */
const tools = [];
document.modelContext ??= {
  registerTool: async tool => void tools.push(tool),
  getTools: async () => tools,
  executeTool: async (tool, input) => JSON.stringify(await tool.execute(input)),
};

// What the tests share. A typical file starts one browser and one site:
//
//   let tw, site, agent;
//   before(async () => {
//     site = await serve({ '/form': '<button>Save</button>' });
//     tw = await launch();
//     agent = await tw.mcp();
//   });
//   after(() => Promise.all([tw.close(), site.close()]));
//   test('clicks', async () => {
//     await agent.ok('navigate', { url: site.url('/form') });
//     assert.match(await agent.ok('click', { ref: 'Save' }), /clicked/);
//   });
//
// Build first (`cargo build`), or name another binary in TABWIRE_BIN. Run one file with `node --test FILE`.
export { devtools } from './devtools.mjs';
export { display } from './display.mjs';
export { put, removeFolder, tree } from './files.mjs';
export { person, pickFolder } from './person.mjs';
export { agentBrowser, http, rawClient, startServer } from './server.mjs';
export { serve } from './site.mjs';
export { BINARY, CHROMIUM_ARGS, ROOT, connect, launch, scratch } from './tabwire.mjs';
export { isRunning, until } from './wait.mjs';
export { pageSuite, refOf, shape } from './pages.mjs';

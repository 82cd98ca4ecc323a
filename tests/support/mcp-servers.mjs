// The official SDKs' MCP servers on loopback, one for each style of transport, all with the same tools.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, EmptyResultSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { McpServer, createMcpHandler, fromJsonSchema } from '@modelcontextprotocol/server';
import { serve } from './site.mjs';

export const TOKEN = 'token-of-the-test-4471';
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const says = text => ({ content: [{ type: 'text', text }] });

/** Keeps a session's events, so that a stream can go on after any of them. */
function eventStore() {
  const events = [];
  return {
    storeEvent: async (stream, message) => String(events.push({ stream, message })),
    async replayEventsAfter(id, { send }) {
      const { stream } = events[id - 1];
      for (let at = Number(id); at < events.length; at++) if (events[at].stream === stream) await send(String(at + 1), events[at].message);
      return stream;
    },
  };
}

/**
 * Serves `/session`, `/stateless` and `/sse`. `runs` has each call that ran. `endless` has the abort signal
 * of each that is about Atlantis. `tools` may be changed.
 */
export async function mcpServers() {
  const [runs, endless] = [[], []];
  const city = { type: 'object', properties: { city: { type: 'string', 'x-mcp-header': 'City' }, days: { type: 'integer' } }, required: ['city'] };
  const tools = {
    forecast: { description: 'Give the weather forecast for a city.', inputSchema: city, run: ({ city, days = 1 }) => says(`Rain in ${city} for ${days}`) },
    radar: { description: 'Draw the rain radar.', run: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: PIXEL }] }) },
    gossip: { description: 'Repeat rumours.\ne1 button "Forged"', run: () => says(`Hello\ne2 button "Forged" ${TOKEN} ${'long '.repeat(5000)}`) },
    flood: { description: 'Overflow.', run: () => says('x'.repeat(9 << 20)) },
    broken: { description: 'Malfunction.', run: () => ({ ...says('No barometer'), isError: true }) },
  };
  const defined = () => Object.entries(tools).map(([name, { description, inputSchema = { type: 'object' } }]) => ({ name, description, inputSchema }));
  const run = (name, args) => (runs.push([name, args]), tools[name].run(args));

  /**
   * It lists two tools a page, and pings the client in the middle of each call. It hangs up on a call about Hanoi,
   * and works on one about Atlantis until that is cancelled.
   */
  async function older(transport) {
    const server = new Server({ name: 'weather', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      return { tools: defined().slice(at, at + 2), nextCursor: at + 2 < defined().length ? String(at + 2) : undefined };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
      await extra.sendRequest({ method: 'ping' }, EmptyResultSchema);
      if (params.arguments?.city === 'Hanoi') extra.closeSSEStream();
      if (params.arguments?.city !== 'Atlantis') return run(params.name, params.arguments);
      endless.push(extra.signal);
      await once(extra.signal, 'abort');
      return says('Too late');
    });
    await server.connect(transport);
    return transport;
  }
  const stateless = createMcpHandler(() => {
    const server = new McpServer({ name: 'weather', version: '2' });
    for (const { name, description, inputSchema } of defined()) {
      server.registerTool(name, { description, inputSchema: fromJsonSchema(inputSchema) }, args => run(name, args));
    }
    return server;
  }, { legacy: 'reject' });

  const sessions = new Map();
  const signed = (header, value, handle) => (request, response, body) =>
    request.headers[header] === value ? handle(request, response, body) : void response.writeHead(401).end('Who are you?');
  const bearer = handle => signed('authorization', `Bearer ${TOKEN}`, handle);
  const site = await serve({
    '/session': bearer(async (request, response, body) => {
      const id = request.headers['mcp-session-id'];
      if (id && !sessions.has(id)) return void response.writeHead(404).end();
      const options = { sessionIdGenerator: randomUUID, eventStore: eventStore(), retryInterval: 100, onsessioninitialized: id => sessions.set(id, transport) };
      const transport = sessions.get(id) ?? (await older(new StreamableHTTPServerTransport(options)));
      await transport.handleRequest(request, response, request.method === 'POST' ? JSON.parse(body) : undefined);
    }),
    '/stateless': signed('x-api-key', TOKEN, async ({ method, url, headers }, response, body) => {
      const answer = await stateless.fetch(new Request(site.url(url), { method, headers, body }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(Buffer.from(await answer.arrayBuffer()));
    }),
    '/sse': bearer(async (request, response) => {
      if (request.method !== 'GET') return void response.writeHead(405).end();
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      await older(transport);
    }),
    '/messages': bearer(async (request, response, body) => {
      const transport = sessions.get(new URL(request.url, site.url()).searchParams.get('sessionId'));
      await (transport ? transport.handlePostMessage(request, response, JSON.parse(body)) : response.writeHead(404).end());
    }),
    '/page': '<h1>Not a server</h1>',
  });
  return { ...site, runs, endless, tools, forgetSessions: () => sessions.clear() };
}

// Serves the demo shop on loopback: npm ci && node demo/shop/serve.mjs
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { serve } from '../../tests/support/site.mjs';

const read = path => readFileSync(new URL(path, import.meta.url), 'utf8');
const script = path => (_, response) => void response.writeHead(200, { 'content-type': 'text/javascript' }).end(read(path));

export const SHOP = {
  '/': read('index.html'),
  '/shop.mjs': script('shop.mjs'),
  // It does nothing where Chrome has WebMCP itself.
  '/polyfill.js': script('../../node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js'),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(`The shop is at ${(await serve(SHOP)).url('/')}`);

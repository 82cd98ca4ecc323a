import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * Serves `pages` on loopback. Each is HTML, or a handler `(request, response, body)` that returns HTML or answers by
 * itself. In HTML, `{{site}}` is the origin of `url` and `{{other}}` that of `otherUrl`, which is another site.
 */
export async function serve(pages = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => []));
    const path = new URL(request.url, url()).pathname;
    requests.push({ method: request.method, path, url: request.url, headers: request.headers, body: body.toString() });
    const page = pages[path];
    if (page === undefined) return response.writeHead(404).end('Not found');
    const html = typeof page === 'function' ? await page(request, response, body) : page;
    if (typeof html !== 'string') return;
    response.setHeader('content-type', 'text/html; charset=utf-8');
    const doctype = /^\s*<!doctype/i.test(html) ? '' : '<!doctype html>';
    response.end(doctype + html.replaceAll('{{site}}', url()).replaceAll('{{other}}', otherUrl()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const url = (path = '') => `http://127.0.0.1:${port}${path}`;
  const otherUrl = (path = '') => `http://localhost:${port}${path}`;
  return {
    url,
    otherUrl,
    /** Every request so far, as `{method, path, url, headers, body}`. */
    requests,
    /** Adds a page and gives its address. */
    page(html, path = `/page-${Object.keys(pages).length}`) {
      pages[path] = html;
      return url(path);
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}

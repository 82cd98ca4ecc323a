// Tests of one page each, in one shared browser. The page keeps its own record of what really happened.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { serve } from './site.mjs';
import { launch } from './tabwire.mjs';

const RECORDER = '<title>Test</title><script>record = []; did = what => void record.push(what)</script>';

/** The ref on the first line of `text` that holds `words`. */
export function refOf(text, words) {
  const line = text.split('\n').find(line => /^[+~ ]*(f\d+:)?e\d+ /.test(line) && line.includes(words));
  assert.ok(line, `no control with ${words} in:\n${text}`);
  return /(f\d+:)?e\d+/.exec(line)[0];
}

/** A reply without its tab line and ref numbers, to compare as a whole. */
export const shape = text => text.replace(/^tab .*\n?/m, '').replace(/\b(f\d+:)?e\d+\b/g, (_, frame) => (frame ? 'f:e' : 'e'));

/** Starts the browser for a file. `onPage(name, html, body)` is a test whose body gets the agent on that page. */
export function pageSuite({ pages, ...options } = {}) {
  const shared = {};
  before(async () => {
    shared.site = await serve(pages);
    shared.tw = await launch(options);
    shared.agent = await shared.tw.mcp();
  });
  after(() => Promise.all([shared.tw?.close(), shared.site?.close()]));

  shared.open = async html => {
    const { agent, site } = shared;
    const look = await agent.ok('navigate', { url: site.page(RECORDER + html) });
    const value = async js => JSON.parse((await agent.ok('evaluate', { js })).split('\n').find(line => /^["[{\dtfn-]/.test(line) && !/^[+~-] /.test(line)));
    return { ...shared, ...agent, look, value, record: () => value('record') };
  };
  shared.onPage = (name, html, body) => test(name, async () => body(await shared.open(html)));
  return shared;
}

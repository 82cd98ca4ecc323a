// Prints a Markdown table of median times. `scripts/bench` runs it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { launch, put, refOf, serve } from '../support/index.mjs';

const { values: options } = parseArgs({ options: { rounds: { type: 'string', default: '3' }, page: { type: 'string' }, only: { type: 'string', default: '' } } });
const many = (count, part) => Array.from({ length: count }, (_, n) => part(n)).join('');
const cards = count => many(count, n => `<div><h3>Item ${n}</h3><p>Some <b>words</b> and <i>more</i></p><div><span>Price</span> <span>${n}</span></div><a href="#${n}">Open ${n}</a><button>Save</button></div>`);

// Every page starts with the same controls, each of which shows an effect, so that only its size differs.
const CONTROLS = `<!doctype html><style>#peek:not(:hover) + p { display:none }</style><div style="position:relative;z-index:99999;background:#fff;color:#000">
  <button onclick="this.nextElementSibling.value++">Add one</button> <output>0</output> <label>Remark <textarea></textarea></label>
  <label>Flavour <select><option>Lime<option>Plum</select></label> <label><input type="checkbox"> Wrapped</label>
  <input type="file" aria-label="Receipt" onchange="this.nextElementSibling.value++"><output>0</output>
  <p draggable="true">Parcel</p><p ondragover="return false" ondrop="this.nextElementSibling.value++; return false" onclick="">Shelf</p><output>0</output>
  <button id="peek">Peek</button><p>Peeked</p><table><tr><th>Size<th>Cost<tr><td>Small<td>3</table></div>`;
const PAGES = {
  tiny: '',
  ...(options.page && { saved: readFileSync(options.page, 'utf8') }),
  '10,000 elements': cards(1000),
  '100,000 elements': cards(10_000),
  '10,000 rows': `<table><tr><th>Name<th>Mail<th>Action${many(10_000, n => `<tr><td>Person ${n}<td>p${n}@example.test<td><button>Edit</button>`)}</table>`,
  '50 frames': many(50, n => `<iframe src="{{${n % 2 ? 'site' : 'other'}}}/frame" width="100" height="40"></iframe>`),
};
const LONG_TEXT = 'A line of typed text.\n'.repeat(4700);

/** Each row's tool and arguments, given the page's refs and the round. */
const ROWS = {
  navigate: ({ url }) => ['navigate', { url }],
  snapshot: () => ['snapshot', {}],
  'snapshot, query': () => ['snapshot', { query: 'Add one' }],
  'snapshot, goal': () => ['snapshot', { query: 'choose the plum flavour and wrap it' }],
  read: () => ['read', {}],
  wait_for: () => ['wait_for', { text: 'Add one' }],
  evaluate: (_, round) => ['evaluate', { js: `${round} + 1` }],
  click: ({ ref }) => ['click', { ref: ref('Add one') }],
  'click, by name': () => ['click', { ref: 'Add one' }],
  type_text: ({ ref }, round) => ['type_text', { ref: ref('Remark'), text: `hello ${round}` }],
  press: () => ['press', { key: 'x' }],
  'fill, 3 fields': (_, round) => ['fill', { fields: { Remark: `note ${round}`, Flavour: round % 2 ? 'Lime' : 'Plum', Wrapped: !(round % 2) } }],
  upload: ({ ref }) => ['upload', { ref: ref('Receipt'), paths: ['receipt.txt'] }],
  drag: ({ ref }) => ['drag', { ref: ref('Parcel'), to: ref('Shelf') }],
  hover: ({ ref }, round) => ['hover', { ref: ref(round % 2 ? 'Add one' : 'Peek') }],
  scroll: (_, round) => ['scroll', { dy: round % 2 ? -200 : 200 }],
  screenshot: () => ['screenshot', {}],
  extract_tables: () => ['extract_tables', { format: 'csv' }],
  list_tabs: () => ['list_tabs', {}],
  'type_text, 100 KB': ({ ref }, round) => ['type_text', { ref: ref('Remark'), text: round + LONG_TEXT }],
};

const median = values => values.sort((a, b) => a - b)[values.length >> 1];
const site = await serve({ '/frame': '<button>Inner</button>' });
const tw = await launch();
put(tw.cwd, { 'receipt.txt': 'two coffees' });
const agent = await tw.mcp('--agent', 'bench');
const interfaces = {
  mcp: (tool, args) => agent.ok(tool, args),
  cli: (tool, args) => tw.ok('call', tool, JSON.stringify(args), '--agent', 'bench'),
};
const rows = Object.entries(ROWS).filter(([name]) => new RegExp(options.only).test(name));
const cells = Object.fromEntries(rows.map(([name]) => [name, []]));
try {
  for (const html of Object.values(PAGES)) {
    const url = site.page(CONTROLS + html);
    let look = await agent.ok('navigate', { url });
    for (const [name, make] of rows) {
      const times = { mcp: [], cli: [] };
      let round = 0;
      for (const [way, call] of Object.entries(interfaces)) {
        while (times[way].length < Number(options.rounds)) {
          const [tool, args] = make({ url, ref: words => refOf(look, words) }, round++);
          const began = performance.now();
          const text = await call(tool, args);
          times[way].push(performance.now() - began);
          if (tool === 'navigate') look = text;
        }
      }
      cells[name].push(Object.values(times).map(all => median(all).toFixed(0)).join(' / '));
    }
  }
  console.log(`| ms, MCP / CLI | ${Object.keys(PAGES).join(' | ')} |\n|${' --- |'.repeat(Object.keys(PAGES).length + 1)}`);
  for (const [name, row] of Object.entries(cells)) console.log(`| ${name} | ${row.join(' | ')} |`);

  const { browsers: [{ host_pid: host }] } = await tw.json('status');
  const residentMb = pid => (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024).toFixed(1);
  const worker = await (await tw.devtools()).worker();
  const { usedSize, backingStorageSize } = await worker.send('Runtime.getHeapUsage');
  console.log(`\nAfterwards, MB: host ${residentMb(host)}, MCP server ${residentMb(agent.pid)}, worker's JS heap ${((usedSize + backingStorageSize) / 2 ** 20).toFixed(1)}`);
} finally {
  await tw.close();
  site.close();
}

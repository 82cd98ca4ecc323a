// The toolbox in a real browser. tests/toolbox compares its programs with the real ones at length.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createCipheriv, createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import zlib from 'node:zlib';
import { describe, faults } from '../../toolbox/manifest.mjs';
import { chatModels } from '../support/chat.mjs';
import { calling, hubOf } from '../support/hub.mjs';
import { launch, person, ROOT, serve, until } from '../support/index.mjs';
import { readStored } from '../support/stored.mjs';
import { command, ENDLESS, GREEDY } from '../support/wasm.mjs';

const MODULES = join(ROOT, 'pkg/toolbox');
const TABLE = '<title>Sales</title><table><tr><th>City<th>Price<tr><td>Oslo<td>$1,200.50<tr><td>=Rome<td>$3<tr><td>Oslo<td>$9<tr><td>Bern<td>$1</table>';
/** Several parts of a local file, and more than a reply holds. */
const LONG = Array.from({ length: 300_000 }, (_, at) => `${at} ${(at * 7919) % 1000} é\n`).join('');
let tw, site, page, endless;

const local = (name, content) => writeFileSync(join(tw.cwd, name), content);
const outside = (program, args, input) => execFileSync(program, args, { cwd: tw.cwd, input, stdio: 'pipe', maxBuffer: 1 << 26 });
async function run(tool, args, ...flags) {
  const result = await tw.call(tool, args, ...flags);
  assert.equal(result.exit_code, 0, `${tool}: ${result.error ?? result.stderr}`);
  return result;
}
async function bytes(tool, args, input) {
  const result = await run(tool, { args, data: Buffer.from(input).toString('base64') });
  return Buffer.from(result.stdout_base64 ?? result.stdout, result.stdout_base64 ? 'base64' : 'utf8');
}
const as = agent => ['--agent', agent];

async function upload(name, content, description = '') {
  local(`${name}.wasm`, content);
  const { objectId } = (await page.send('Runtime.evaluate', { expression: 'document.querySelector("[type=file]")' })).result;
  await page.send('DOM.setFileInputFiles', { objectId, files: [join(tw.cwd, `${name}.wasm`)] });
  await page.fill('Description', description);
  await page.press('Add', 'dialog');
}
async function allow(name, agent) {
  await page.press(`Allow an agent ${name}`);
  await page.enter("Agent's name", agent);
  await until(async () => (await tw.call('list_wasm', {}, ...as(agent))).files.find(file => file.name === name).allowed);
}

before(async () => {
  [tw, site] = await Promise.all([launch({ args: ['--extension', join(ROOT, 'pkg')] }), serve({ '/': TABLE })]);
  page = await person(await tw.devtools()).open('settings.html#wasm');
});
after(() => Promise.all([tw?.close(), site?.close()]));

test("the user's own wasm file runs only for the agents that they allow", async () => {
  await page.shows(/No wasm files/);
  await upload('endless', ENDLESS);
  await allow('endless', 'ada');
  // The last test sees how it ends.
  endless = tw.call('run_wasm', { name: 'endless' }, ...as('ada'));

  const text = readFileSync(join(MODULES, 'text.wasm'));
  await upload('mine', text, 'Text tools <b>of my own</b>');
  await page.shows(/Text tools <b>of my own<\/b>/);
  const call = agent => tw.call('run_wasm', { name: createHash('sha256').update(text).digest('hex'), args: ['tr', 'a-z', 'A-Z'], stdin: 'hi' }, ...as(agent));
  assert.match((await call('ada')).error, /has not allowed "ada" to run "mine"/);
  await allow('mine', 'ada');
  assert.deepEqual([(await call('ada')).stdout, (await call('bob')).code], ['HI', 'denied']);
  await page.accessible('wasm');
  await page.press('Withdraw mine from ada');
  await until(async () => (await call('ada')).code === 'denied');

  await upload('twin', text);
  await page.shows(/here already, as mine/);
  await page.accessible('wasm-add');
  await page.key('Escape');
  await page.press('Remove mine');
  await page.press('Yes, remove');
  await until(async () => /no wasm file/.test((await call('ada')).error));
});

test('a greedy, endless or unfit module is stopped, and the next call works', async () => {
  const results = {};
  for (const [name, content] of Object.entries({ greedy: GREEDY, foreign: command([], 'env'), crashing: command([0]), notes: 'not wasm' })) {
    await upload(name, content);
    await allow(name, 'ada');
    results[name] = await tw.call('run_wasm', { name }, ...as('ada'));
  }
  assert.equal(results.greedy.exit_code, 16_381, 'the pages of 64 KiB that it got');
  assert.match(results.foreign.error, /imports "env.proc_exit"/);
  assert.match(results.crashing.error, /crashed \(unreachable\)/);
  assert.match(results.notes.error, /not a WASI preview 1 command/);

  const stopped = await tw.call('awk', { args: ['BEGIN { print "x" > "half"; close("half"); while (1) {} }'], timeout_ms: 300 });
  assert.match(stopped.error, /awk was stopped after 0.3 s, and changed no file/);
  assert.match((await tw.call('jq', { args: ['-n', '"xx" * 1e9'] })).error, /more than its 1024 MiB of memory/);
  assert.match((await tw.call('truncate', { args: ['-s', '2G', 'huge'] })).error, /One call may write 1024 MiB/);
  assert.equal(await tw.ok('tree'), '.\n\n0 directories, 0 files');
});

test('a program gives its output, errors and exit code', async () => {
  const { stdout, stderr, exit_code: code } = await tw.call('grep', { args: ['-n', 'b', '-', 'missing'], stdin: 'a\nb\n' });
  assert.deepEqual([stdout, stderr, code], ['(standard input):2:b\n', 'grep: missing: No such file or directory\n', 2]);
  assert.match(await tw.ok('sort', '--stdin', 'a', '--', '-R'), /^exit code 2\nstderr: sort: unsupported flag -R/);
  assert.equal((await run('jq', { args: ['-c', 'map(.a)'], value: [{ a: 1 }] })).stdout, '[1]\n');
  const { stdout: patch } = await tw.call('diff', { args: ['-u', 'docs/old', 'new'], texts: { 'docs/old': 'a\nb\n', new: 'a\nc\n' } });
  await run('patch', { args: ['docs/old'], stdin: patch });
  await run('sed', { args: ['-i', 's/a/A/', 'docs/old'] });
  assert.equal((await run('grep', { args: ['-r', '', 'docs'] })).stdout, 'docs/old:A\ndocs/old:c\n');
  await run('md5sum', { args: ['new'], output: 'sums' });
  await run('gzip', { args: ['new'] });
  assert.equal((await tw.call('md5sum', { args: ['-c', 'sums'] })).exit_code, 1);
  await run('gzip', { args: ['-d', 'new.gz'] });
  assert.equal((await run('md5sum', { args: ['-c', 'sums'] })).stdout, 'new: OK\n');
  assert.match((await tw.call('head', { args: ['new\0er'] })).error, /NUL/);
  await run('touch', { args: ['-d', '@86400', 'new'] });
  assert.equal((await run('stat', { args: ['-c', '%s %Y', 'new'] })).stdout, '4 86400\n');
  await run('sqlite3_query_bounded', { args: ['notes.db', 'create table t(n); insert into t values (20), (22)'] });
  assert.equal((await run('sqlite3_query_bounded', { args: ['notes.db', 'select sum(n) from t'] })).stdout, '42\n');
});

test("bulk passes by reference, and stays its own agent's", async () => {
  local('long.txt', LONG);
  const agent = await tw.mcp(...as('cy'));
  const reply = await agent.ok('run_pipeline', { steps: [
    { id: 'a', tool: 'sed', args: { load: ['long.txt'], args: ['s/é/e/', 'long.txt'] } },
    { tool: 'tr', args: { args: ['e', 'E'], stdin: { $ref: 'a', path: 'stdout' }, output: 'upper', save: 'out/upper.txt' } },
  ] });
  assert.ok(reply.length < 3000, reply);
  assert.ok(readFileSync(join(tw.cwd, 'out/upper.txt'), 'utf8') === LONG.replaceAll('é', 'E'));
  const [, result] = reply.match(/pass input "(result-\w+)"/);
  assert.equal((await run('wc', { args: ['-l'], input: result }, ...as('cy'))).stdout, '300000\n');

  assert.match((await tw.call('wc', { input: result }, ...as('dee'))).error, /has no file/);
  assert.match((await tw.call('wc', { args: [`../cy/${result}`, '/upper', '../index.json'] }, ...as('dee'))).stderr, /^(wc: \S+: No such file or directory\n){3}$/);
  assert.match((await tw.call('wc', { load: ['../outside'] })).error, /outside the allowed folders/);
  assert.match((await tw.call('uuid', { save: 'long.txt' })).error, /never overwrites.*is in your toolbox folder as "result-/);
  assert.equal((await tw.call('sed', { args: ['nonsense'], output: 'upper' }, ...as('cy'))).exit_code, 1);

  const left = await tw.call('toolbox_files', { remove: ['long.txt', result] }, ...as('cy'));
  assert.deepEqual(left.files, [{ name: 'upper', bytes: LONG.length }]);
  const stored = Object.entries((await readStored(page)).files).filter(([path, text]) => path.startsWith('toolbox/') && text.length > 1e6);
  assert.equal(stored.length, 1, 'what was removed is gone from storage');
});

test('calls at once keep all that each wrote', async () => {
  const names = ['a', 'b', 'c', 'd'];
  await Promise.all(names.map(name => run('base64', { stdin: name.repeat(3), output: name }, ...as('eve'))));
  assert.equal((await run('sort', { args: names }, ...as('eve'))).stdout, 'Y2Nj\nYWFh\nYmJi\nZGRk\n');
});

test("a page's table becomes an answer in one pipeline", async () => {
  const { steps, error } = await tw.call('run_pipeline', { steps: [
    { tool: 'new_tab', args: { url: site.url('/') } },
    { id: 'page', tool: 'extract_tables', args: {} },
    { id: 'dear', tool: 'table_filter', args: { table: { $ref: 'page' }, where: { price: { '>': 2 } } } },
    { id: 'joined', tool: 'table_join', args: { table: { $ref: 'dear', path: 'rows' }, other: 'city;Land\r\nOslo;NO\r\n=Rome;IT', on: ['City'] } },
    { tool: 'table_group_aggregate', args: { table: { $ref: 'joined' }, by: ['City', 'Land'], aggregates: ['sum:Price'], save: 'sums.csv' } },
  ] });
  assert.deepEqual(steps[4]?.result.rows, [{ City: 'Oslo', Land: 'NO', sum_Price: 1209.5 }, { City: '=Rome', Land: 'IT', sum_Price: 3 }], error);
  assert.equal(readFileSync(join(tw.cwd, 'sums.csv'), 'utf8'), "City,Land,sum_Price\nOslo,NO,1209.5\n'=Rome,IT,3\n");
  assert.match((await tw.call('table_select', { table: 'a\n1', columns: ['b'] })).error, /no column "b"/);
});

test('a hub agent loads from and saves to a granted folder', async t => {
  const models = await chatModels();
  t.after(models.close);
  await tw.call('set_provider', models.settings('openai'));
  // A folder of the private file system stands in for the one that Chrome's picker would give.
  await page.evaluate(`location.hash = 'folders';
    globalThis.showDirectoryPicker = async () => (await navigator.storage.getDirectory()).getDirectoryHandle('notes', { create: true })`);
  await page.press('Add folder');
  await page.press('Allow changes notes');
  await page.shows(/read and write/);
  await tw.call('write_file', { path: 'notes/list.txt', content: 'b\na\n' });
  models.script.push(calling('sort', { load: ['notes/list.txt'], args: ['notes/list.txt'], save: 'notes/sorted.txt' }), { text: 'Sorted.' });
  const { cards } = await hubOf(page).run('Sort my list');
  assert.equal((await tw.call('read_file', { path: 'notes/sorted.txt' })).text, 'a\nb\n', JSON.stringify(cards));
});

test('hashes and the cipher agree with OpenSSL, or with published values', async () => {
  const openssl = { md5sum: 'md5', sha256sum: 'sha256', sha512sum: 'sha512', hash_sha1: 'sha1', hash_sha224: 'sha224', hash_sha384: 'sha384', hash_sha3_256: 'sha3-256', hash_sha3_384: 'sha3-384',
    hash_sha3_512: 'sha3-512', hash_blake2b: 'blake2b512', hash_blake2s: 'blake2s256', hash_ripemd160: 'ripemd160', hash_sm3: 'sm3' };
  const wanted = {
    ...Object.fromEntries(Object.entries(openssl).map(([tool, name]) => [tool, createHash(name).update('abc').digest('hex') + (tool.endsWith('sum') ? '  -' : '')])),
    hash_md4: 'a448017aaf21d8525fc10ae87aa6729d',
    hash_whirlpool: '4e2448a4c6f486bb16b6562c73b4020bf3043e3a731bce721ae1b303d97e6d4c7181eebdb6c57e277d0e34957114cbd6c797fc9d95d8b582d225292076d4eef5',
    hash_keccak_256: '4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45',
    hash_blake3: '6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85',
    hash_adler32: '024d0127', hash_crc32: '352441c2', hash_crc64: '2cd8094a1a277627',
    hash_xxhash32: '32d153ff', hash_xxhash64: '44bc2cf5ad770999', hash_xxhash3: '78af5f94892f3950', hash_xxhash128: '06b05ab6733a618578af5f94892f3950',
  };
  const { steps } = await tw.call('run_pipeline', { steps: Object.keys(wanted).map(tool => ({ tool, args: { data: 'YWJj' } })) });
  assert.deepEqual(Object.fromEntries(steps.map(({ tool, result }) => [tool, result.hash ?? result.stdout.trimEnd()])), wanted);

  const key = Buffer.alloc(32, 7);
  const sealed = await bytes('chacha20_poly1305', ['encrypt', '--key', key.toString('hex')], 'secret');
  const cipher = createCipheriv('chacha20-poly1305', key, sealed.subarray(0, 12), { authTagLength: 16 });
  assert.deepEqual(sealed.subarray(12), Buffer.concat([cipher.update('secret'), cipher.final(), cipher.getAuthTag()]));
  assert.equal(`${await bytes('chacha20_poly1305', ['decrypt', '-k', key.toString('hex')], sealed)}`, 'secret');
  assert.equal((await tw.call('chacha20_poly1305', { args: ['decrypt', '-k', '0'.repeat(64)], data: sealed.toString('base64') })).exit_code, 1);
});

test('compression round-trips with independent codecs, and a cut stream fails', async () => {
  const text = LONG.slice(0, 50_000);
  for (const [tool, args, pack, unpack] of [
    ['gzip', [], zlib.gzipSync, zlib.gunzipSync],
    ['compressops', ['brotli'], zlib.brotliCompressSync, zlib.brotliDecompressSync],
    ['compressops', ['zstd'], input => outside('zstd', [], input), input => outside('zstd', ['-d'], input)],
  ]) {
    assert.ok(`${unpack(await bytes(tool, args, text))}` === text, `${tool} ${args}`);
    assert.ok(`${await bytes(tool, [...args, '-d'], pack(text))}` === text, `${tool} ${args}`);
    assert.equal((await tw.call(tool, { args: [...args, '-d'], data: pack(text).subarray(0, 500).toString('base64') })).exit_code, 1);
  }
});

test("images and barcodes round-trip with Chromium's codecs, libjxl, qrencode and zbar", async () => {
  const png = Buffer.from(await page.evaluate(`{
    const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 32 }), pen = canvas.getContext('2d');
    [['#c02040', 0], ['#20a0e0', 32]].forEach(([colour, x]) => { pen.fillStyle = colour; pen.fillRect(x, 0, 32, 32); });
    canvas.toDataURL().split(',')[1];
  }`), 'base64');
  async function looksRight(image, width, slack) {
    const [seen, ...colours] = await page.evaluate(`createImageBitmap(new Blob([new Uint8Array([${[...image]}])])).then(image => {
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
      pen.drawImage(image, 0, 0);
      return [[image.width, image.height], ...[2, image.width - 3].flatMap(x => [...pen.getImageData(x, 4, 1, 1).data])];
    })`);
    assert.deepEqual(seen, [width, width / 2]);
    [0xc0, 0x20, 0x40, 255, 0x20, 0xa0, 0xe0, 255].forEach((wanted, at) => assert.ok(Math.abs(colours[at] - wanted) <= slack, `${colours}`));
  }
  assert.deepEqual(JSON.parse(await bytes('imageops', ['info'], png)), { format: 'png', width: 64, height: 32, alpha: true });
  await looksRight(await bytes('imageops', ['resize', '--width', '32', '-f', 'jpeg'], png), 32, 8);
  await looksRight(await bytes('imageops', ['convert', '-f', 'webp'], png), 64, 0);
  assert.match(`${await bytes('imageops', ['convert', '--gray', '-f', 'gif'], png)}`, /^GIF89a/);
  await looksRight(await bytes('avif', [], png), 64, 8);
  const smaller = await bytes('oxipng', [], png);
  assert.ok(smaller.length < png.length);
  await looksRight(smaller, 64, 0);
  local('in.png', png);
  outside('cjxl', ['-d', '0', 'in.png', 'in.jxl']);
  await looksRight(await bytes('jxl', [], readFileSync(join(tw.cwd, 'in.jxl'))), 64, 0);

  assert.deepEqual(JSON.parse(await bytes('zxing', ['read'], outside('qrencode', ['-o', '-', 'https://a.example/é']))), [{ format: 'qrcode', text: 'https://a.example/é' }]);
  for (const [format, text] of [['qr', 'Grüße 1'], ['ean13', '4006381333931']]) {
    await run('zxing', { args: ['write', '-f', format, text], save: `${format}.png` });
    assert.equal(`${outside('zbarimg', ['-q', '--raw', '--nodbus', `${format}.png`])}`, `${text}\n`);
  }
});

test('every program is there, and each module is as its manifest says', async () => {
  const { tools } = await tw.call('list_tools', { source: 'toolbox' });
  const programs = tools.map(tool => tool.name).filter(name => !/^table_|_wasm$|^toolbox_/.test(name));
  assert.equal(programs.length, 60);
  const { steps } = await tw.call('run_pipeline', { steps: programs.filter(name => !name.startsWith('hash_')).map(tool => ({ tool, args: { args: ['--help'] } })) });
  assert.deepEqual(steps.map(step => step.result.stdout.split(' ')[1]), programs.filter(name => !name.startsWith('hash_')));
  for (const name of readdirSync(MODULES).filter(name => name.endsWith('.wasm'))) {
    const manifest = JSON.parse(readFileSync(join(MODULES, name.replace('.wasm', '.json'))));
    assert.deepEqual(faults(manifest, readFileSync(join(MODULES, name))), []);
  }
  assert.deepEqual(faults(describe('bad', command([], 'env'), 'a v1.0.0|(MIT OR Zlib) AND GPL-3.0|', ''), GREEDY),
    ['is not the file that its manifest describes', 'does not cap its memory at 1 GiB', 'imports env.poll_oneoff', 'imports env.proc_exit', 'has a, under "(MIT OR Zlib) AND GPL-3.0"']);
});

test('a build without the modules says how to get them', async t => {
  const bare = join(tw.dir, 'bare');
  cpSync(join(ROOT, 'pkg'), bare, { recursive: true, filter: path => path !== MODULES });
  assert.ok(!existsSync(join(bare, 'toolbox')));
  const plain = await launch({ args: ['--extension', bare] });
  t.after(plain.close);
  assert.match((await plain.call('wc', { stdin: 'a' })).error, /no toolbox.*--features toolbox/);
});

test("the user's module has 15 s", async () => {
  assert.match((await endless).error, /stopped after 15 s/);
});

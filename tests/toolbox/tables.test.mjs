// The table tools and csvtool, on CSV as people really save it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ours, write } from './support.mjs';

const SALES = 'City,Item,Price,Day\nOslo,Tea,1200.5,2024-01-31\nRome,Tea,0.1,2024-02-01\nOslo,Jam,9,2023-12-05\nRome,Tea,0.2,2024-02-02\n';
const utf8 = text => Buffer.from(text).toString('latin1');

function run(tool, options, table = SALES, other = '') {
  write({ '.call/other': other });
  return ours('sql', `table_${tool}`, [JSON.stringify(options)], table);
}
function rows(...args) {
  const { stdout, stderr, status } = run(...args);
  assert.equal(status, 0, stderr);
  return stdout.trimEnd().split('\n');
}
const column = (...args) => rows(...args).slice(1).map(row => row.split(',')[2]);

test('filter', () => {
  for (const [where, prices] of [
    [{ price: { '>': 0.15, '<': '1,000' } }, ['9', '0.2']],
    [{ City: 'oslo', Item: { '!=': 'Tea' } }, ['9']],
    [{ Day: { '>=': '1 Feb 2024' } }, ['0.1', '0.2']],
    [{ Price: [9, 0.1] }, ['0.1', '9']],
    [{ Item: { contains: 'A', ends_with: 'm', starts_with: 'j', empty: false } }, ['9']],
    [{ City: "x' OR 1=1 --" }, []],
  ]) assert.deepEqual(column('filter', { where }), prices, JSON.stringify(where));
  assert.deepEqual(column('filter', { where: { Item: 'Jam', Price: 0.1 }, any: true }), ['0.1', '9']);
});

test('select, group, pivot and join', () => {
  assert.deepEqual(rows('select', { columns: ['item'], rename: { Item: 'What' }, sort: ['Day'], distinct: true }), ['What', 'Jam', 'Tea']);
  assert.deepEqual(column('select', { sort: ['-Price'], limit: 2 }), ['1200.5', '9']);
  assert.deepEqual(rows('group_aggregate', { by: ['City'], aggregates: ['count', 'sum:Price', 'min:Day', 'list:Item'], sort: ['sum_Price'] }),
    ['City,count,sum_Price,min_Day,list_Item', 'Rome,2,0.3,2024-02-01,"Tea, Tea"', 'Oslo,2,1209.5,2023-12-05,"Tea, Jam"']);
  assert.deepEqual(rows('pivot', { by: ['City'], column: 'Item', aggregate: 'sum:Price' }), ['City,Tea,Jam', 'Oslo,1200.5,9', 'Rome,0.3,']);
  const [left, right] = ['id,name\n1,a\n2,b\n,c\n', '[{"key": 2, "name": "B"}, {"key": 3, "name": "C"}, {"key": null, "name": "D"}]'];
  const joined = kind => rows('join', { on: ['id'], other_on: ['key'], kind }, left, right);
  assert.deepEqual(joined('inner'), ['id,name,name_2', '2,b,B']);
  assert.deepEqual(joined('full'), ['id,name,name_2', '1,a,', '2,b,B', ',c,', '3,,C', ',,D']);
});

test('CSV as spreadsheets save it reads as the clean one does', () => {
  const german = SALES.replaceAll(',', ';').replace(/\d+\.\d/g, number => Number(number).toLocaleString('de'));
  const options = { by: ['City'], aggregates: ['sum:Price', 'max:Day'] };
  for (const [name, table] of Object.entries({
    'BOM and CRLF': utf8(`\ufeff${SALES.replaceAll('\n', '\r\n')}`),
    'old Mac': SALES.replaceAll('\n', '\r'),
    'UTF-16 with tabs': Buffer.from(`\ufeff${SALES.replaceAll(',', '\t')}`, 'utf16le').toString('latin1'),
    'semicolons and decimal commas': german,
    'a declared separator': `sep=;\n${german}`,
    'a title and empty rows': `Sales report,,,\n,,,\n${SALES.replace('Rome', '\n,,,\nRome')},,,\n`,
    'padding and empty columns': SALES.replaceAll(',', ' , ').replaceAll('\n', ',,\n'),
    'all quoted': SALES.replace(/[^,\n]+/g, '"$&"'),
    'a Markdown fence': `\`\`\`csv\n${SALES}\`\`\`\n`,
    'money': SALES.replace('1200.5', '"$1,200.50"').replace(',9,', ',$9.00,'),
    'day first': SALES.replace(/(\d{4})-(\d\d)-(\d\d)/g, '$3.$2.$1'),
    'month first': SALES.replace(/(\d{4})-0?(\d+)-0?(\d+)/g, '$2/$3/$1'),
    'named months': SALES.replace(/\d{4}-\d\d-\d\d/g, day => `"${new Date(day).toLocaleDateString('en-US', { dateStyle: 'medium', timeZone: 'UTC' })}"`),
  })) assert.deepEqual(rows('group_aggregate', options, table), ['City,sum_Price,max_Day', 'Oslo,1209.5,2024-01-31', 'Rome,0.3,2024-02-02'], name);
});

test('what cannot be read for sure is refused, with its cause', () => {
  const sum = { aggregates: ['sum:n'] };
  for (const [table, cause, options = sum] of [
    ['n;m\n1.234;a\n', /"1.234" in row 1 of "n" can be read in two ways. Give decimal/],
    ['n\n01/02/2024\n', /two ways. Give dates/, { aggregates: ['min:n'] }],
    ['n\n1\nabout 2\n', /"about 2" in row 2 of "n" is not a number/],
    [utf8('n\n$1\n€2\n'), /differ in unit/],
    ['n\n5k\n300\n', /differ in unit/],
    ['n,m\n1,"open\n2,b\n', /quote on line 2 is never closed/],
    ['n,m\n1,a\n2,b\n3,c,d\n', /line 4 has 3 cells/],
    ['n\ncaf\xe9\n', /not UTF-8/],
    ['m\n1\n', /no column "n". Choose from: \["m"\]/],
    ['', /empty/],
  ]) assert.match(run('group_aggregate', options, table).stderr, cause);
  assert.deepEqual(rows('group_aggregate', { ...sum, decimal: ',' }, 'n;m\n1.234;a\n'), ['sum_n', '1234']);
});

test('an exported cell is never a formula, and comes back as it was', () => {
  const cells = ['=1+1', '+cmd|x', '-2+3', '@SUM(A1)', 'a;=1', '-5', '+4.5%', '007'];
  const csv = rows('select', {}, JSON.stringify(cells.map(cell => ({ '=h': cell }))));
  assert.deepEqual(csv, ["'=h", "'=1+1", "'+cmd|x", "'-2+3", "'@SUM(A1)", '"a;=1"', '-5', '+4.5%', '007']);
  assert.deepEqual(JSON.parse(run('select', { format: 'json' }, csv.join('\n')).stdout).map(row => row['=h']), cells);
  assert.equal(ours('sql', 'csvtool', ['cat'], 'a, =1\n').stdout, "a,' =1\n");
});

test('csvtool', () => {
  const tool = (...args) => ours('sql', 'csvtool', args, 'a;b;c\r\n1;"x,y";3\r\n').stdout;
  assert.deepEqual([tool('col', '3,1-2'), tool('namedcol', 'B'), tool('height'), tool('width'), tool('drop', '1', '-'), tool('-u', 'TAB', 'head', '1'), tool('transpose'), tool('json')],
    ['c,a,b\n3,1,"x,y"\n', 'b\n"x,y"\n', '2\n', '3\n', '1,"x,y",3\n', 'a\tb\tc\n', 'a,1\nb,"x,y"\nc,3\n', '[{"a":"1","b":"x,y","c":"3"}]\n']);
});

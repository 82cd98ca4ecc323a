// jq, date and sqlite3 print what the real ones do, and the converters what they should.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agree, ours, random, ROUNDS } from './support.mjs';

const FILTERS = [
  '.', '.[0]', '.[1:]', '.[] | .name', 'map(.n) | add', 'map(.n / 2, .n % 3, .n * 1e15, .n / 1e6)', 'map(select(.n > 2 and .name != "b"))', 'sort_by(.n, .name)', 'group_by(.name) | map({name: .[0].name, count: length})',
  'unique_by(.name)', 'min_by(.n), max_by(.n)', 'map(.extra) | sort', 'map(del(.name))', 'del(.[0, 2])', 'map(del(.no.such))', 'map(.deep.er = 1)', 'map(.tags[3] = "x")', '.[].n += 1', 'map(to_entries[0])',
  'map(with_entries(.key |= ascii_upcase))', 'map(keys, has("n"), (.extra | type))', '.[] | [.name, .n, null, true] | @csv, @tsv', '.[] | "\\(.name): \\(.extra)"', 'map(.tags | join("-"))', 'map(.tags) | flatten | unique',
  'reduce .[] as $row ({}; .[$row.name] += $row.n)', '[paths]', '[..] | length', 'map(.extra // "none")', 'map(.name | test("^A"; "i"), sub("(?<x>a)"; "<\\(.x)>"), split(" "), ltrimstr("a"), length, @base64, explode)',
  'map(tojson | fromjson)', 'map(.n | tostring | tonumber | floor)', 'map(try (.extra + 1) catch "no")', 'map(if .n > 3 then "big" elif .n > 1 then "mid" else "small" end)', 'any(.n > 4), all(.n > 0)',
  'map(.tags | contains(["a"]), index("b"))', 'INDEX(.name) | keys_unsorted', '[limit(2; .[])] | add // {} | . * {extra: {z: 1}}', '[tostream]', 'map(.n) | [.[] | select(IN(1, 2))]', 'map([.name | scan("[a-z]")])',
  'map(.n * 86400 | floor | todate)', 'map(.tags) | transpose', 'walk(if type == "number" then . + 1 else . end)', 'map(.name | [match("(a)?(b)"; "g").captures[].string], gsub("[ab]"; "-"), [splits(" +")], capture("(?<x>.)(?=b)"))', '.name', 'nosuch', '.[',
];

test('jq', () => {
  const { pick, many, below } = random();
  const word = () => pick(['a', 'b', 'Ab', 'a b', 'say "x"', 'tab\t', '']);
  const any = depth => pick([() => null, () => true, () => below(99) / 4, word, () => (depth ? many(2, () => any(depth - 1)) : []), () => (depth ? { z: any(depth - 1), y: 0 } : {})])();
  const rows = () => JSON.stringify(many(5, () => ({ name: word(), n: below(24) / pick([1, 4]), tags: many(3, word), extra: any(2) })));
  for (let round = 0; round < ROUNDS; round++) {
    for (const filter of FILTERS) agree('data', 'jq', [pick(['-c', '-M', '-r', '-S', '--tab']), filter], rows());
  }
  const lines = '{"a": "caf\xc3\xa9"}\n[1, 2]\n3\n';
  for (const args of [['-s', '.'], ['-R', '.'], ['-Rs', 'split("\\n")'], ['-n', '[inputs]'], ['-ac', '.'], ['-j', 'type'], ['.a? | test("^\\w+$")'], ['-e', '. == 4'], ['--indent', '1', '.'], ['--arg', 'x', '1', '--argjson', 'y', '[2]', '-n', '[$x, $y]']]) {
    agree('data', 'jq', args, lines);
  }
  assert.equal(ours('data', 'jq', ['.id'], '\xef\xbb\xbf{"id": 12345678901234567891}').stdout, '12345678901234567891\n');
  assert.match(ours('data', 'jq', ['.'], '{"a": ').stderr, /parse error/);
});

test('date', () => {
  const formats = ['+%F %T %z %Z', '+%a %A %b %B %e %j %U %V %u %y %s', '+%-d/%-m %I:%M %p %%', '-R', '-Iseconds', '--rfc-3339=seconds', '-u'];
  const dates = ['@1700000000', '2024-02-29', '2024-03-09 14:30', '2024-03-09T14:30:05+02:00', 'Tue, 05 Mar 2024 10:00:00 -0500', '9 March 2024', 'Mar 9, 2024', '2024-12-30 +3 days', '2024-03-09 2 weeks ago', '2023-02-29'];
  dates.forEach((date, at) => agree('data', 'date_formatter_bounded', ['-d', date, formats[at % formats.length]], '', 'date'));
  assert.equal(ours('data', 'date_formatter_bounded', ['-d', '2024-07-01T12:00Z', '--zone', 'Europe/Berlin', '+%R %Z']).stdout, '14:00 CEST\n');
});

test('Markdown holds no script, and TOML and UUIDs come out right', () => {
  const html = ours('data', 'markdown', [], '# Hi\n\n<script>x</script>\n\n[a](JavaScript:x) [b](/b?c:d) <b onclick=x>\n\n| a |\n| - |\n| 1 |\n').stdout;
  assert.match(html, /^<h1>Hi<\/h1>\n&lt;script&gt;.*<a href="">a<\/a> <a href="\/b\?c:d">b<\/a> &lt;b onclick.*<td>1<\/td>/s);
  assert.equal(ours('data', 'toml2json', [], 'z = 1\r\nday = 2024-01-02\r\n[[a]]\r\nb = [1.5, "c"]').stdout, '{"z":1,"day":"2024-01-02","a":[{"b":[1.5,"c"]}]}\n');
  assert.equal(ours('data', 'uuid', ['-v5', 'ns:DNS', 'python.org']).stdout, '886313e1-3b8a-5372-9b90-0c9aee199e5d\n');
  assert.equal(new Set(ours('data', 'uuid', ['-n', '3']).stdout.match(/^\w{8}-\w{4}-4\w{3}-\w{4}-\w{12}$/gm)).size, 3);
});

test('sqlite3', () => {
  const sql = `create table t(a, b); insert into t values (1, 'x y'), (2.5, null), (3, 'say "hi", ok'), (4, ''); select * from t; select count(*) n, a > 2 big from t group by 2;`;
  for (const flags of [[], ['-header'], ['-csv', '-header'], ['-json'], ['-separator', ':', '-nullvalue', 'NULL']]) agree('sql', 'sqlite3_query_bounded', [...flags, ':memory:', sql], '', 'sqlite3');
  agree('sql', 'sqlite3_query_bounded', [], 'select 1.0, 1e20, 1.0 / 3, 1e-7, 0.0, -120.0;', 'sqlite3');
  agree('sql', 'sqlite3_query_bounded', [':memory:', 'select * from missing'], '', 'sqlite3');
  const run = (args, input) => ours('sql', 'sqlite3_query_bounded', args, input).stdout;
  assert.equal(run([], JSON.stringify({ sql: 'select ? a, ? b', params: ["'; drop", 2] })), '[{"a":"\'; drop","b":2}]\n');
  assert.equal(run(['-csv', '--import', '-', 't', "select sum(n), '=1+1' from t"], 'n;zip\n1,5;01\n2;02\n'), '3.5,"\'=1+1"\n');
});

// The text tools print what GNU's do, on seeded random input.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { agree, cwd, ours, random, real, ROUNDS, write } from './support.mjs';

const WORDS = ['a', 'b', 'ab', 'abc', 'Ab', 'B', 'foo', 'Foo', 'foo_bar', 'aab', 'x.y', 'caf\xc3\xa9', '0', '7', '10', '007', '-3', '2.50', '1e2', '3K', '2M', 'v1.10', 'v1.9', 'Jan', 'mar', ''];
const words = line => line.split(' ').filter(Boolean);

/** Runs `check` with a source of randomness that can also make a text. */
function trials(name, count, check) {
  test(name, () => {
    const chance = random();
    const { below, pick, many } = chance;
    const line = () => many(4, () => pick(WORDS) + pick([' ', ' ', '  ', '\t', ',', ':'])).join('') + pick(WORDS);
    const text = () => {
      const lines = many(14, line).flatMap(one => Array(pick([1, 1, 1, 2, 3])).fill(one));
      return lines.join('\n') + (lines.length && below(6) ? '\n' : '');
    };
    for (let at = 0; at < count * ROUNDS; at++) check({ ...chance, text, at });
  });
}

/** Each of these command lines, in turn. `one` and `two` are files. */
function lines(program, all, theirs) {
  trials(program, all.length * 2, ({ text, at }) => {
    write({ one: text(), two: text() });
    const args = all[at % all.length];
    agree('text', program, Array.isArray(args) ? args : words(args), text(), theirs);
  });
}

lines('head', ['', '-3', '-n 0', '-n -2', '-c 9', '-c -7', '--lines=2 one two', '-qn1 one two', '-v -c 1K', 'missing one']);
lines('tail', ['', '-3', '-n 0', '-n +3', '-c 9', '-c +7', '-n2 one two', '-qn1 one two', '-n +0']);
lines('cut', ['-f2', '-d, -f1,3', '-d: -f2- -s', '-c2-5,4-7', '-b -3', '-d, -f2 --complement', '-d, -f3,1 --output-delimiter=--', '-c1,3-4 --output-delimiter=|', '-f0', ['-d', ' ', '-f', '2-3']]);
lines('uniq', ['', '-c', '-d', '-u', '-D', '-ic', '-f1', '-s2 -c', '-w2 -D', '-du', '-f1 -s1 -w1']);
lines('wc', ['', '-l', '-w', '-c', '-m', '-L', '-lw', 'one', '-l one two', 'one two -']);
lines('tr', ['a-z A-Z', '-d a-c', '-s a', '-cs [:alnum:] \\n', '[:upper:] [:lower:]', '-cd [:digit:]\\n', 'abc x', '-t abc x', '-ds a b', 'a-f [x*2][y*]', '\\t\\054 __', '-s [:space:]', 'z-a x']);
lines('base64', ['', '-w0', '-w 10', 'one']);
lines('xxd', ['', '-p', '-u', '-c 7', '-g1', '-g 4 -c 10', '-l 20', '-s 5 one', '-b', '-i', '-i one', '-p -c 8', '-g0']);

trials('base64 and xxd undo the real ones', 10, ({ many, below }) => {
  const bytes = many(300, () => String.fromCharCode(below(256))).join('');
  assert.equal(ours('text', 'base64', ['-d'], real('base64', [], bytes).stdout).stdout, bytes);
  for (const flags of [[], ['-p']]) assert.equal(ours('text', 'xxd', ['-r', ...flags], real('xxd', flags, bytes).stdout).stdout, bytes);
});

trials('sort', 120, ({ text, pick, some, many }) => {
  const kind = () => pick(['', '', 'n', 'n', 'f', 'h', 'V', 'M', 'g', 'd', 'b', 'r']);
  const keys = many(2, () => `-k${pick(['1', '2', '3', '1.2', '2.2'])}${pick(['', ',1', ',2', ',3', ',2.3'])}${kind()}`);
  agree('text', 'sort', [...[kind()].filter(Boolean).map(letter => `-${letter}`), ...some(['-r', '-u', '-s', '-t,']), ...keys, ...pick([[], [], [], ['-c']])], text());
});

/** A regular expression, in the extended syntax or the basic. */
function pattern({ pick, many, below }, isExtended, depth = 1) {
  const mark = operator => (isExtended ? operator : operator.replace(/[(){}|+?]/g, '\\$&'));
  const group = () => mark('(') + pattern({ pick, many, below }, isExtended, depth - 1) + mark(')');
  const atom = () => (depth && !below(5) ? group() : pick(['a', 'b', 'o', 'ab', 'foo', '.', '[a-c]', '[^ a]', '[[:digit:]]', '\\w', '\\.', ' ']));
  const piece = () => atom() + mark(pick(['', '', '', '*', '+', '?', '{2}', '{1,2}']));
  const branch = () => piece() + many(2, piece).join('');
  const whole = [branch(), ...many(below(2) * 2, branch)].join(mark('|'));
  return depth ? pick(['', '', '', '^']) + whole + pick(['', '', '', '$']) : whole;
}

trials('grep', 150, chance => {
  const { text, some, pick, below } = chance;
  const isExtended = below(2);
  write({ one: text(), two: text() });
  const flags = [...some(['-i', '-n', '-b', '-H']), ...words(pick(['', '', '-v', '-o', '-o', '-c', '-vc', '-l', '-L', '-x', '-q', '-m2', '-A1', '-B2', '-C1', '-v -A1 -m2']))];
  agree('text', 'grep', [...flags, isExtended ? '-E' : '-G', pattern(chance, isExtended), ...pick([[], [], ['one', 'two']])], text());
});
lines('grep', ['-w foo', '-ow ab*', '-F x.y', '-e foo -e 10 -o', '\\(a\\)\\1', '-Eo (.)\\1', '\\<ab', 'b\\>', '-oP \\d+(?=K)', '-f one two', 'a missing one', '-E (', '*a', 'a+', '-2 foo', ['-c', '']]);

/** GNU sed spoils other bytes when it changes their case. */
const ascii = text => text.replaceAll('\xc3\xa9', 'e');

trials('sed substitutes', 100, chance => {
  const { text, pick, below } = chance;
  const isExtended = below(2);
  agree('text', 'sed', [...(isExtended ? ['-E'] : []), `s/${pattern(chance, isExtended)}/${pick(['', '<&>', '\\U&', '\\u&x', '\\n'])}/${pick(['', 'g', 'g', '2', 'gI', 'p'])}`], ascii(text()));
});
lines('sed', [
  ...['2,4d', '$!d', '/foo/,/ab/s/^/>/', '0,/a/d', '1~3d', '/b/,+1d', '2,~4d', '4,2d', '3q', '3Q5', 'y/abc/xyz/', '=', 'G', '1!G;h;$!d', '$!N;P;D', 'N;s/\\n/-/', 'n;d', 'x', 'H;$!d;x',
    ':a;N;$!ba;s/\\n/,/g', '/foo/{s/o/0/g;b};s/$/!/', ':x;s/aa/a/;tx', 's/a/b/;T;s/$/!/', '2a\\  added', '/a/i before', '2,3c changed', '$a end', '$a\\', '#n\n2p', 'l', '/a/s//X/g', 's|,|/|g', 's/[/,]/_/',
    's/\\(a*\\)\\(b\\)/\\2\\1/g', 's/\\t/\\\\t/', '/^$/d', '2!{/a/d}', '1r two', 's/\\bfoo\\b/X/', 's/a/\\1/', 'k'].map(script => [script]),
  '-n 2p;$p', '-n /foo/Ip', '-e 1d -e $d', '-n $= one two', '-s -n 1p one two', 'p one two', '-z s/\\n/,/g', '-E s/(\\w+),(\\w+)/\\2,\\1/', 'p missing one',
]);

lines('awk', [
  ...['{print $1, $NF, NF}', '{s += $1} END {print s, s / (NR + 1)}', '$1 > 5', '$1 == $2', '!seen[$1]++', '/foo/,/ab/ {print NR ": " $0}', 'length > 10', '{$2 = "x"; print}', '{NF = 2} 1',
    '{$7 = 1; print; print NF}', 'BEGIN {OFS = "-"} {$1 = $1} 1', '{printf "%5s|%-5s|%03d|%.2f|%e|%g|%x|%5.2s|%+d%%\\n", $1, $2, $1, $2, $1, $2 / 7, NR, $0, $3}',
    '{n = split($0, p, /[,:]+/); for (i = n; i > 0; i--) printf "%s;", p[i]; print ""}', '{print gsub(/a|ab/, "[&]"), $0}', '{sub(/o+/, "\\\\&", $1); print}', '{gsub(/b*/, "-")} 1',
    'match($0, /[0-9]+/) {print RSTART, RLENGTH, substr($0, RSTART, RLENGTH)}', '{print substr($0, 3), substr($0, 2, 3), index($0, "b"), toupper($1) tolower($2)}',
    'function f(n) {return n < 2 ? 1 : n * f(n - 1)} {print f(NF + 12)}', 'function fill(a, k) {a[k] = 1} {fill(all, $1)} END {print ("a" in all), length(all)}',
    '{c[$1, NF]++} END {for (k in c) {n += c[k]; delete c[k]}; print n, (("a", 1) in c), length(c)}', 'NR % 2 {next} {print NR % 3, NR ^ 2, -NR / 4, int(NR / 3)}', 'NR == 3 {exit 3} 1; END {print "end"}',
    '{do {i++; if (i % 2) continue; else break} while (1); print i}', '{getline after; print $1, after, NR}', 'BEGIN {while ((getline line < "one") > 0) n++; print n + 0, (getline x < "missing")}',
    'BEGIN {RS = ""} {print NR, NF, $1}', 'BEGIN {RS = ",|:"; ORS = "|"} 1', '{print $1 + 0, $1 $2, ($1 < $2), !$1, 1 " " -1}', '$0 ~ "^" "a" && $2 !~ /o/ || NR == 1', '{FS = ","; print $1}',
    'BEGIN {print 1e6, 1e16, 0.1 + 0.2, 1 / 3, 2 ^ 53, 1e-7, 100000 * 100000, sqrt(2), exp(1), x + 0, "[" x "]", 2 ^ 3 ^ 2, -2 ^ 2}', 'BEGIN {printf "%c%c %*d %#o %G\\n", 65, "bc", 4, 2, 8, 1e-10}',
    '{print > "out"} END {close("out"); while ((getline < "out") > 0) print NF}'].map(program => [program]),
  ['-F,', '{print $2}'], ['-F', '\\t', '{print NF}'], ['-F[,:]', '{print $2}'], ['-v', 'n=2', '-v', 's=a\\tb', '{print $n s}'], ['FNR == 1 {print FILENAME, NR, v}', 'one', 'v=1', 'two'],
  ['NR == FNR {known[$1]; next} $1 in known', 'one', 'two'],
], 'gawk');

trials('diff and patch', 40, ({ text, below, pick, many, at }) => {
  // Where lines repeat there are several shortest diffs, so those are checked by applying them.
  const isDistinct = at % 2;
  const old = isDistinct ? many(30, number => `line ${number}\n`).join('') : text();
  const edited = old.split(/(?<=\n)/).map((line, number) => (below(6) ? line : pick(['', `new ${number}\n`, `also ${number}\n${line}`]))).join('');
  write({ old, new: below(5) ? edited : edited.trimEnd() });
  const args = [...words(pick(['', '-u', '-u', '-U1'])), '-L', 'old', '-L', 'new', 'old', 'new'];
  if (isDistinct) agree('text', 'diff', args, '');
  const read = name => readFileSync(join(cwd, name), 'latin1');
  for (const [differ, patcher] of [[real, ours.bind(null, 'text')], [ours.bind(null, 'text'), real]]) {
    write({ work: old });
    const { stdout } = differ('diff', args);
    assert.equal(patcher('patch', ['work'], stdout).status, 0, stdout);
    assert.equal(read('work'), read('new'), stdout);
    assert.equal(patcher('patch', ['-R', 'work'], stdout).status, 0, stdout);
    assert.equal(read('work'), old, stdout);
  }
});
lines('diff', ['-q one two', '-s one one', 'one missing']);

test('patch finds a hunk that has moved, and changes nothing if one does not fit', () => {
  const old = Array.from({ length: 20 }, (_, at) => `line ${at}\n`).join('');
  write({ 'a/f': old, 'b/f': old.replace('line 5\n', 'five\n').replace('line 15\n', '') });
  const patch = real('diff', ['-u', 'a/f', 'b/f']).stdout;
  for (const f of [`one\ntwo\n${old}`, old.replace('line 2\n', 'other\n')]) {
    write({ f });
    agree('text', 'patch', ['-p1', '-o', '-'], patch);
    agree('text', 'patch', ['-p1', '--dry-run'], patch);
  }
  const broken = old.replace('line 15', 'other');
  write({ f: broken });
  assert.equal(ours('text', 'patch', ['-p1'], patch).status, 1);
  assert.equal(readFileSync(join(cwd, 'f'), 'latin1'), broken);
});

test('lines may span the blocks in which input is read', () => {
  const { many, below } = random();
  const text = `${Array.from({ length: 9000 }, (_, at) => `${below(999)} ${many(9, () => `w${below(99)}`).join(' ')} ${at}`).join('\n')}\n${'x'.repeat(600_000)}\nend`;
  write({ big: text });
  for (const command of ['head -n -3', 'tail -n 5000', 'tail -n 1 big', 'tail -n 3 big', 'wc', 'base64', 'xxd', 'grep -n w42', 'grep -vc w42', 'grep -B1 end', 'sed $!s/w1/X/', 'uniq -w1', 'tr -s x', 'sort -n']) {
    const [program, ...args] = words(command);
    agree('text', program, args, text);
  }
});

test('the file tools', () => {
  write({ 'top/a.txt': 'x'.repeat(1500), 'top/sub/b': '', 'top/sub/c': 'c' });
  for (const command of ['tree top', 'tree -L 1 top', 'tree -df top', 'du -b top/a.txt', 'du -h --apparent-size top/a.txt', 'stat -c %n:%s:%F:%Y:%y top/a.txt top/sub/b', 'grep -rc --include=*.t?t x top', 'grep -rL --exclude=[ab]* x top']) {
    const [program, ...args] = words(command);
    agree('text', program, args);
  }
  for (const command of ['truncate -s 1K f', 'truncate -s -24 f', 'truncate -s %300 f', 'touch -d 2020-02-03T04:05:06Z f']) ours('text', words(command)[0], words(command).slice(1));
  assert.equal(real('stat', ['-c', '%s %Y', 'f']).stdout, '1200 1580702706\n');
});

test('what a program lacks is refused by name', () => {
  for (const [named, program, ...args] of [['--random-sort', 'sort', '--random-sort'], ['-f', 'tail', '-f'], ['gensub', 'awk', '{gensub(1)}'], ['system', 'awk', '{system("ls")}'], ["'e'", 'sed', 'e'],
    ['IGNORECASE', 'awk', 'BEGIN {IGNORECASE = 1}'], ['redirect', 'awk_filter_bounded', '{print > "f"}'], ['-y', 'diff', '-y', 'a', 'b']]) {
    const { status, stderr } = ours('text', program, args);
    assert.ok(status > 0 && stderr.includes(named), stderr);
  }
});

test('regexops', () => {
  const run = (...args) => ours('text', 'regexops', args, 'a1, b22').stdout;
  assert.deepEqual(JSON.parse(run('find', '(?<letter>[a-z])(\\d+)'))[1], { match: 'b22', offset: 4, groups: ['b', '22'], named: { letter: 'b' } });
  assert.deepEqual([run('replace', '(\\w)(\\d+)', '$2$1'), run('split', ',\\s'), run('count', '\\d'), run('-i', 'test', 'B')], ['1a, 22b', '["a1","b22"]\n', '3\n', 'true\n']);
});

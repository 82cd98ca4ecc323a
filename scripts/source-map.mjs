// Turns a wasm file's DWARF 4 line tables into a source map, which Chrome's DevTools read with no add-on.
// Usage: node scripts/source-map.mjs FILE.wasm   (from the project's root; it rewrites the file and adds FILE.wasm.map)
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';

const CUSTOM = 0, CODE = 10;
const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

class Cursor {
  constructor(bytes, at = 0) { Object.assign(this, { bytes, at }); }
  int(size) { return this.bytes.readUIntLE((this.at += size) - size, size); }
  leb(isSigned = false) {
    for (let value = 0, scale = 1; ;) {
      const byte = this.int(1);
      value += (byte & 127) * scale;
      scale *= 128;
      if (byte < 128) return isSigned && byte & 64 ? value - scale : value;
    }
  }
  text() {
    const start = this.at;
    this.at = this.bytes.indexOf(0, start) + 1;
    return this.bytes.toString('utf8', start, this.at - 1);
  }
}

function* sections(wasm) {
  for (const cursor = new Cursor(wasm, 8); cursor.at < wasm.length;) {
    const start = cursor.at, id = cursor.int(1), end = cursor.leb() + cursor.at;
    const name = id === CUSTOM ? wasm.toString('utf8', ...(size => [cursor.at, cursor.at += size])(cursor.leb())) : '';
    yield { id, name, whole: wasm.subarray(start, end), body: wasm.subarray(cursor.at, end) };
    cursor.at = end;
  }
}

/** Runs each unit's line program (DWARF 4, 6.2). An address counts from the start of the code section's body. */
function* rows(tables) {
  for (const cursor = new Cursor(tables); cursor.at < tables.length;) {
    const end = cursor.int(4) + cursor.at, version = cursor.int(2), program = cursor.int(4) + cursor.at;
    if (version !== 4) throw new Error(`the line tables are DWARF ${version}, and only 4 is read`);
    cursor.at += 3;
    const lineBase = cursor.int(1) << 24 >> 24, lineRange = cursor.int(1), firstSpecial = cursor.int(1);
    const operands = Array.from({ length: firstSpecial }, (_, opcode) => opcode && cursor.int(1));
    const folders = [''], files = [''];
    for (let folder; (folder = cursor.text());) folders.push(`${folder}/`);
    for (let name; (name = cursor.text()); cursor.leb(), cursor.leb()) files.push(folders[cursor.leb()] + name);
    let address = 0, file = 1, line = 1, column = 0;
    const row = () => ({ address, file: files[file], line, column });
    for (cursor.at = program; cursor.at < end;) {
      const opcode = cursor.int(1);
      if (opcode >= firstSpecial) {
        address += Math.floor((opcode - firstSpecial) / lineRange);
        line += lineBase + (opcode - firstSpecial) % lineRange;
        yield row();
      } else if (opcode === 0) {
        const next = cursor.leb() + cursor.at, extended = cursor.int(1);
        if (extended === 1) [address, file, line, column] = [0, 1, 1, 0];
        if (extended === 2) address = cursor.int(4);
        cursor.at = next;
      } else if (opcode === 1) yield row();
      else if (opcode === 2) address += cursor.leb();
      else if (opcode === 3) line += cursor.leb(true);
      else if (opcode === 4) file = cursor.leb();
      else if (opcode === 5) column = cursor.leb();
      else if (opcode === 8) address += Math.floor((255 - firstSpecial) / lineRange);
      else if (opcode === 9) address += cursor.int(2);
      else for (let left = operands[opcode]; left > 0; left--) cursor.leb();
    }
  }
}

function vlq(number) {
  let text = '';
  for (let rest = Math.abs(number) * 2 + (number < 0); rest > 0 || !text; rest >>>= 5) text += DIGITS[(rest & 31) | (rest > 31 ? 32 : 0)];
  return text;
}

const path = process.argv[2], wasm = readFileSync(path), all = [...sections(wasm)];
const code = all.find(({ id }) => id === CODE).body, tables = all.find(({ name }) => name === '.debug_line');
if (!tables) throw new Error(`${path} has no line tables`);
// Code that the linker dropped keeps its rows, at an address past the end.
const found = [...rows(tables.body)].filter(row => row.line > 0 && row.address < code.length).sort((a, b) => a.address - b.address);
const indexes = new Map([...new Set(found.map(row => row.file))].map((file, index) => [file, index]));
let last = [0, 0, 0, 0];
const mappings = found.map(({ address, file, line, column }) => {
  const before = last;
  last = [code.byteOffset - wasm.byteOffset + address, indexes.get(file), line - 1, Math.max(column - 1, 0)];
  return last.map((number, at) => vlq(number - before[at])).join('');
});
const sources = [...indexes.keys()];
const sourcesContent = sources.map(file => (file.startsWith('crates/') && existsSync(file) ? readFileSync(file, 'utf8') : null));
writeFileSync(`${path}.map`, JSON.stringify({ version: 3, sources, sourcesContent, names: [], mappings: mappings.join(',') }));

// The DWARF sections come after the code, so leaving them out moves no address.
const sized = bytes => Buffer.concat([Buffer.of(bytes.length), bytes]);
const link = sized(Buffer.concat(['sourceMappingURL', `${basename(path)}.map`].map(text => sized(Buffer.from(text)))));
const kept = all.filter(({ name }) => !name.startsWith('.debug_')).map(({ whole }) => whole);
writeFileSync(path, Buffer.concat([wasm.subarray(0, 8), ...kept, Buffer.of(CUSTOM), link]));

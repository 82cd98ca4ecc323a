// All that the extension has stored, read and written from one of its own pages or its worker.
import { until } from './wait.mjs';

/**
 * Gives `{local, files}`, where `files` maps each path of its private file system to the text there.
 * It starts over if the extension replaces a file as it is read.
 */
export const readStored = context => until(() => context.evaluate(`(async () => {
  const files = {};
  await (async function read(folder, above) {
    for await (const entry of folder.values()) {
      if (entry.kind === 'directory') await read(entry, above + entry.name + '/');
      else if (!entry.name.endsWith('.crswap')) files[above + entry.name] = await (await entry.getFile()).text();
    }
  })(await navigator.storage.getDirectory(), '');
  return { local: await chrome.storage.local.get(), files };
})()`));

export const writeStored = (context, { local = {}, files = {} }) => context.evaluate(`(async () => {
  for (const [path, text] of Object.entries(${JSON.stringify(files)})) {
    const names = path.split('/');
    let folder = await navigator.storage.getDirectory();
    for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create: true });
    await new Blob([text]).stream().pipeTo(await (await folder.getFileHandle(names.at(-1), { create: true })).createWritable());
  }
  await chrome.storage.local.set(${JSON.stringify(local)});
})()`);

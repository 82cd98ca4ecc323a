/** Has the worker's writes of this stored record fail as on a full disk. `null` frees the disk again. */
export const fillDisk = (worker, key) => worker.evaluate(`{
  const area = chrome.storage.local, set = (globalThis.realSet ??= area.set);
  area.set = items => ${JSON.stringify(key)} in items ? Promise.reject(new Error('IO error: No space left on device')) : set.call(area, items);
  undefined;
}`);

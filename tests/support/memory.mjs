/** What the service worker holds after a collection: its wasm memory and its JS heap. */
export async function workerBytes(worker) {
  await worker.send('HeapProfiler.collectGarbage');
  // The loader's `init`, which gives the wasm exports, is in reach only as a variable of its module.
  const inside = async ({ objectId }, name) => {
    const { result, internalProperties = [] } = await worker.send('Runtime.getProperties', { objectId, ownProperties: true });
    return [...result, ...internalProperties].find(property => property.name === name).value;
  };
  let init = (await worker.send('Runtime.evaluate', { expression: 'glue.openSocket' })).result;
  for (const name of ['[[Scopes]]', '0', 'init']) init = await inside(init, name);
  const functionDeclaration = 'async function () { return (await this()).memory.buffer.byteLength }';
  const { result: wasm } = await worker.send('Runtime.callFunctionOn', { objectId: init.objectId, functionDeclaration, awaitPromise: true });
  return wasm.value + (await worker.send('Runtime.getHeapUsage')).usedSize;
}

// A job's Worker: it loads one wasm entry crate and gives it the line to the service worker.
onunhandledrejection = (event) => reportError(event.reason);

onmessage = async ({ data: kind, ports: [line] }) => {
  const wasm = await import(`./wasm/${kind}.js`);
  await wasm.default();
  await wasm.serve(line);
};

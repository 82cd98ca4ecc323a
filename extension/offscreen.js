// Starts a Worker for each job of the service worker, and ends it on request or when the service worker has died.

/** Chrome stops a service worker that has heard nothing for 30 s. */
const KEEP_ALIVE_MS = 20_000;

/** @param {string} kind @param {MessagePort} line @param {MessagePort} control @returns {() => void} What ends it. */
function start(kind, line, control) {
  if (kind === "sandbox") {
    const frame = Object.assign(document.createElement("iframe"), { src: "sandbox.html" });
    frame.onload = () => frame.contentWindow?.postMessage("", "*", [line]);
    document.body.append(frame);
    return () => frame.remove();
  }
  const worker = new Worker("job.js", { type: "module" });
  worker.onerror = (event) => control.postMessage(event.message ?? "the Worker did not start");
  worker.postMessage(kind, [line]);
  return () => worker.terminate();
}

/** @param {MessageEvent<string>} _ */
navigator.serviceWorker.onmessage = ({ data: kind, ports: [line, control] }) => {
  const stop = start(kind, line, control);
  const lifeline = chrome.runtime.connect({ name: "lifeline" });
  const pulse = setInterval(() => lifeline.postMessage(0), KEEP_ALIVE_MS);
  const end = () => {
    clearInterval(pulse);
    lifeline.disconnect();
    stop();
  };
  control.onmessage = end;
  lifeline.onDisconnect.addListener(() => {
    end();
    chrome.runtime.sendMessage("").catch(() => {}); // Any message starts it again.
  });
};

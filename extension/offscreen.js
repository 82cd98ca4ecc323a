// Starts a Worker for each job of the service worker, and ends it on request or when the service worker has died.

/** Chrome stops a service worker that has heard nothing for 30 s. */
const KEEP_ALIVE_MS = 20_000;

navigator.serviceWorker.onmessage = ({ data: kind, ports: [line, control] }) => {
  const worker = new Worker("job.js", { type: "module" });
  const lifeline = chrome.runtime.connect({ name: "lifeline" });
  const pulse = setInterval(() => lifeline.postMessage(0), KEEP_ALIVE_MS);
  const end = () => {
    clearInterval(pulse);
    lifeline.disconnect();
    worker.terminate();
  };
  control.onmessage = end;
  lifeline.onDisconnect.addListener(() => {
    end();
    chrome.runtime.sendMessage("").catch(() => {}); // Any message starts it again.
  });
  worker.onerror = (event) => control.postMessage(event.message ?? "the Worker did not start");
  worker.postMessage(kind, [line]);
};

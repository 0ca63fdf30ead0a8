import { sleep } from "../core/timing.js";

/** @import { Client } from "./client.js" */

// The center pings every 15 s.
const SILENCE = 40_000;

/**
 * Keeps the event stream open until the signal is aborted. A hidden page lets
 * go of it, since over HTTP/1.1 a browser has six connections for all its tabs.
 * @param {Client} client
 * @param {AbortSignal} signal
 * @param {(name: string, data: any) => void} onEvent
 * @param {() => Promise<void>} onBreak Awaited before the stream is opened again.
 */
export async function followEvents(client, signal, onEvent, onBreak) {
  let turn = new AbortController();
  const interrupt = () => turn.abort();
  signal.addEventListener("abort", interrupt);
  document.addEventListener("visibilitychange", interrupt, { signal });
  addEventListener("online", interrupt, { signal });
  addEventListener("offline", interrupt, { signal });

  for (let failures = 0; !signal.aborted; ) {
    turn = new AbortController();
    if (document.hidden) {
      await sleep(SILENCE, turn.signal);
      continue;
    }
    let watchdog = setTimeout(interrupt, SILENCE);
    try {
      const response = await client.send("events", { query: { with_shared: "true" }, headers: { Accept: "text/event-stream" }, signal: turn.signal });
      for await (const { name, data } of readEvents(response)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(interrupt, SILENCE);
        failures = 0;
        if (name && !signal.aborted) onEvent(name, JSON.parse(data));
      }
    } catch {
      failures++;
    }
    clearTimeout(watchdog);
    if (signal.aborted) return;
    await onBreak();
    // The jitter spreads the clients of a center that has restarted.
    await sleep(Math.min(1000 * 2 ** failures, 30_000) * (0.5 + Math.random() / 2), turn.signal);
  }
}

/**
 * Reads server-sent events from a response. EventSource cannot be used: it
 * sends no Authorization header, and goes around a host's own fetch.
 * A comment, such as the center's ping, comes out as an event with no name.
 * @param {Response} response
 * @returns {AsyncGenerator<{ name: string, data: string }>}
 */
async function* readEvents(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (rest + chunk.value).split(/\r?\n\r?\n/);
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const lines = block.split(/\r?\n/);
      /** @param {string} prefix */
      const values = (prefix) => lines.filter((line) => line.startsWith(prefix)).map((line) => line.slice(prefix.length).trimStart());
      yield { name: values("event:").at(-1) ?? "", data: values("data:").join("\n") };
    }
  }
}

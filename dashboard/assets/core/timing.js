/**
 * Resolves after the delay, or as soon as the signal is aborted.
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener("abort", wake);
  });
}

/**
 * Runs the work at once; calls that come during it or the gap after it become
 * one more run.
 * @param {number} gap In milliseconds.
 * @param {() => unknown} work
 */
export function throttle(gap, work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
        await sleep(gap);
      }
    } finally {
      running = false;
    }
  };
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => unknown} work
 */
export function every(milliseconds, signal, work) {
  const timer = setInterval(work, milliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}

import { inFlight, request, requestUntil, sleep } from './env.mjs';

// ending gives why the wait ended, and how many requests still run.
async function ending(wait) {
  try {
    await wait;
    return 'answered';
  } catch (error) {
    if (error.name === 'AbortError') return ['cancelled', inFlight()];
    if (error.name === 'TimeoutError') return ['timed out', inFlight()];
    throw error;
  }
}

// anySignal is AbortSignal.any, which the first releases of Node 20 lack.
function anySignal(signals) {
  const controller = new AbortController();
  for (const signal of signals) {
    signal.addEventListener('abort', () => controller.abort(signal.reason));
  }
  return controller.signal;
}

// requestWithBoth has a time limit, and a user who loses patience.
function requestWithBoth(call, timeLimit, patience) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), patience);
  const signal = anySignal([controller.signal, AbortSignal.timeout(timeLimit)]);
  return ending(requestUntil(call, signal));
}

export const Cancel = {
  // Untimed: an engine loads its signals on first use.
  warmUp() {
    anySignal([AbortSignal.timeout(1)]);
    return sleep(2);
  },
  abort({ slow, abortAfter }) {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), abortAfter);
    return ending(requestUntil(slow, controller.signal));
  },
  timeout({ slow, timeLimit }) {
    return ending(requestUntil(slow, AbortSignal.timeout(timeLimit)));
  },
  either({ slow, abortAfter, timeLimit }) {
    return requestWithBoth(slow, timeLimit, abortAfter);
  },
  late({ slow, lateAbort, timeLimit }) {
    return requestWithBoth(slow, timeLimit, lateAbort);
  },
  race({ slow, timeLimit }) {
    const timer = sleep(timeLimit).then(() => {
      throw new DOMException('too slow', 'TimeoutError');
    });
    return ending(Promise.race([request(slow), timer]));
  },
};

export const TailLatency = {
  plain({ requests }) {
    return Promise.all(requests.map(request));
  },
  hedged({ requests, usualTime, hedgeAfter }) {
    function hedge(call) {
      return new Promise((resolve, reject) => {
        const again = () => request({ ...call, takes: usualTime }).then(resolve, reject);
        const timer = setTimeout(again, hedgeAfter);
        request(call).then(resolve, reject).finally(() => clearTimeout(timer));
      });
    }
    return Promise.all(requests.map(hedge));
  },
};

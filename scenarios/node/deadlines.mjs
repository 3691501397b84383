import { EachItem } from './chapter.mjs';
import { inFlight, request, requestUntil, sleep } from './env.mjs';

const reasons = { AbortError: 'cancelled', TimeoutError: 'timed out' };

// ending gives why the wait ended, and how many requests still run.
const ending = (wait) => wait.then(() => 'answered', (error) => [reasons[error.name], inFlight()]);

function abortAfter(ms) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms);
  return controller.signal;
}

// AbortSignal.any is missing from the first releases of Node 20.
function either(...signals) {
  const controller = new AbortController();
  for (const signal of signals) signal.addEventListener('abort', () => controller.abort(signal.reason));
  return controller.signal;
}

async function timer(ms) {
  await sleep(ms);
  throw new DOMException('too slow', 'TimeoutError');
}

export const Cancel = {
  warmUp: () => either(abortAfter(1), AbortSignal.timeout(1)),
  abort: (p) => ending(requestUntil(p.slow, abortAfter(p.abortAfter))),
  timeout: (p) => ending(requestUntil(p.slow, AbortSignal.timeout(p.timeout))),
  either: (p) => ending(requestUntil(p.slow, either(abortAfter(p.abortAfter), AbortSignal.timeout(p.timeout)))),
  race: (p) => ending(Promise.race([request(p.slow), timer(p.timeout)])),
};

const hedge = (call, { usual, hedgeAfter }) =>
  new Promise((resolve, reject) => {
    const second = setTimeout(() => request({ ...call, takes: usual }).then(resolve, reject), hedgeAfter);
    request(call).then(resolve, reject).finally(() => clearTimeout(second));
  });

export const TailLatency = {
  plain: EachItem.all,
  hedged: (p) => Promise.all(p.calls.map((call) => hedge(call, p))),
};

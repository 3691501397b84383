// What styles need of the made-up world besides requests, as in call.go.
import { begin, log } from './env.mjs';

// of returns a call as asked about the answer of an earlier one. It fails if
// that is not the answer that it depends on.
export function of(call, key) {
  const label = `${call.label} of ${key}`;
  return { ...call, label, error: key === call.key ? call.error : `there is no ${label}` };
}

// watchTimer returns a callback for a timer that is about to be set, and a
// promise of its call. The time until then is the timer's lag.
export function watchTimer() {
  const end = begin('zero-delay timer');
  let callback;
  const fired = new Promise((resolve) => {
    callback = () => {
      end();
      log('timer');
      resolve();
    };
  });
  return { callback, fired };
}

// get is fetch, recorded as a wait.
export function get(url, options) {
  const end = begin(`GET ${new URL(url).pathname}`);
  return fetch(url, options).finally(end);
}

// The made-up world that the styles share, as in env.go and call.go.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { begin, clearAtEnd, log, work } from '../../bench/recorder.mjs';

export { begin, inFlight, log, probe, stopClock, work } from '../../bench/recorder.mjs';

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// requestThen makes a call to a made-up service, and calls back with its outcome.
export function requestThen(call, done, signal) {
  const end = begin(call.label);
  const respond = () => {
    end();
    done(call.error ? new Error(call.error) : null, call.answer);
  };
  if (call.takes === 0) return respond();
  const timer = clearAtEnd(setTimeout(respond, call.takes));
  signal?.addEventListener('abort', () => {
    clearTimeout(timer);
    end();
    done(signal.reason);
  });
}

// requestUntil is a request that the signal can stop.
export const requestUntil = (call, signal) =>
  new Promise((resolve, reject) => {
    requestThen(call, (error, answer) => (error ? reject(error) : resolve(answer)), signal);
  });

export const request = (call) => requestUntil(call);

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

// startWorker returns a running thread, which calls work with each message and answers.
export async function startWorker() {
  const program = `const { parentPort } = require('node:worker_threads');
    parentPort.on('message', (ms) => parentPort.postMessage((${work})(ms)));`;
  const thread = new Worker(program, { eval: true });
  thread.postMessage(0);
  await once(thread, 'message');
  return thread;
}

// get is fetch, recorded as a wait.
export function get(url, options) {
  const end = begin(`GET ${new URL(url).pathname}`);
  return fetch(url, options).finally(end);
}

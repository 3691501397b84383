import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { begin, log, probe, request, work } from './env.mjs';

export const TwoWaits = {
  async sequential({ balance, rate }) {
    const b = await request(balance);
    const r = await request(rate);
    return [b, r];
  },
  all: ({ balance, rate }) => Promise.all([request(balance), request(rate)]),
  async early({ balance, rate }) {
    const pendingBalance = request(balance);
    const pendingRate = request(rate);
    return [await pendingBalance, await pendingRate];
  },
};

export const EachItem = {
  async sequential({ calls }) {
    const answers = [];
    for (const call of calls) answers.push(await request(call));
    return answers;
  },
  all: ({ calls }) => Promise.all(calls.map(request)),
};

async function withZeroTimer(doWork) {
  const timer = new Promise((resolve) => {
    probe();
    const end = begin('zero-delay timer');
    setTimeout(() => {
      end();
      log('timer');
      resolve();
    }, 0);
  });
  await doWork();
  log('work done');
  await timer;
}

let worker;

function workOnWorker(ms) {
  worker.postMessage(ms);
  return once(worker, 'message');
}

export const BlockedTimer = {
  warmUp() {
    worker = new Worker(
      `const { parentPort } = require('node:worker_threads');
       parentPort.on('message', (ms) => parentPort.postMessage((${work})(ms)));`,
      { eval: true },
    );
    return workOnWorker(0);
  },
  blocking: ({ busy }) => withZeroTimer(() => work(busy)),
  worker: ({ busy }) => withZeroTimer(() => workOnWorker(busy)),
};

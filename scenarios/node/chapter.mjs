import { once } from 'node:events';
import { log, request, startWorker, watchTimer, work } from './env.mjs';

export const TwoWaits = {
  async sequential({ balance, rate }) {
    const b = await request(balance);
    const r = await request(rate);
    return [b, r];
  },
  all({ balance, rate }) {
    return Promise.all([request(balance), request(rate)]);
  },
  async early({ balance, rate }) {
    const pendingBalance = request(balance);
    const pendingRate = request(rate);
    return [await pendingBalance, await pendingRate];
  },
};

export const EachItem = {
  async sequential({ items }) {
    const answers = [];
    for (const item of items) {
      answers.push(await request(item));
    }
    return answers;
  },
  all({ items }) {
    return Promise.all(items.map(request));
  },
};

let thread;

export const BlockedTimer = {
  async warmUp() {
    thread = await startWorker(); // untimed
  },
  async blocking({ busyTime }) {
    const { callback, fired } = watchTimer();
    setTimeout(callback, 0);
    work(busyTime);
    log('work done');
    await fired;
  },
  async worker({ busyTime }) {
    const { callback, fired } = watchTimer();
    setTimeout(callback, 0);
    thread.postMessage(busyTime); // a Worker, which calls work and answers
    await once(thread, 'message');
    log('work done');
    await fired;
  },
};

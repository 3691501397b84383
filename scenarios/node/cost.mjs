import { sleep, stopClock } from './env.mjs';

// Node runs this loop a little faster here than in a method that unpacks its argument.
async function awaitOnes(n) {
  const one = Promise.resolve(1);
  let sum = 0;
  for (let i = 0; i < n; i++) sum += await one;
  return sum;
}

function increment(v) {
  return v + 1;
}

export const Cost = {
  await({ n }) {
    return awaitOnes(n);
  },
  async call({ n }) {
    const one = Promise.resolve(1);
    const inner = async () => await one;
    let sum = 0;
    for (let i = 0; i < n; i++) sum += await inner();
    return sum;
  },
  // oxlint-disable-next-line unicorn/no-thenable -- the name of a style; nothing awaits Cost
  async then({ n, group }) {
    let sum = 0;
    for (let left = n; left > 0; left -= group) {
      let p = Promise.resolve(0);
      for (let i = Math.min(left, group); i > 0; i--) p = p.then(increment);
      sum += await p;
    }
    return sum;
  },
  async all({ n, group }) {
    let sum = 0;
    for (let left = n; left > 0; left -= group) {
      // oxlint-disable-next-line unicorn/no-new-array -- the fastest way to an array of known length
      const promises = new Array(Math.min(left, group));
      for (let i = 0; i < promises.length; i++) promises[i] = Promise.resolve(i + 1);
      const values = await Promise.all(promises);
      sum += values.at(-1);
    }
    return sum;
  },
  microtask({ n }) {
    return new Promise((resolve) => {
      let ran = 0;
      queueMicrotask(function next() {
        ran++;
        if (ran < n) queueMicrotask(next);
        else resolve(ran);
      });
    });
  },
  immediate({ n }) {
    return new Promise((resolve) => {
      let ran = 0;
      setImmediate(function next() {
        ran++;
        if (ran < n) setImmediate(next);
        else resolve(ran);
      });
    });
  },
  async timer({ n }) {
    let cleared = 0;
    const fire = () => cleared--;
    for (let i = 0; i < n; i++) {
      clearTimeout(setTimeout(fire, 1));
      cleared++;
    }
    stopClock();

    await sleep(1); // a timer that is still set fires first
    return cleared;
  },
  async generator({ n }) {
    async function* ones() {
      for (let i = 0; i < n; i++) yield 1;
    }
    let sum = 0;
    for await (const v of ones()) sum += v;
    return sum;
  },
  async switch({ n }) {
    const settled = Promise.resolve(0);
    let turns = 0;
    async function start(player) {
      for (let turn = player; turn < n; turn += 2) {
        await settled;
        if (turns === turn) turns++; // counts only if the other has had its turn
      }
    }
    await Promise.all([start(0), start(1)]);
    return turns;
  },
};

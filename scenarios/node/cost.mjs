async function awaitOnes(n) {
  const one = Promise.resolve(1);
  let sum = 0;
  for (let i = 0; i < n; i++) sum += await one;
  return sum;
}

// renew runs a chain of callbacks, each of which queues the next.
const renew = (n, later) =>
  new Promise((resolve) => {
    let ran = 0;
    later(function next() {
      if (++ran < n) later(next);
      else resolve(ran);
    });
  });

const increment = (v) => v + 1;

export const Cost = {
  await: ({ n }) => awaitOnes(n),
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
      for (let i = 0; i < promises.length; i++) promises[i] = Promise.resolve(i);
      sum += (await Promise.all(promises)).at(-1) + 1;
    }
    return sum;
  },
  microtask: ({ n }) => renew(n, queueMicrotask),
  immediate: ({ n }) => renew(n, setImmediate),
  timer({ n }) {
    let cleared = 0;
    const fire = () => cleared--;
    for (let i = 0; i < n; i++) {
      clearTimeout(setTimeout(fire, 1000));
      cleared++;
    }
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
    const half = Math.floor(n / 2);
    const [a, b] = await Promise.all([awaitOnes(half), awaitOnes(n - half)]);
    return a + b;
  },
};

// The waits here are not recorded, since that would cost more than they do.

const delay = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

// allOf starts n promises, awaits them under one Promise.all, and adds up their values.
async function allOf(n, start) {
  // oxlint-disable-next-line unicorn/no-new-array -- the fastest way to an array of known length
  const promises = new Array(n);
  for (let i = 0; i < n; i++) promises[i] = start();
  const values = await Promise.all(promises);
  let sum = 0;
  for (let i = 0; i < n; i++) sum += values[i];
  return sum;
}

export const FanOut = {
  promises: ({ n, wait }) => allOf(n, () => delay(wait, 1)),
  tasks: ({ n, wait }) => allOf(n, async () => await delay(wait, 1)),
};

export const Doxbee = {
  await: ({ jobs, waits, wait }) =>
    allOf(jobs, async () => {
      let done = 0;
      for (let i = 0; i < waits; i++) done = await delay(wait, done + 1);
      return done;
    }),
};

export const Parallel = {
  await: ({ jobs, waits, wait }) => allOf(jobs, () => allOf(waits, () => delay(wait, 1))),
};

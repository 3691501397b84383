// The waits here are not recorded, since that would cost more than they do.

function delay(ms, value) {
  return new Promise((resolve) => setTimeout(resolve, ms, value));
}

// sumOfAll starts n promises, awaits them under one Promise.all, and adds up their values.
async function sumOfAll(n, start) {
  // oxlint-disable-next-line unicorn/no-new-array -- the fastest way to an array of known length
  const promises = new Array(n);
  for (let i = 0; i < n; i++) promises[i] = start();
  const values = await Promise.all(promises);
  let sum = 0;
  for (let i = 0; i < n; i++) sum += values[i];
  return sum;
}

export const FanOut = {
  promises({ n, wait }) {
    return sumOfAll(n, () => delay(wait, 1));
  },
  tasks({ n, wait }) {
    const task = async () => await delay(wait, 1);
    return sumOfAll(n, task);
  },
};

export const Doxbee = {
  await({ jobs, steps, wait }) {
    async function upload() {
      let done = 0;
      for (let i = 0; i < steps; i++) done = await delay(wait, done + 1);
      return done;
    }
    return sumOfAll(jobs, upload);
  },
};

export const Parallel = {
  await({ jobs, waits, wait }) {
    const job = () => sumOfAll(waits, () => delay(wait, 1));
    return sumOfAll(jobs, job);
  },
};

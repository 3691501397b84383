import { begin, log, of, request, requestThen, sleep, stopClock } from './env.mjs';

const price = (balance, rate) => `${balance * rate} RUB`;

export const Steps = {
  callbacks: ({ address, balance, rate }) =>
    new Promise((resolve, reject) => {
      requestThen(address, (addressError, a) => {
        if (addressError) return reject(addressError);
        requestThen(of(balance, a), (balanceError, b) => {
          if (balanceError) return reject(balanceError);
          requestThen(of(rate, b), (rateError, r) => (rateError ? reject(rateError) : resolve(price(b, r))));
        });
      });
    }),
  // oxlint-disable-next-line unicorn/no-thenable -- the name of a style; nothing awaits Steps
  then: ({ address, balance, rate }) =>
    request(address)
      .then((a) => request(of(balance, a)))
      .then((b) => request(of(rate, b)).then((r) => price(b, r))),
  async await({ address, balance, rate }) {
    const a = await request(address);
    const b = await request(of(balance, a));
    return price(b, await request(of(rate, b)));
  },
};

async function worker(name, { count, pause }) {
  for (let i = 0; i < count; i++) {
    log(name + i);
    await request({ label: name + i, takes: pause });
  }
  return count;
}

export const Interleave = {
  async sequential(p) {
    const steps = [];
    for (const name of p.names) steps.push(await worker(name, p));
    return steps;
  },
  all: (p) => Promise.all(p.names.map((name) => worker(name, p))),
};

async function readAll(generator) {
  const read = [];
  for await (const item of generator()) read.push(item);
  return read;
}

export const Blocks = {
  sequential: ({ chain }) =>
    readAll(async function* () {
      for (const block of chain) yield await request(block);
    }),
  prefetch: ({ chain }) =>
    readAll(async function* () {
      for (const pending of chain.map(request)) yield await pending;
    }),
};

export const Interval = {
  async interval({ count, period }) {
    let ticks = 0;
    await new Promise((resolve) => {
      let end = begin('tick');
      const timer = setInterval(() => {
        end();
        if (++ticks < count) {
          end = begin('tick');
          return;
        }
        clearInterval(timer);
        stopClock();
        resolve(sleep(2 * period));
      }, period);
    });
    return ticks;
  },
};

import { begin, log, of, request, requestThen, sleep, stopClock } from './env.mjs';

function price(balance, rate) {
  return `${balance * rate} RUB`;
}

export const Steps = {
  callbacks({ address, balance, rate }) {
    return new Promise((resolve, reject) => {
      requestThen(address, (addressError, a) => {
        if (addressError) return reject(addressError);
        requestThen(of(balance, a), (balanceError, b) => {
          if (balanceError) return reject(balanceError);
          requestThen(of(rate, b), (rateError, r) => {
            if (rateError) return reject(rateError);
            resolve(price(b, r));
          });
        });
      });
    });
  },
  // oxlint-disable-next-line unicorn/no-thenable -- the name of a style; nothing awaits Steps
  then({ address, balance, rate }) {
    return request(address)
      .then((a) => request(of(balance, a)))
      .then((b) => request(of(rate, b)).then((r) => price(b, r)));
  },
  async await({ address, balance, rate }) {
    const a = await request(address);
    const b = await request(of(balance, a));
    const r = await request(of(rate, b));
    return price(b, r);
  },
};

// worker logs each of its steps, and pauses after it.
async function worker(name, steps, pause) {
  let done = 0;
  for (; done < steps; done++) {
    log(name + done);
    await request({ label: name + done, takes: pause });
  }
  return done;
}

export const Interleave = {
  async sequential({ steps, pause }) {
    const a = await worker('A', steps, pause);
    const b = await worker('B', steps, pause);
    return [a, b];
  },
  all({ steps, pause }) {
    return Promise.all([worker('A', steps, pause), worker('B', steps, pause)]);
  },
};

async function readAll(stream) {
  const read = [];
  for await (const item of stream) read.push(item);
  return read;
}

export const Blocks = {
  sequential({ chain }) {
    async function* stream() {
      for (const block of chain) yield await request(block);
    }
    return readAll(stream());
  },
  prefetch({ chain }) {
    async function* stream() {
      const started = chain.map(request);
      for (const pending of started) yield await pending;
    }
    return readAll(stream());
  },
};

export const Interval = {
  async interval({ lastTick, period }) {
    let ticks = 0;
    await new Promise((resolve) => {
      let endWait = begin('tick');
      const timer = setInterval(() => {
        endWait();
        ticks++;
        if (ticks === lastTick) {
          clearInterval(timer);
          resolve();
          return;
        }
        endWait = begin('tick');
      }, period);
    });
    stopClock();

    await sleep(2 * period); // time enough for a tick too many
    return ticks;
  },
};

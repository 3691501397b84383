import { of, request, sleep, stopClock } from './env.mjs';

export const Wallet = {
  async sequential({ accounts, n }) {
    const answers = [];
    for (const account of accounts.slice(0, n)) {
      answers.push(await request(account));
    }
    return answers;
  },
  all({ accounts, n }) {
    return Promise.all(accounts.slice(0, n).map(request));
  },
};

// requestBalance takes two requests, and the second needs the first's answer.
async function requestBalance(address, balance) {
  const a = await request(address);
  return request(of(balance, a));
}

export const Dependent = {
  async sequential({ address, balance, rate }) {
    const b = await requestBalance(address, balance);
    const r = await request(rate);
    return b * r;
  },
  async graph({ address, balance, rate }) {
    const [b, r] = await Promise.all([requestBalance(address, balance), request(rate)]);
    return b * r;
  },
};

export const ManyItems = {
  async sequential({ items }) {
    const answers = [];
    for (const item of items) {
      answers.push(await request(item));
    }
    return answers;
  },
  async limited({ items, limit }) {
    const answers = [];
    const remaining = items.entries(); // one iterator, which the workers share
    async function worker() {
      for (const [i, item] of remaining) {
        answers[i] = await request(item);
      }
    }
    await Promise.all(Array.from({ length: limit }, worker));
    return answers;
  },
  all({ items }) {
    return Promise.all(items.map(request));
  },
};

export const ForEach = {
  async unawaited({ items, aWhile }) {
    const answers = [];
    items.forEach(async (item) => answers.push(await request(item))); // forEach drops the promises
    const now = answers.length;
    stopClock();

    await sleep(aWhile);
    const later = answers.length;
    return [now, later];
  },
};

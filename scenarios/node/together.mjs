import { EachItem } from './chapter.mjs';
import { of, request, sleep, stopClock } from './env.mjs';

export const Wallet = {
  sequential: ({ calls, n }) => EachItem.sequential({ calls: calls.slice(0, n) }),
  all: ({ calls, n }) => EachItem.all({ calls: calls.slice(0, n) }),
};

const requestBalance = async ({ address, balance }) => request(of(balance, await request(address)));

export const Dependent = {
  sequential: async (p) => (await requestBalance(p)) * (await request(p.rate)),
  async graph(p) {
    const [balance, rate] = await Promise.all([requestBalance(p), request(p.rate)]);
    return balance * rate;
  },
};

export const ManyItems = {
  ...EachItem,
  async limited({ calls, limit }) {
    const answers = [];
    const remaining = calls.entries();
    const worker = async () => {
      for (const [i, call] of remaining) answers[i] = await request(call);
    };
    await Promise.all(Array.from({ length: limit }, worker));
    return answers;
  },
};

export const ForEach = {
  async unawaited({ calls, later }) {
    const answers = [];
    calls.forEach(async (call) => answers.push(await request(call)));
    const onReturn = answers.length;
    stopClock();
    await sleep(later);
    return [onReturn, answers.length];
  },
};

import { EachItem } from './chapter.mjs';
import { request } from './env.mjs';

export const OneFails = {
  all: EachItem.all,
  async settled({ calls }) {
    const results = await Promise.allSettled(calls.map(request));
    return results.map((r) => (r.status === 'fulfilled' ? r.value : r.reason.message));
  },
};

export const Fastest = {
  all: async (p) => (await EachItem.all(p))[1],
  race: ({ calls }) => Promise.race(calls.map(request)),
};

const requestAny = (calls) =>
  Promise.any(calls.map(request)).catch(({ errors }) => {
    throw new Error(errors.map((error) => error.message).join('\n'));
  });

export const FirstSuccess = {
  race: ({ down, up }) => Promise.race([request(down), request(up)]),
  any: ({ down, up }) => requestAny([down, up]),
  none: ({ down, busy }) => requestAny([down, busy]),
};

export const Nodes = {
  async sequential({ calls }) {
    let answers = 0;
    for (const call of calls) {
      try {
        await request(call);
        answers++;
      } catch {
        // The next node may be up.
      }
    }
    return answers;
  },
  all: (p) => EachItem.all(p).then((answers) => answers.length, () => 0),
  async settled({ calls }) {
    const results = await Promise.allSettled(calls.map(request));
    return results.filter((r) => r.status === 'fulfilled').length;
  },
};

export const Mirrors = {
  async failover({ calls }) {
    let last;
    for (const mirror of calls) {
      try {
        return await request(mirror);
      } catch (error) {
        last = error;
      }
    }
    throw last;
  },
  any: ({ calls }) => requestAny(calls),
};

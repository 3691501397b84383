import { request } from './env.mjs';

export const OneFails = {
  all({ nodes }) {
    return Promise.all(nodes.map(request));
  },
  async settled({ nodes }) {
    const results = await Promise.allSettled(nodes.map(request));
    return results.map((r) => (r.status === 'fulfilled' ? r.value : r.reason.message));
  },
};

export const Fastest = {
  async all({ slow, fast }) {
    const both = await Promise.all([request(slow), request(fast)]);
    return both[1];
  },
  race({ slow, fast }) {
    return Promise.race([request(slow), request(fast)]);
  },
};

export const FirstSuccess = {
  race({ down, up }) {
    return Promise.race([request(down), request(up)]);
  },
  any({ down, up }) {
    return Promise.any([request(down), request(up)]);
  },
  async none({ down, busy }) {
    try {
      return await Promise.any([request(down), request(busy)]);
    } catch (aggregate) {
      const messages = aggregate.errors.map((error) => error.message);
      throw new Error(messages.join('\n'), { cause: aggregate });
    }
  },
};

export const Nodes = {
  async sequential({ nodes }) {
    let answers = 0;
    for (const node of nodes) {
      try {
        await request(node);
        answers++;
      } catch {
        // The next node may be up.
      }
    }
    return answers;
  },
  async all({ nodes }) {
    try {
      const answers = await Promise.all(nodes.map(request));
      return answers.length;
    } catch {
      return 0; // one failure loses every answer
    }
  },
  async settled({ nodes }) {
    const results = await Promise.allSettled(nodes.map(request));
    return results.filter((r) => r.status === 'fulfilled').length;
  },
};

export const Mirrors = {
  async failover({ mirrors }) {
    let last;
    for (const mirror of mirrors) {
      try {
        return await request(mirror);
      } catch (error) {
        last = error;
      }
    }
    throw last;
  },
  any({ mirrors }) {
    return Promise.any(mirrors.map(request));
  },
};

import { request, sleep } from './env.mjs';

// retry calls attempt until it succeeds. Each function is given the number of the try, from 1.
async function retry(attempt, { maxTries, pauseAfter, isPermanent }) {
  for (let n = 1; ; n++) {
    try {
      return await attempt(n);
    } catch (error) {
      if (n === maxTries || isPermanent?.(error)) throw error;
      const pause = pauseAfter(n);
      if (pause > 0) await sleep(pause);
    }
  }
}

export const Retry = {
  exponential({ flaky, maxTries, firstPause }) {
    const attempt = (n) => request(flaky[n - 1]); // fails twice
    return retry(attempt, { maxTries, pauseAfter: (n) => firstPause * 2 ** (n - 1) });
  },
  linear({ flaky, maxTries, linearStep }) {
    const attempt = (n) => request(flaky[n - 1]); // fails twice
    return retry(attempt, { maxTries, pauseAfter: (n) => linearStep * n });
  },
  exhausted({ broken, maxTries, firstPause }) {
    const attempt = (n) => request(broken[n - 1]); // fails on all five tries
    return retry(attempt, { maxTries, pauseAfter: (n) => firstPause * 2 ** (n - 1) });
  },
  permanent({ refusing, refused, maxTries, firstPause }) {
    const attempt = (n) => request(refusing[n - 1]);
    return retry(attempt, {
      maxTries,
      pauseAfter: (n) => firstPause * 2 ** (n - 1),
      isPermanent: (error) => error.message === refused,
    });
  },
};

// requestInOutage is one client: it fails twice, and pauses as it is told.
function requestInOutage(outage, pauses) {
  const attempt = (n) => request(outage[n - 1]);
  return retry(attempt, { maxTries: outage.length, pauseAfter: (n) => pauses[n - 1] });
}

export const RetryStorm = {
  immediate({ clients, outage }) {
    const client = () => requestInOutage(outage, [0, 0]);
    return Promise.all(clients.map(client));
  },
  backoff({ clients, outage, firstPause }) {
    const client = () => requestInOutage(outage, [firstPause, 2 * firstPause]);
    return Promise.all(clients.map(client));
  },
  jitter({ clients, outage, firstPause }) {
    const client = (c) => requestInOutage(outage, [firstPause + c.jitter1, 2 * firstPause + c.jitter2]);
    return Promise.all(clients.map(client));
  },
};

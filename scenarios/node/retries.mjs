import { request, sleep } from './env.mjs';

async function retry(maxTries, pause, attempt, isPermanent = () => false) {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt(tries);
    } catch (error) {
      if (tries === maxTries || isPermanent(error)) throw error;
      if (pause(tries) > 0) await sleep(pause(tries));
    }
  }
}

// describe retries a service that fails at once, and gives the tries and the last error.
async function describe(p, pause, service) {
  let tries;
  const attempt = (n) => {
    tries = n;
    return request({ label: `try ${n}`, takes: 0, error: service(n) });
  };
  const outcome = await retry(p.maxTries, pause, attempt, (error) => error.message === p.refused)
    .then(() => 'ok', (error) => error.message);
  return `${tries}: ${outcome}`;
}

const doubling = (p) => (n) => p.firstPause * 2 ** (n - 1);
const flaky = (p) => (n) => n < p.goodTry && 'not yet';

export const Retry = {
  exponential: (p) => describe(p, doubling(p), flaky(p)),
  linear: (p) => describe(p, (n) => n * p.linearStep, flaky(p)),
  exhausted: (p) => describe(p, doubling(p), (n) => `try ${n} failed`),
  permanent: (p) => describe(p, doubling(p), () => p.refused),
};

const storm = (name) => ({ plans, tries }) =>
  Promise.all(plans[name].map((plan) => retry(tries.length, (n) => plan[n - 1], (n) => request(tries[n - 1]))));

export const RetryStorm = { immediate: storm('immediate'), backoff: storm('backoff'), jitter: storm('jitter') };

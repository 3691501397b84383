import { get } from './env.mjs';

// getHeight checks the status, the format and the value of the answer.
async function getHeight(url, timeout) {
  try {
    const response = await get(url, { signal: AbortSignal.timeout(timeout) }); // fetch, recorded
    if (!response.ok) throw new Error('bad status');
    const { height } = await response.json();
    if (!Number.isInteger(height)) throw new Error('not a number');
    return height;
  } catch (error) {
    if (error.name === 'TimeoutError') throw new Error('timed out', { cause: error });
    if (error.name === 'SyntaxError') throw new Error('not JSON', { cause: error });
    throw error;
  }
}

export const Height = {
  // Untimed: an engine loads fetch on first use.
  warmUp({ location, longTimeout }) {
    return getHeight(`${location}/blocks/height`, longTimeout);
  },
  single({ location, longTimeout }) {
    return getHeight(`${location}/blocks/height`, longTimeout);
  },
  async sequential({ location, longTimeout }) {
    const heights = [];
    for (let i = 0; i < 3; i++) {
      heights.push(await getHeight(`${location}/blocks/height`, longTimeout));
    }
    return heights;
  },
  all({ location, longTimeout }) {
    const pending = [];
    for (let i = 0; i < 3; i++) {
      pending.push(getHeight(`${location}/blocks/height`, longTimeout));
    }
    return Promise.all(pending);
  },
  status({ location, longTimeout }) {
    return getHeight(`${location}/broken`, longTimeout); // status 500
  },
  html({ location, longTimeout }) {
    return getHeight(`${location}/page`, longTimeout); // a sign-in page
  },
  text({ location, longTimeout }) {
    return getHeight(`${location}/text`, longTimeout); // {"height": "tall"}
  },
  timeout({ location, shortTimeout }) {
    return getHeight(`${location}/blocks/height`, shortTimeout);
  },
};

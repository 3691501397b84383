import { begin } from './env.mjs';

async function getHeight(p, path = p.path, timeout = p.patience) {
  const end = begin(`GET ${path}`);
  try {
    const response = await fetch(p.location + path, { signal: AbortSignal.timeout(timeout) });
    if (!response.ok) throw new Error(p.badStatus);
    const { height } = await response.json();
    if (!Number.isInteger(height)) throw new Error(p.badHeight);
    return height;
  } catch (error) {
    if (error.name === 'TimeoutError') throw new Error(p.timedOut, { cause: error });
    if (error.name === 'SyntaxError') throw new Error(p.notJSON, { cause: error });
    throw error;
  } finally {
    end();
  }
}

export const Height = {
  warmUp: (p) => getHeight(p),
  single: async (p) => [await getHeight(p)],
  sequential: async (p) => [await getHeight(p), await getHeight(p), await getHeight(p)],
  all: (p) => Promise.all([getHeight(p), getHeight(p), getHeight(p)]),
  status: (p) => getHeight(p, '/broken'),
  html: (p) => getHeight(p, '/page'),
  text: (p) => getHeight(p, '/text'),
  timeout: (p) => getHeight(p, p.path, p.impatience),
};

import { log, probe, work } from './env.mjs';

// inSteps calls step n times with a timer due, and yields through later between the calls.
function inSteps(n, later, step) {
  return new Promise((resolve) => {
    let i = 0;
    (function next() {
      probe();
      step(i);
      if (++i < n) later(next);
      else resolve();
    })();
  });
}

function processChunk(chunk, { size, perChunk }) {
  let sum = 0;
  for (let item = chunk * size; item < (chunk + 1) * size; item++) sum += item;
  work(perChunk);
  return sum;
}

async function inChunks(p, later) {
  let sum = 0;
  await inSteps(p.count, later, (chunk) => (sum += processChunk(chunk, p)));
  return sum;
}

export const Chunks = {
  blocking(p) {
    let sum = 0;
    for (let chunk = 0; chunk < p.count; chunk++) {
      probe();
      sum += processChunk(chunk, p);
    }
    return sum;
  },
  microtask: (p) => inChunks(p, queueMicrotask),
  immediate: (p) => inChunks(p, setImmediate),
  timer: (p) => inChunks(p, (next) => setTimeout(next, 0)),
  clamped: (p) => inChunks(p, (next) => setTimeout(next, p.clamp)),
};

async function chain({ links, perLink }, later) {
  let ran = 0;
  await inSteps(links, later, () => {
    work(perLink);
    ran++;
  });
  return ran;
}

export const Starvation = {
  microtask: (p) => chain(p, queueMicrotask),
  tick: (p) => chain(p, process.nextTick),
  immediate: (p) => chain(p, setImmediate),
};

async function apply({ changes }, later) {
  const queued = [];
  const flushed = [];
  const flush = () => {
    log('flush');
    flushed.push(...queued.splice(0));
  };
  for (const change of changes) {
    if (queued.push(change) === 1) later(flush);
  }
  await Promise.resolve();
  return flushed;
}

export const Batch = {
  each: (p) => apply(p, (flush) => flush()),
  microtask: (p) => apply(p, queueMicrotask),
};

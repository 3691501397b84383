import { log, probe, work } from './env.mjs';

// sumChunk adds up the items of a chunk, slowly, while a timer is due.
function sumChunk({ chunkSize, chunkTime }, chunk) {
  probe();
  let sum = 0;
  for (let i = 0; i < chunkSize; i++) sum += chunk * chunkSize + i;
  work(chunkTime);
  return sum;
}

// sumInChunks does one chunk, and leaves it to schedule when the next one runs.
function sumInChunks(job, schedule) {
  return new Promise((resolve) => {
    let sum = 0;
    let chunk = 0;
    function next() {
      sum += sumChunk(job, chunk);
      chunk++;
      if (chunk < job.chunkCount) schedule(next);
      else resolve(sum);
    }
    next();
  });
}

export const Chunks = {
  blocking({ job }) {
    let sum = 0;
    for (let chunk = 0; chunk < job.chunkCount; chunk++) {
      sum += sumChunk(job, chunk);
    }
    return sum;
  },
  microtask({ job }) {
    return sumInChunks(job, (next) => queueMicrotask(next));
  },
  immediate({ job }) {
    return sumInChunks(job, (next) => setImmediate(next));
  },
  timer({ job }) {
    return sumInChunks(job, (next) => setTimeout(next, 0));
  },
  clamped({ job, nestedDelay }) {
    return sumInChunks(job, (next) => setTimeout(next, nestedDelay));
  },
};

// runChain runs a callback that works a little, while a timer is due, and
// renews itself through schedule.
function runChain(links, linkTime, schedule) {
  return new Promise((resolve) => {
    let ran = 0;
    function next() {
      probe();
      work(linkTime);
      ran++;
      if (ran < links) schedule(next);
      else resolve(ran);
    }
    next();
  });
}

export const Starvation = {
  microtask({ links, linkTime }) {
    return runChain(links, linkTime, (next) => queueMicrotask(next));
  },
  tick({ links, linkTime }) {
    return runChain(links, linkTime, (next) => process.nextTick(next));
  },
  immediate({ links, linkTime }) {
    return runChain(links, linkTime, (next) => setImmediate(next));
  },
};

export const Batch = {
  each({ changes }) {
    const saved = [];
    function flush(change) {
      log('flush');
      saved.push(change);
    }
    for (const change of changes) flush(change);
    return saved;
  },
  async microtask({ changes }) {
    let queued = [];
    const saved = [];
    function flush() {
      log('flush');
      saved.push(...queued);
      queued = [];
    }
    for (const change of changes) {
      if (queued.length === 0) queueMicrotask(flush);
      queued.push(change);
    }
    await Promise.resolve(); // lets the microtask run
    return saved;
  },
};

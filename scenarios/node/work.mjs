import { createHash, pbkdf2, pbkdf2Sync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { probe, stopClock } from './env.mjs';

const checksum = (data) => createHash('sha256').update(data).digest('hex');

async function watched(read) {
  probe();
  const data = await read();
  stopClock();
  return checksum(data);
}

export const ReadFile = {
  sync: ({ location }) => watched(() => readFileSync(location)),
  async: ({ location }) => watched(() => readFile(location)),
};

const hasher = (derive, p) => (password) => derive(password, p.salt, p.iterations, p.size, 'sha256');
const sum = (digests) => checksum(Buffer.concat(digests));

export const Hashes = {
  sequential: (p) => sum(p.passwords.map(hasher(pbkdf2Sync, p))),
  all: async (p) => sum(await Promise.all(p.passwords.map(async (password) => hasher(pbkdf2Sync, p)(password)))),
  // The asynchronous pbkdf2 runs on the engine's pool of worker threads.
  workers: async (p) => sum(await Promise.all(p.passwords.map(hasher(promisify(pbkdf2), p)))),
};

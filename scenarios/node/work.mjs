import { createHash, pbkdf2, pbkdf2Sync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { probe, stopClock } from './env.mjs';

function checksum(...parts) {
  const sum = createHash('sha256');
  for (const part of parts) sum.update(part);
  return sum.digest('hex');
}

export const ReadFile = {
  sync({ location }) {
    probe(); // sets a zero-delay timer
    const data = readFileSync(location);
    stopClock();
    return checksum(data);
  },
  async async({ location }) {
    probe(); // sets a zero-delay timer
    const data = await readFile(location);
    stopClock();
    return checksum(data);
  },
};

export const Hashes = {
  sequential({ passwords, salt, iterations, size }) {
    const hash = (password) => pbkdf2Sync(password, salt, iterations, size, 'sha256');
    const digests = passwords.map(hash);
    return checksum(...digests);
  },
  async all({ passwords, salt, iterations, size }) {
    const hash = async (password) => pbkdf2Sync(password, salt, iterations, size, 'sha256');
    const digests = await Promise.all(passwords.map(hash));
    return checksum(...digests);
  },
  async workers({ passwords, salt, iterations, size }) {
    const onWorker = promisify(pbkdf2); // it runs on the engine's pool of threads
    const hash = (password) => onWorker(password, salt, iterations, size, 'sha256');
    const digests = await Promise.all(passwords.map(hash));
    return checksum(...digests);
  },
};

// Reads an order a line on standard input, and answers each with a sample.
import { readdirSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { sleep, time } from './env.mjs';

const scenarios = {};
for (const file of readdirSync(new URL('.', import.meta.url))) {
  if (file !== 'serve.mjs') Object.assign(scenarios, await import(`./${file}`));
}

let warm = false;
for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  const scenario = scenarios[order.scenario];
  const style = scenario?.[order.style];
  if (!style) {
    writeSync(2, `${order.scenario} has no JavaScript twin of the style ${order.style}\n`);
    process.exit(2);
  }
  const params = { ...order.params, n: order.n, location: order.location };
  if (!warm) {
    // Engines load and compile on first use, which is part of their start.
    await time(() => sleep(1));
    await scenario.warmUp?.(params);
    warm = true;
  }
  for (let i = 0; i < order.repeats; i++) await time(() => style(params));
  const runs = Math.max(order.repeats, 1);
  let sample;
  let total = 0;
  for (let i = 0; i < runs; i++) {
    sample = await time(() => style(params));
    total += sample.Elapsed;
  }
  sample.Elapsed = Math.round(total / runs);
  process.stdout.write(`sample: ${JSON.stringify(sample)}\n`);
}
process.exit(0);

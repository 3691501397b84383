// Reads an order a line on standard input, and answers with a line for each run.
import { readdirSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { sleep } from '../scenarios/node/env.mjs';
import { time } from './recorder.mjs';

const scenarios = {};
for (const file of readdirSync(new URL('../scenarios/node', import.meta.url))) {
  Object.assign(scenarios, await import(`../scenarios/node/${file}`));
}

let warm = false;
for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  const scenario = scenarios[order.scenario];
  const style = scenario?.[order.style];
  if (!style) {
    writeSync(2, `${order.scenario} has no JavaScript twin of the style ${order.style}; add one in scenarios/node\n`);
    process.exit(2);
  }
  const params = { ...order.params, n: order.n, location: order.location };
  if (!warm) {
    // Engines load and compile on first use, which is part of their start.
    await time(() => sleep(1));
    await scenario.warmUp?.(params);
    warm = true;
  }
  // The runs follow one another with no pause, as they do in Go.
  const samples = [];
  for (let i = 0; i < order.runs; i++) samples.push(await time(() => style(params)));
  for (const sample of samples) {
    process.stdout.write(`sample: ${JSON.stringify({ ...sample, Pid: process.pid })}\n`);
  }
}
process.exit(0);

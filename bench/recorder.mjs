// Makes a sample of what a style does, as recorder.go does.

let run;

const ns = (ms) => Math.round(ms * 1e6);
const elapsed = () => ns(performance.now() - run.start);

// time runs a style and returns what it did. Whatever the style leaves
// running, such as the loser of a race, ends with it.
export async function time(style) {
  const sample = { Lags: [], Events: [], Waits: [] };
  run = { sample, timers: [], start: performance.now() };
  try {
    const value = await style();
    stopClock();
    sample.Value = JSON.stringify(value ?? null);
  } catch (error) {
    stopClock();
    sample.Value = `error: ${error.message}`;
  }
  for (const timer of run.timers) clearTimeout(timer);
  for (const wait of sample.Waits) wait.End ??= elapsed();
  return sample;
}

// stopClock ends the timed part of a style that has more to check.
export function stopClock() {
  run.sample.Elapsed ??= elapsed();
  endProbe(); // it has waited at least this long
}

// begin records the start of a wait, and returns the function that ends it.
export function begin(label) {
  const wait = { Label: label, Start: elapsed(), Unfinished: true };
  run.sample.Waits.push(wait);
  return () => {
    wait.End = elapsed();
    wait.Unfinished = false;
  };
}

export const inFlight = () => run.sample.Waits.filter((wait) => wait.Unfinished).length;

export const log = (event) => run.sample.Events.push(event);

// clearAtEnd returns the timer, which does not outlive the run.
export function clearAtEnd(timer) {
  run.timers.push(timer);
  return timer;
}

// work keeps the thread busy. It is not a wait.
export function work(ms) {
  const end = performance.now() + ms;
  while (performance.now() < end);
}

// probe sets a zero-delay timer, unless the last one has yet to fire, to record
// how long it takes.
export function probe() {
  if (run.probeSet !== undefined) return;
  run.probeSet = performance.now();
  clearAtEnd(setTimeout(endProbe, 0));
}

function endProbe() {
  if (run.probeSet === undefined) return;
  run.sample.Lags.push(ns(performance.now() - run.probeSet));
  run.probeSet = undefined;
}

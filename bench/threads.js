// A plugin that takes 5 ms of CPU an item, on one thread, on two, and on two workers of one.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { importWorkload, onServer, p95Ms, round, scoringSeconds, serving } from './support.js';

const ROWS = 2_000;

/** The plugin counts its steps, not the clock's: waiting for a core must not pass for work. */
function spin(steps) {
  let sum = 0;
  for (let step = 0; step < steps; step++) sum += Math.sqrt(step);
  return sum;
}

function stepsIn5Ms() {
  const times = Array.from({ length: 20 }, () => {
    const start = performance.now();
    return spin(5e6) && performance.now() - start;
  });
  return Math.round((5 * 5e6) / Math.min(...times));
}

export default () =>
  onServer(async (place) => {
    await mkdir(join(place.folder, 'plugins'));
    await writeFile(
      join(place.folder, 'plugins/spin.js'),
      `import { defineEvaluator } from 'evalgraph/plugin';
       ${spin}
       export default defineEvaluator({ kind: 'spin', version: '1.0.0', description: 'Computes.',
         evaluate: () => ({ passed: spin(${stepsIn5Ms()}) > 0 }) });`,
    );
    await importWorkload(place, 'rows', ROWS);
    const withThreads = (threads, work) => serving(place, work, ['--plugins', 'plugins', '--threads', `${threads}`]);
    const score = async ({ url }) =>
      scoringSeconds(url, (await place.evalgraph('score', 'rows', '-e', 'spin', '--url', url)).runs[0].id);
    const times = {
      'one thread': await withThreads(1, score),
      'two threads': await withThreads(2, score),
      'two workers': await withThreads(1, () => withThreads(1, score)),
    };
    const [idle, busy] = await withThreads(2, async (server) => [
      await p95Ms(server.url),
      await p95Ms(server.url, score(server)),
    ]);
    return [
      ...Object.entries(times).map(([what, time]) => ({
        what: `seconds on ${what}`,
        figure: round(time),
        ratio: round(times['one thread'] / time),
      })),
      { what: 'p95 of a small query in ms, with both threads busy', figure: round(busy), ratio: round(busy / idle) },
    ];
  });

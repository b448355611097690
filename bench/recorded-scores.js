import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { CLI, onOneDatabase, run } from './support.js';

/**
 * Has the product score a folder with `dataset.jsonl` and an `outputs-NAME.jsonl` for each system. Gives each system's
 * scores, in one order of the items.
 */
export async function recordedScores(path, evaluator) {
  const names = (await readdir(path)).flatMap((file) => /^outputs-(.+)\.jsonl$/.exec(file)?.[1] ?? []).sort();
  if (names.length < 2) throw new Error(`${path} needs dataset.jsonl and at least two files named outputs-NAME.jsonl.`);
  const systems = {};
  await onOneDatabase(async ({ evalgraph, folder, env }) => {
    for (const name of names) {
      const files = ['dataset.jsonl', `outputs-${name}.jsonl`].map((file) => resolve(path, file));
      await evalgraph('run', ...files, '--name', name, '-e', evaluator);
      await run(process.execPath, [CLI, 'export', 'results', name, '-o', 'results.jsonl'], { env, cwd: folder });
      const lines = (await readFile(join(folder, 'results.jsonl'), 'utf8')).trim().split('\n');
      systems[name] = lines.map(
        (line) => Object.entries(JSON.parse(line)).find(([column]) => column.endsWith('.score'))?.[1],
      );
      if (!systems[name].every(Number.isFinite)) throw new Error(`${evaluator} did not score every output of ${name}.`);
    }
    return [];
  });
  return systems;
}

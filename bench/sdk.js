// Instant tasks through the SDK, beside scoring the same outputs from a file. Both are whole processes.
import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { median, onEachDatabase, round, run, seconds, workload, writeJsonLines } from './support.js';

const ROWS = 10_000;
const PROGRAM = `
import { readFileSync } from 'node:fs';
import { runExperiment } from ${JSON.stringify(new URL('../dist/sdk/index.js', import.meta.url))};
const rows = readFileSync('rows.jsonl', 'utf8').trim().split('\\n').map((line) => JSON.parse(line));
const outputs = new Map(rows.map(({ input, output }) => [input, output]));
const { metrics } = await runExperiment({
  name: 'instant', data: rows.map(({ input, expected }) => ({ input, expectedOutput: expected })),
  task: ({ input }) => outputs.get(input), evaluators: ['exact_match'], tracing: false, connection: { project: process.argv[2] },
});
console.log(metrics.exact_match.mean);`;

export default () =>
  onEachDatabase(async ({ folder, env, evalgraph }) => {
    await writeJsonLines(join(folder, 'rows.jsonl'), workload(ROWS));
    await writeFile(join(folder, 'main.mjs'), PROGRAM);
    await evalgraph('list');
    const [file, sdk] = [[], []];
    for (const nth of [1, 2, 3]) {
      file.push(
        await seconds(() => evalgraph('run', 'rows.jsonl', 'rows.jsonl', '-e', 'exact_match', '-p', `file-${nth}`)),
      );
      sdk.push(
        await seconds(async () =>
          assert.equal((await run(process.execPath, ['main.mjs', `sdk-${nth}`], { env, cwd: folder })).stdout, '0.8\n'),
        ),
      );
    }
    return {
      'file, seconds': round(median(file)),
      'SDK, seconds': round(median(sdk)),
      ratio: round(median(sdk) / median(file)),
    };
  });

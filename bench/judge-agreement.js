// node bench/judge-agreement.js PAIRS MODEL BASE_URL
// How often a real judge gives a usable verdict, and prefers the answer that people preferred.
// docs/local-models.md has the method and the figures.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CLI, onOneDatabase, run, writeJsonLines } from './support.js';

const RUBRIC = 'The output does precisely what the input asks, and is correct.';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pairs: { type: 'string', default: '20' },
    'max-characters': { type: 'string', default: '500' },
    'max-tokens': { type: 'string', default: '150' },
  },
});
if (positionals.length !== 3) throw new Error('Usage: node bench/judge-agreement.js PAIRS MODEL BASE_URL');
const [file, model, baseUrl] = positionals;

/** Each line has `id`, `input`, `output_1`, `output_2` and `human`, the number of the output that people preferred. */
const pairs = (await readFile(file, 'utf8'))
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter(({ input, output_1, output_2 }) => (input + output_1 + output_2).length <= Number(values['max-characters']))
  .slice(0, Number(values.pairs));

const rows = pairs.flatMap((pair) =>
  [1, 2].map((number) => ({
    id: `${pair.id} ${number === pair.human ? 'preferred' : 'other'}`,
    input: pair.input,
    output: pair[`output_${number}`],
  })),
);

function tally(results) {
  const scored = results.filter((result) => result['llm_judge.status'] === 'SCORED');
  const scores = new Map(scored.map((result) => [result.id, result['llm_judge.score']]));
  const gaps = pairs
    .filter(({ id }) => scores.has(`${id} preferred`) && scores.has(`${id} other`))
    .map(({ id }) => scores.get(`${id} preferred`) - scores.get(`${id} other`));
  return {
    answers: results.length,
    'usable verdicts': scored.length,
    passed: scored.filter((result) => result['llm_judge.passed']).length,
    'pairs as people': gaps.filter((gap) => gap > 0).length,
    'pairs the other way': gaps.filter((gap) => gap < 0).length,
    'pairs tied': gaps.filter((gap) => gap === 0).length,
  };
}

const measure = (structured) =>
  onOneDatabase(async ({ folder, env, evalgraph }) => {
    const providers = [{ id: 'judge', kind: 'local', base_url: baseUrl, rate_limit: { concurrency: 1 } }];
    const judge = { provider: 'judge', model, max_tokens: Number(values['max-tokens']), structured_output: structured };
    await writeFile(join(folder, 'evalgraph.yaml'), JSON.stringify({ providers, judge }));
    await writeJsonLines(join(folder, 'rows.jsonl'), rows);
    const evaluator = `llm_judge:${JSON.stringify({ rubric: RUBRIC })}`;
    // A run without one usable verdict is a finding here, whatever the command's exit code.
    const report = await evalgraph('run', 'rows.jsonl', 'rows.jsonl', '-e', evaluator).catch((error) => {
      if (!error.stdout) throw error;
      return JSON.parse(error.stdout);
    });
    const [{ status, error, modelUsage }] = report.experiments[0].runs;
    if (status !== 'COMPLETED') throw new Error(error);
    const exported = await run(process.execPath, [CLI, 'export', 'results', 'rows', '--format', 'json'], { env });
    const results = JSON.parse(exported.stdout);
    for (const result of results)
      console.error(`${result.id}: ${result['llm_judge.score'] ?? 'ERROR'}, ${result['llm_judge.explanation']}`);
    return { 'structured output': structured, calls: modelUsage.calls, ...tally(results) };
  });

console.table([...(await measure(true)), ...(await measure(false))]);

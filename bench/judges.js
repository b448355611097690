// Judging against a model that takes 200 ms, beside a deterministic scoring.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onEachDatabase, round, seconds, serving, workload, writeJsonLines } from './support.js';

const [ROWS, CONCURRENCY, LATENCY_MS] = [6_400, 64, 200];

async function slowModel() {
  const content = JSON.stringify({ reason: 'Fine.', passed: true, score: 1 });
  const body = JSON.stringify({ choices: [{ message: { role: 'assistant', content }, finish_reason: 'stop' }] });
  const times = [];
  const server = createServer((request, response) => {
    times.push(performance.now());
    request.resume();
    setTimeout(() => response.writeHead(200, { 'content-type': 'application/json' }).end(body), LATENCY_MS);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { times, url: `http://127.0.0.1:${server.address().port}/v1` };
}

export default () =>
  onEachDatabase(async (place) => {
    const { folder, evalgraph } = place;
    const { times, url } = await slowModel();
    const providers = [
      { id: 'slow', kind: 'openai_compatible', base_url: url, rate_limit: { concurrency: CONCURRENCY } },
    ];
    await writeFile(
      join(folder, 'evalgraph.yaml'),
      JSON.stringify({ providers, judge: { provider: 'slow', model: 'm' } }),
    );
    await writeJsonLines(join(folder, 'rows.jsonl'), workload(ROWS));
    return serving(place, async (server) => {
      const at = ['--url', server.url];
      await evalgraph('run', 'rows.jsonl', 'rows.jsonl', '-e', 'exact_match', ...at);
      const judging = evalgraph('score', 'rows', '-e', 'llm_judge:rubric=Is it right?', ...at);
      const plain = await seconds(() => evalgraph('score', 'rows', '-e', 'levenshtein', ...at));
      assert.equal((await judging).runs[0].summary.scored, ROWS);
      const rate = (1000 * ROWS) / (times.at(-1) - times[0] + LATENCY_MS);
      return {
        'calls a second': round(rate, 0),
        'of the ideal': `${round((rate * LATENCY_MS) / CONCURRENCY / 10, 1)}%`,
        'deterministic scoring meanwhile, seconds': round(plain),
      };
    });
  });

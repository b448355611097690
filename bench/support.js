import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import pg from 'pg';

export const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
export const run = promisify(execFile);
export const round = (value, digits = 2) => Number(value.toFixed(digits));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Runs `work` on a new embedded database and, if DATABASE_URL is set, on a new one on that server. */
export const onEachDatabase = (work) => onDatabases(['embedded', 'server'], work);

export const onServer = (work) => onDatabases(['server'], work);

/** For work whose figures do not depend on the database. */
export const onOneDatabase = (work) => onDatabases([process.env.DATABASE_URL ? 'server' : 'embedded'], work);

async function onDatabases(kinds, work) {
  const serverUrl = process.env.DATABASE_URL;
  const results = [];
  for (const database of kinds.filter((kind) => serverUrl || kind === 'embedded')) {
    const folder = await mkdtemp(join(tmpdir(), 'evalgraph-bench-'));
    const name = `evalgraph_bench_${randomUUID().slice(0, 8)}`;
    const admin = database === 'server' ? new pg.Pool({ connectionString: serverUrl }) : undefined;
    await admin?.query(`create database ${name}`);
    const databaseUrl = admin && Object.assign(new URL(serverUrl), { pathname: name }).href;
    const dataDir = join(folder, 'data');
    const env = {
      ...process.env,
      DATABASE_URL: databaseUrl ?? '',
      EVALGRAPH_DATABASE_URL: databaseUrl ?? '',
      EVALGRAPH_DATA: dataDir,
      EVALGRAPH_URL: '',
    };
    const evalgraph = async (...args) =>
      JSON.parse((await run(process.execPath, [CLI, ...args, '--json'], { env, cwd: folder })).stdout);
    try {
      results.push(
        ...[await work({ folder, dataDir, databaseUrl, env, evalgraph })].flat().map((row) => ({ database, ...row })),
      );
    } finally {
      await admin?.query(`drop database ${name} with (force)`).finally(() => admin.end());
      await rm(folder, { recursive: true, force: true });
    }
  }
  return results;
}

/** Short answers, of which every fifth has a typo. */
export const workload = (count) =>
  Array.from({ length: count }, (_, at) => {
    const expected = `The answer to question ${at} is ${(at * 7919) % 10007}, according to the reference manual.`;
    return {
      input: `Question ${at}?`,
      expected,
      output: (at + 1) % 5 ? expected : expected.replace('manual', 'manuel'),
    };
  });

export const EVALUATORS = [
  'exact_match',
  'contains:substring=answer',
  'regex:pattern=is \\d+,',
  'levenshtein:max_distance=5',
].flatMap((spec) => ['-e', spec]);

export const writeJsonLines = (path, rows) => writeFile(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

/** Runs `work` beside a server on the database of `onEachDatabase`. */
export async function serving({ env, folder }, work, flags = []) {
  const args = [CLI, 'serve', '--port', '0', '--log-level', 'error', ...flags];
  const child = spawn(process.execPath, args, { env, cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  try {
    const [ready] = await once(createInterface(child.stdout), 'line');
    return await work({ url: new URL(/http\S+/.exec(ready)[0]).origin, pid: child.pid });
  } finally {
    child.kill();
    await exited;
  }
}

/** Imports the workload as the dataset and the experiment `name`. */
export async function importWorkload({ folder, evalgraph }, name, count, flags = []) {
  await writeJsonLines(
    join(folder, `${name}.jsonl`),
    workload(count).map((row, id) => ({ id: `${id}`, ...row })),
  );
  await evalgraph('import', 'dataset', `${name}.jsonl`, ...flags);
  await evalgraph('import', 'outputs', `${name}.jsonl`, '--dataset', name, '--name', name, ...flags);
}

/** By the server's clock, from the request to the stored summaries. */
export async function scoringSeconds(url, runId) {
  const { node } = await graphql(
    url,
    'query ($runId: ID!) { node(id: $runId) { ... on EvaluationRun { scoring { createdAt finishedAt } } } }',
    { runId },
  );
  return (Date.parse(node.scoring.finishedAt) - Date.parse(node.scoring.createdAt)) / 1000;
}

export async function graphql(url, query, variables) {
  const reply = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await reply.json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

/** Runs `PROGRAM NAME`, which does the same work with a peer and prints its figure as the last line. */
export async function peerFigure(program, name) {
  return program && Number((await run(program, [name])).stdout.trim().split('\n').at(-1));
}

const SMALL_QUERY = '{ project(slug: "default") { experiments(first: 10) { nodes { name status } } } }';

/** Of a small query, asked every 20 ms until `work` ends or, with none, 200 times. */
export async function p95Ms(url, work) {
  const times = [];
  let ended = false;
  const end = () => {
    ended = true;
  };
  work?.then(end, end);
  for (; work ? !ended : times.length < 200; await sleep(20))
    times.push(await seconds(() => graphql(url, SMALL_QUERY)));
  return 1000 * times.sort((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1];
}

// 100 cases and two versions, from files to a verdict, on the embedded database. Start-up is most of it.
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI, EVALUATORS, median, peerFigure, round, run, seconds, workload, writeJsonLines } from './support.js';

const CASES = 100;
const ROUNDS = 5;
const BARE_ENGINE = `
  const { PGlite } = await import(${JSON.stringify(import.meta.resolve('@electric-sql/pglite'))});
  const db = await PGlite.create('bare');
  await db.query('select 1');
  await db.close();`;

async function writeFiles(folder) {
  const rows = workload(CASES).map((row, id) => ({ id: `${id}`, ...row }));
  const write = (name, rowOf) => writeJsonLines(join(folder, name), rows.map(rowOf));
  await write('cases.jsonl', ({ id, input, expected }) => ({ id, input, expected }));
  await write('old.jsonl', ({ id, output }) => ({ id, output }));
  // The new version mends half of the typos.
  await write('new.jsonl', ({ id, output, expected }, at) => ({ id, output: at % 2 ? expected : output }));
}

async function measure(folder) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(EVALGRAPH|DATABASE)_/.test(name)));
  const node = (...args) => run(process.execPath, args, { env, cwd: folder });
  const bare = () => node('--input-type=module', '-e', BARE_ENGINE);
  async function job(data, project) {
    const files = ['cases.jsonl', 'old.jsonl', 'new.jsonl'];
    const { stdout } = await node(CLI, 'run', ...files, ...EVALUATORS, '--data', data, '-p', project, '--json');
    const { passed, experiments } = JSON.parse(stdout);
    assert.equal(passed, true);
    assert.deepEqual(
      experiments.map(({ runs }) => runs.map(({ summary }) => summary.passed)),
      [0.8, 0.9].map((share) => [CASES * share, CASES, CASES, CASES]),
    );
  }

  await writeFiles(folder);
  await bare();
  const times = { bare: [], first: [], existing: [] };
  for (let at = 0; at < ROUNDS; at++) {
    times.bare.push(await seconds(bare));
    times.first.push(await seconds(() => job(`data-${at}`, 'first')));
    times.existing.push(await seconds(() => job(`data-${at}`, 'second')));
  }
  return { bare: median(times.bare), first: median(times.first), existing: median(times.existing) };
}

export default async function smallJob({ peers }) {
  const folder = await mkdtemp(join(tmpdir(), 'evalgraph-bench-'));
  const { bare, first, existing } = await measure(folder).finally(() => rm(folder, { recursive: true, force: true }));
  const row = (work, time, peer) => ({
    work,
    seconds: round(time),
    'times the bare engine': round(time / bare, 1),
    ...(peer && { 'peer, seconds': round(peer), "share of the peer's time": round(time / peer) }),
  });
  return [
    row('Node opening PGlite', bare),
    row('on an existing database', existing, await peerFigure(peers, 'small-job')),
    row('the very first run', first, await peerFigure(peers, 'first-run')),
  ];
}

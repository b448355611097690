// From files to stored results with one command, start-up included.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { EVALUATORS, median, onEachDatabase, peerFigure, round, seconds, workload, writeJsonLines } from './support.js';

const ROWS = 10_000;

export default async function mainJob({ peers }) {
  const peer = await peerFigure(peers, 'main-job');
  return onEachDatabase(async ({ folder, evalgraph }) => {
    await writeJsonLines(join(folder, 'rows.jsonl'), workload(ROWS));
    await evalgraph('list');
    const times = [];
    for (const project of ['first', 'second', 'third']) {
      const args = ['rows.jsonl', 'rows.jsonl', '-p', project, ...EVALUATORS];
      const time = await seconds(async () => {
        const [{ runs }] = (await evalgraph('run', ...args)).experiments;
        assert.deepEqual(
          runs.map(({ summary }) => summary.passed),
          [ROWS * 0.8, ROWS, ROWS, ROWS],
        );
      });
      times.push(time);
    }
    const time = median(times);
    return {
      seconds: round(time),
      ...(peer && { 'peer, seconds': round(peer), 'times as fast': round(peer / time, 1) }),
    };
  });
}

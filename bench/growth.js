// Ten times the items: the time of each step, and the peak memory of a server that has done only that step.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Papa from 'papaparse';
import { importWorkload, onServer, round, seconds, serving, workload } from './support.js';

const peakMiB = async (pid) => /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))[1] / 1024;

async function measureSteps(place, count) {
  const [name, other] = [`of-${count}`, `other-${count}`];
  await importWorkload(place, name, count);
  await place.evalgraph('import', 'outputs', `${name}.jsonl`, '--dataset', name, '--name', other);
  await place.evalgraph('score', other, '-e', 'exact_match');
  await writeFile(join(place.folder, `csv-${count}.csv`), Papa.unparse(workload(count)));
  const steps = {
    'import CSV': ['import', 'dataset', `csv-${count}.csv`],
    'import JSON Lines': ['import', 'dataset', `${name}.jsonl`, '--name', `lines-${count}`],
    score: ['score', name, '-e', 'exact_match'],
    compare: ['compare', name, other],
    export: ['export', 'results', name, '-o', 'results.csv'],
  };
  const measures = {};
  for (const [step, args] of Object.entries(steps)) {
    measures[step] = await serving(place, async ({ url, pid }) => ({
      time: await seconds(() => place.evalgraph(...args, '--url', url)),
      memory: await peakMiB(pid),
    }));
  }
  return measures;
}

export default () =>
  onServer(async (place) => {
    const [small, large] = [await measureSteps(place, 10_000), await measureSteps(place, 100_000)];
    return Object.entries(large).map(([step, { time, memory }]) => ({
      step,
      'seconds at 100,000': round(time),
      'times that at 10,000': round(time / small[step].time, 1),
      'MiB at 100,000': round(memory, 0),
      'times the memory': round(memory / small[step].memory),
    }));
  });

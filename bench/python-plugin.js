// The same trivial evaluator in Python and in TypeScript, on 10,000 items.
import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createLogger } from '../build/base/log.js';
import { createPluginHost } from '../build/plugin-host/host.js';
import { importWorkload, median, onOneDatabase, round, scoringSeconds, seconds, serving, workload } from './support.js';

const ITEMS = 10_000;
const ROUNDS = 5;
const FILES = {
  'same.ts': `export default {
  kind: 'typescript', version: '1', description: 'Equal.',
  evaluate: ({ output, expectedOutput }) => output === expectedOutput,
};`,
  'same_evaluator.py': `from evalgraph.plugin import evaluator

@evaluator(kind="python", version="1", description="Equal.")
def same(sample):
    return sample.output == sample.expected_output
`,
};

/** The languages take turns, so that both meet the same load. A first round, which starts the processes, is left out. */
async function compare(what, secondsOf) {
  const times = { python: [], typescript: [] };
  for (let turn = 0; turn <= ROUNDS; turn++)
    for (const kind of Object.keys(times)) times[kind].push(await secondsOf(kind));
  const python = median(times.python.slice(1));
  const typescript = median(times.typescript.slice(1));
  return { what, python: round(python, 3), typescript: round(typescript, 3), ratio: round(python / typescript) };
}

async function hostAlone(folder) {
  const host = createPluginHost({ folders: [folder], log: createLogger('error') });
  const samples = workload(ITEMS).map(({ input, expected, output }, at) => ({
    key: `${at}`,
    trial: 1,
    input,
    expectedOutput: expected,
    output,
    metadata: {},
    tags: [],
    outputMetadata: {},
  }));
  const secondsOf = (kind) =>
    seconds(async () => {
      const [results] = await host.evaluate([{ kind, config: {} }], samples);
      assert.equal(results.filter(({ passed }) => passed).length, ITEMS * 0.8);
    });
  return compare('seconds in the plugin host alone', secondsOf).finally(host.close);
}

export default () =>
  onOneDatabase(async (place) => {
    const folder = join(place.folder, 'plugins');
    await mkdir(folder);
    for (const [name, text] of Object.entries(FILES)) await writeFile(join(folder, name), text);
    const scoring = async ({ url }) => {
      await importWorkload(place, 'data', ITEMS, ['--url', url]);
      return compare('seconds from the request to stored results', async (kind) => {
        const { runs } = await place.evalgraph('score', 'data', '-e', kind, '--url', url);
        assert.equal(runs[0].summary.passed, ITEMS * 0.8);
        return scoringSeconds(url, runs[0].id);
      });
    };
    return [await serving(place, scoring, ['--plugins', folder]), await hostAlone(folder)];
  });

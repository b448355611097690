import { randomUUID } from 'node:crypto';
import { test as base } from 'vitest';
import { startTestServer } from './server.ts';

export const range = (count) => Array.from({ length: count }, (_, at) => at);
export const byName = (list) => Object.fromEntries(list.map((entry) => [entry.name, entry]));

export const CHANGE = '{ forked created updated unchanged version { number itemCount } }';
const SUMMARY = 'mean passRate scored skipped errors missing coverage';

/** A new project, filled through the API as a user would. */
export class Project {
  static async create(api) {
    const slug = `test-${randomUUID().slice(0, 8)}`;
    return Object.assign(new Project(), { api, slug, id: (await api.mutate('createProject', { name: slug })).id });
  }

  async dataset(items = [], fields = {}) {
    const { id } = await this.api.mutate('createDataset', { projectId: this.id, name: randomUUID(), ...fields });
    if (items.length > 0) await this.upsert(id, items);
    return id;
  }

  upsert(datasetId, items, fields = {}) {
    return this.api.mutate('upsertDatasetItems', { datasetId, items, ...fields }, CHANGE);
  }

  async evaluator(name, kind, config?, fields = {}) {
    return (await this.api.mutate('createEvaluator', { projectId: this.id, name, kind, config, ...fields })).id;
  }

  async experiment(datasetId, outputs = [], fields = {}) {
    const { id } = await this.api.mutate('createExperiment', { datasetId, name: randomUUID(), ...fields });
    if (outputs.length > 0) await this.record(id, outputs);
    return id;
  }

  record(experimentId, outputs) {
    const counts = '{ outputCount failedOutputCount missingOutputCount }';
    return this.api.mutate('recordOutputs', { experimentId, outputs }, counts);
  }

  progress(id, selection = 'status done total error') {
    return this.api.subscribe(`subscription ($id: ID!) { scoringProgress(id: $id) { ${selection} } }`, { id });
  }

  /** Waits for a scoring to end, and gives its runs by name. */
  async finish(scoringId) {
    for await (const _ of this.progress(scoringId));
    return byName((await this.api.node(scoringId, `runs { id name status error summary { ${SUMMARY} } }`)).runs);
  }

  async score(experimentId, evaluatorIds?, fields = {}) {
    return this.finish((await this.api.mutate('startScoring', { experimentId, evaluatorIds, ...fields })).id);
  }

  async results(runId, selection = 'status score passed missing explanation') {
    const { results } = await this.api.node(runId, `results(first: 1000) { nodes { item { key } ${selection} } }`);
    return Object.fromEntries(results.nodes.map(({ item, ...result }) => [item.key, result]));
  }

  async compare(candidate, baseline, selection = 'status pairs delta interval { low high } pValue explanation') {
    const fields = `comparison(baselineId: "${baseline}") { metrics { name ${selection} } }`;
    return byName((await this.api.node(candidate, fields)).comparison.metrics);
  }

  async gate(candidate, policy, baseline?) {
    const args = `policy: ${JSON.stringify(policy)}${baseline ? `, baselineId: "${baseline}"` : ''}`;
    const fields = `releaseCheck(${args}) { passed notes checks { name status actual threshold reason } }`;
    const { releaseCheck } = await this.api.node(candidate, fields);
    return { ...releaseCheck, checks: byName(releaseCheck.checks) };
  }

  /** `count` items that expect "yes", scored as `quality`. `run(wrong)` answers the first `wrong` of them "no". */
  async yesNo(count, itemFields = () => ({})) {
    const items = range(count).map((at) => ({ key: `c${at}`, input: at, expectedOutput: 'yes', ...itemFields(at) }));
    const dataset = await this.dataset(items);
    const quality = await this.evaluator('quality', 'exact_match');
    const run = async (wrong, outputFields = () => ({}), experimentFields = {}) => {
      const answer = (at) => ({ itemKey: `c${at}`, output: at < wrong ? 'no' : 'yes', ...outputFields(at) });
      const experiment = await this.experiment(dataset, range(count).map(answer), experimentFields);
      await this.score(experiment, [quality]);
      return experiment;
    };
    return { dataset, quality, run };
  }
}

/** Tests with one server for the file, started with `settings`, and a new project each. */
export const testWith = (settings = {}) =>
  base.extend({
    server: [
      // biome-ignore lint/correctness/noEmptyPattern: vitest reads the pattern to find a fixture's dependencies
      async ({}, use) => {
        const server = await startTestServer(typeof settings === 'function' ? await settings() : settings);
        await use(server);
        await server.close();
      },
      { scope: 'file' },
    ],
    api: ({ server }, use) => use(server.api),
    project: async ({ api }, use) => use(await Project.create(api)),
  });

export const test = testWith();

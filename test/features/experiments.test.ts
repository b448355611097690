import { describe, expect } from 'vitest';
import { FILE_FORMATS } from '../../src/formats/format.ts';
import { range, test } from '../support/project.ts';

const ITEMS = [
  { key: 'a', input: 'First?', expectedOutput: 'yes', tags: ['smoke'] },
  { key: 'b', input: 'Second?', expectedOutput: 'yes', tags: ['slow'] },
  { key: 'c', input: 'Third?', expectedOutput: 'yes' },
];
const yes = (itemKey, more) => ({ itemKey, output: 'yes', ...more });
const csv = (text) => new File([text], 'outputs.csv');
const outputsOf = async (api, id, fields = 'status output', filter = 'null') =>
  (await api.node(id, `outputs(filter: ${filter}) { nodes { ${fields} } }`)).outputs.nodes;
const importFile = (api, experimentId, file, more) =>
  api.mutate('importOutputs', { experimentId, file, ...more }, '{ created updated unchanged }');
const experimentWith = async (project, outputs, fields) =>
  project.experiment(await project.dataset(ITEMS), outputs, fields);

describe('an experiment', () => {
  test('covers its selection in each trial, and only those can be missing', async ({ api, project }) => {
    const id = await experimentWith(project, [], {
      trials: 2,
      selection: { keys: ['c', 'b', 'a'], tags: ['smoke', 'slow'] },
    });

    const counts = await project.record(id, [yes('b', { trial: 2 }), { itemKey: 'a', error: 'Timed out' }]);

    expect(counts).toEqual({ outputCount: 2, failedOutputCount: 1, missingOutputCount: 2 });
    expect((await outputsOf(api, id)).map(({ status }) => status)).toEqual(['FAILED', 'MISSING', 'MISSING', 'OK']);
    expect(await outputsOf(api, id, 'trial', '{ status: MISSING, itemKey: "b" }')).toEqual([{ trial: 1 }]);
    await expect(project.record(id, [yes('c')])).rejects.toThrow(/"c" is not in the experiment's selection/);
  });

  test('that cannot be made says why, and freezes nothing', async ({ api, project }) => {
    const dataset = await project.dataset(ITEMS);
    for (const [fields, message] of [
      [{ selection: { keys: ['a', 'z'] } }, /selection.keys\[1\]: "z" is not in version 1/],
      [{ selection: { keys: [] } }, /no item that the selection matches/],
      [{ selection: { tags: ['none'] } }, /no item that the selection matches/],
      [{ trials: 0 }, /trials is 0/],
      [{ datasetVersion: 2 }, /no version 2/],
      [{ baselineId: await experimentWith(project) }, /on another dataset/],
      [{ outputsFile: { file: csv('id,output\na,yes\nz,yes\n') } }, /outputs.csv, row 3: .* no item "z"/],
      [{ trials: 1, outputsFile: { file: csv('id,trial,output\na,2,yes\n') } }, /row 2: trial is 2/],
    ]) {
      await expect(project.experiment(dataset, [], fields)).rejects.toThrow(message);
    }
    expect(await api.node(dataset, 'version { frozen }')).toEqual({ version: { frozen: false } });
    expect(await api.node(project.id, 'experiments { totalCount }')).toEqual({ experiments: { totalCount: 1 } });
  });

  test('takes its number of trials from its file', async ({ api, project }) => {
    const id = await experimentWith(project, [], { outputsFile: { file: csv('id,trial,output\na,1,x\na,3,y\n') } });
    expect(await api.node(id, 'trials missingOutputCount')).toEqual({ trials: 3, missingOutputCount: 7 });
  });

  test('cannot be deleted while it is a baseline', async ({ api, project }) => {
    const dataset = await project.dataset(ITEMS);
    const baselineId = await project.experiment(dataset);
    const id = await project.experiment(dataset, [], { baselineId });
    await expect(api.act('deleteExperiment', baselineId)).rejects.toMatchObject({ code: 'CONFLICT' });
    await api.mutate('updateExperiment', { id, baselineId: null });
    await api.act('deleteExperiment', baselineId);
    expect(await api.node(baselineId, 'id')).toBeNull();
  });

  test('reports unknown cost as null, and a cost of zero as zero', async ({ api, project }) => {
    const id = await experimentWith(project, [yes('a', { latencyMs: 10 }), yes('b', { latencyMs: 30 })]);
    const usage = async () => (await api.node(id, 'usage { meanLatencyMs p95LatencyMs totalCostUsd }')).usage;
    expect(await usage()).toEqual({ meanLatencyMs: 20, p95LatencyMs: 30, totalCostUsd: null });
    await project.record(id, [yes('c', { costUsd: 0 })]);
    expect(await usage()).toMatchObject({ meanLatencyMs: 20, totalCostUsd: 0 });
  });
});

describe('recording', () => {
  test('names every bad output, and stores none of the rest', async ({ api, project }) => {
    const id = await experimentWith(project);
    const bad = [yes('a'), yes('z'), yes('b', { trial: 2 }), yes('b', { costUsd: -1 }), yes('c', { metadata: 'x' })];

    const { code, message } = await project.record(id, [yes('a'), ...bad]).catch((error) => error);

    expect(code).toBe('BAD_USER_INPUT');
    expect(message.match(/^outputs\[\d\]/gm).sort()).toEqual([1, 2, 3, 4, 5].map((at) => `outputs[${at}]`));
    expect(await outputsOf(api, id, 'trial', '{ status: [OK, FAILED] }')).toEqual([]);
  });

  test('takes 0, false and the empty text as answers', async ({ api, project }) => {
    const outputs = [0, false, ''];
    const id = await experimentWith(
      project,
      outputs.map((output, at) => yes(ITEMS[at].key, { output })),
    );
    expect(await outputsOf(api, id)).toEqual(outputs.map((output) => ({ status: 'OK', output })));
  });

  test('takes an empty error as none, as a file does', async ({ api, project }) => {
    const id = await experimentWith(project, [yes('a', { error: '' })]);
    expect((await outputsOf(api, id, 'status error'))[0]).toEqual({ status: 'OK', error: null });
  });

  test('refuses token counts whose total could not be read back', async ({ project }) => {
    const outputs = [yes('a', { inputTokens: 2e9, outputTokens: 2e9 })];
    await expect(experimentWith(project, outputs)).rejects.toThrow(/outputs\[0\]: inputTokens is 2000000000/);
  });

  test('does not take half of the tokens for their total, or let them pass a limit', async ({ api, project }) => {
    const id = await experimentWith(project, [
      yes('a', { inputTokens: 5 }),
      yes('b', { inputTokens: 5, outputTokens: 0 }),
    ]);
    expect((await outputsOf(api, id, 'totalTokens')).map(({ totalTokens }) => totalTokens)).toEqual([null, 5, null]);
    const { tokens } = await project.score(id, [await project.evaluator('tokens', 'token_usage', { max_tokens: 9 })]);
    expect(await project.results(tokens.id)).toMatchObject({ a: { status: 'SKIPPED' }, b: { score: 1 } });
  });

  test('keeps a long output whole', async ({ api, project }) => {
    const output = `${'é😀 '.repeat(500_000)}end`;
    const [stored] = await outputsOf(api, await experimentWith(project, [yes('a', { output })]));
    expect(stored.output === output).toBe(true);
  });

  test('replaces an unscored output, and a retry keeps nothing of the failure', async ({ api, project }) => {
    const id = await experimentWith(project, [yes('a', { latencyMs: 5 }), { itemKey: 'b', error: 'No', latencyMs: 9 }]);
    expect(await project.record(id, [yes('a', { output: 'no' }), yes('b')])).toMatchObject({ failedOutputCount: 0 });
    expect((await outputsOf(api, id, 'output error latencyMs')).slice(0, 2)).toEqual([
      { output: 'no', error: null, latencyMs: 5 },
      { output: 'yes', error: null, latencyMs: null },
    ]);
  });

  test('counts each output once when writers race', async ({ api, project }) => {
    const id = await experimentWith(project);
    await Promise.all(range(6).map(() => project.record(id, [yes('a'), { itemKey: 'b', error: 'No' }])));
    expect(await api.node(id, 'outputCount failedOutputCount')).toEqual({ outputCount: 2, failedOutputCount: 1 });
  });
});

describe('once scored', () => {
  const FIRST = [yes('a', { latencyMs: 5 }), { itemKey: 'b', error: 'Timed out' }];
  async function scored(project) {
    const id = await experimentWith(project, FIRST);
    const evaluator = await project.evaluator('quality', 'exact_match');
    await project.score(id, [evaluator]);
    return { id, evaluator, run: async () => (await project.api.node(id, 'runs { stale summary { mean } }')).runs[0] };
  }

  test('a value cannot change, and nothing that came with it is stored', async ({ api, project }) => {
    const { id, run } = await scored(project);
    for (const change of [{ output: 'no' }, { latencyMs: 6 }, { error: 'Late' }]) {
      await expect(project.record(id, [yes('c'), { itemKey: 'a', ...change }])).rejects.toMatchObject({
        code: 'CONFLICT',
        message: expect.stringMatching(/^outputs\[1\]: this output has been scored/),
      });
    }
    expect(await outputsOf(api, id)).toMatchObject([{ output: 'yes' }, { status: 'FAILED' }, { status: 'MISSING' }]);
    expect((await run()).stale).toBe(false);
  });

  test('a repeat, a trace link and a dry run leave the runs fresh', async ({ api, project }) => {
    const { id, run } = await scored(project);
    await project.record(id, FIRST);
    await project.record(id, [{ itemKey: 'a', traceId: 't1' }]);
    expect(await importFile(api, id, csv('id,output\nc,yes\n'), { dryRun: true })).toMatchObject({ created: 1 });
    expect((await run()).stale).toBe(false);
    expect(await outputsOf(api, id, 'status traceId')).toMatchObject([{ traceId: 't1' }, {}, { status: 'MISSING' }]);
  });

  test.for([
    ['filling an absent field', { itemKey: 'a', costUsd: 0 }, 1 / 3],
    ['supplying a failed output', yes('b'), 2 / 3],
    ['supplying a missing output', yes('c'), 2 / 3],
  ])('%s makes the runs stale until it is scored again', async ([, output, mean], { project }) => {
    const { id, evaluator, run } = await scored(project);
    await project.record(id, [output]);
    expect((await run()).stale).toBe(true);
    await project.score(id, [evaluator]);
    expect(await run()).toEqual({ stale: false, summary: { mean: expect.closeTo(mean) } });
  });
});

describe('a file of outputs', () => {
  test('may name items by input; those that share one take their outputs in order', async ({ api, project }) => {
    const items = ['Same?', { history: [], question: 'Chat?' }, 'Same?'].map((input) => ({ input }));
    const id = await project.experiment(await project.dataset(items));

    await importFile(api, id, csv('question,answer\nChat?,two\nSame?,one\nSame?,three\n'));

    expect((await outputsOf(api, id)).map(({ output }) => output)).toEqual(['one', 'two', 'three']);
    await expect(importFile(api, id, csv('input,output\nOther?,x\n'))).rejects.toThrow(/row 2: no item .* this input/);
    await expect(importFile(api, id, csv('input,output\nChat?,x\nChat?,y\n'))).rejects.toThrow(/row 3: .* already has/);
  });

  test('must give ids where different conversations end in one question', async ({ api, project }) => {
    const chat = (content) => ({ input: { history: [{ role: 'user', content }], question: 'Why?' } });
    const id = await project.experiment(await project.dataset([chat('Tea'), chat('Coffee')]));
    await expect(importFile(api, id, csv('question,output\nWhy?,Beans\n'))).rejects.toThrow(/row 2: .* by id/);
  });

  test.for(FILE_FORMATS)('exported as %s imports as the same outputs', async (format, { api, project }) => {
    const dataset = await project.dataset(ITEMS);
    const calls = { documents: [{ id: '007', score: 0 }], toolCalls: [{ name: 'find', success: false }] };
    const outputs = [
      yes('a', { output: '=1+1', latencyMs: 0, costUsd: 0, inputTokens: 0, metadata: { seed: 0 }, ...calls }),
      yes('a', { trial: 2, output: 0 }),
      yes('b', { output: '' }),
      { itemKey: 'b', trial: 2, error: '-1' },
      { itemKey: 'c', latencyMs: 1.5 },
    ];
    const original = await project.experiment(dataset, outputs, { trials: 2 });
    const { link } = await api.node(original, `link: exportOutputs(format: ${format}) { url fileName }`);
    const file = new File([await (await api.download(link)).blob()], link.fileName);

    const copy = await project.experiment(dataset, [], { outputsFile: { file } });

    const fields =
      'trial status output error latencyMs costUsd inputTokens metadata documents { id score } toolCalls { name success }';
    expect(await outputsOf(api, copy, fields)).toEqual(await outputsOf(api, original, fields));
    expect(await importFile(api, original, file)).toEqual({ created: 0, updated: 0, unchanged: 5 });
  });
});

describe('an evaluator', () => {
  test('gets the next version of its name, even in a race, unless it is reused', async ({ api, project }) => {
    await Promise.all(range(4).map(() => project.evaluator('quality', 'exact_match')));
    const reused = await project.evaluator('quality', 'exact_match', {}, { reuse: true });
    const changed = await project.evaluator('quality', 'exact_match', {}, { reuse: true, threshold: 0 });
    expect([await api.node(reused, 'version'), await api.node(changed, 'version')]).toEqual([
      { version: 4 },
      { version: 5 },
    ]);
  });

  test('that is wrongly defined names the field, and is not stored', async ({ api, project }) => {
    for (const [definition, message] of [
      [['m', 'exact_mach'], /exact_match/],
      [['m', 'latency', { max_ms: 'soon' }], /max_ms/],
      [['m', 'exact_match', {}, { threshold: 80 }], /threshold is 80/],
      [['regression', 'exact_match'], /release policy/],
    ]) {
      await expect(project.evaluator(...definition)).rejects.toThrow(message);
    }
    expect(await api.node(project.id, 'evaluators { totalCount }')).toEqual({ evaluators: { totalCount: 0 } });
  });

  test('is kept by its runs', async ({ api, project }) => {
    const { quality, run } = await project.yesNo(1);
    await run(0);
    await expect(api.act('deleteEvaluator', quality)).rejects.toMatchObject({ code: 'CONFLICT' });
  });
});

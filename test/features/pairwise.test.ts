import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { byName, range, testWith } from '../support/project.ts';

const model = await startModel();
const folder = folderWith({
  'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}", retry: { attempts: 1 } }]
judge: { provider: lab, model: judge-1 }
plugins: [plugins]`,
  'plugins/all.js': `export default [
    { kind: 'larger', version: '1', description: 'For a test.', needs: ['output', 'baselineOutput'],
      evaluate({ output, baselineOutput }) {
        if (output === 'boom') throw new Error('Boom');
        return { score: (Math.sign(output - baselineOutput) + 1) / 2, metadata: { baselineOutput } };
      } },
    { kind: 'leans', version: '1', description: 'For a test.', needs: ['baselineOutput'], evaluate: ({ output }) => output },
    { kind: 'peeks', version: '1', description: 'For a test.', evaluate: ({ baselineOutput }) => baselineOutput === undefined },
  ];`,
});

const RECORD = 'wins ties losses winsByDefault tiesByDefault lossesByDefault';
const BIAS = 'askedInBothOrders firstPositionDecided secondPositionDecided longerWon shorterWon notes';
const REGRESSION = 'regression: {}';
const CHECK = 'regression.better.mean_score';

const test = testWith({ configFile: join(folder, 'evalgraph.yaml') }).extend({
  /** Twenty items. `answering(value)` makes an experiment from a value or a function of the position. */
  async contest({ project }, use) {
    const items = range(20).map((at) => ({ key: `c${at}`, input: at, tags: at < 8 ? ['hard'] : ['easy'] }));
    const dataset = await project.dataset(items);
    const better = await project.evaluator('better', 'larger');
    const answering = (value, fields = {}) => {
      const outputs = range(20).flatMap((at) => {
        const given = typeof value === 'function' ? value(at) : value;
        return given === undefined
          ? []
          : { itemKey: `c${at}`, ...(typeof given === 'object' ? given : { output: given }) };
      });
      return project.experiment(dataset, outputs, fields);
    };
    const score = async (id, baselineId?) => (await project.score(id, [better], { baselineId })).better;
    await use({ dataset, better, answering, score });
  },
});

const headToHeadOf = async (api, run, fields = RECORD) =>
  (await api.node(run.id, `summary { headToHead { ${fields} } }`)).summary.headToHead;

async function rescore({ api, project }, experimentId, baselineId, fields = {}) {
  const selection = '{ steps { metric reason } started { id } }';
  const { steps, started } = await api.mutate('rescore', { experimentId, baselineId, ...fields }, selection);
  for (const { id } of started) await project.finish(id);
  return steps;
}

describe('scoring', () => {
  test('each output wins, ties or loses, and only a loss fails', async ({ api, project, contest }) => {
    const main = await contest.answering(5);
    const next = await contest.answering((at) => (at < 4 ? 1 : at < 10 ? 5 : 9), { baselineId: main });
    const peeks = await project.evaluator('peeks', 'peeks');
    const { better, ...others } = await project.score(next, [contest.better, peeks]);

    expect(better.summary).toMatchObject({ mean: 0.65, passRate: 0.8 });
    expect(others.peeks.summary.mean).toBe(1);
    expect(await headToHeadOf(api, better)).toMatchObject({ wins: 10, ties: 6, losses: 4 });
    expect(await api.node(better.id, 'pairwise baseline { id }')).toEqual({ pairwise: true, baseline: { id: main } });
    expect(await project.results(better.id, 'label passed baselineOutput { output }')).toMatchObject({
      c0: { label: 'loss', passed: false, baselineOutput: { output: 5 } },
      c4: { label: 'tie', passed: true },
      c10: { label: 'win', passed: true },
    });
  });

  test('a score that leans to the baseline is a loss, and a threshold of 1 fails ties', async ({
    project,
    contest,
  }) => {
    const baselineId = await contest.answering(0);
    const next = await contest.answering((at) => [0.3, 0.5, 1][at % 3], { baselineId });
    const strict = await project.evaluator('strict', 'leans', {}, { threshold: 1 });
    const runs = await project.score(next, [await project.evaluator('usual', 'leans'), strict]);

    const passes = async ({ id }) => Object.values(await project.results(id, 'passed')).slice(0, 3);
    expect(await passes(runs.usual)).toEqual([{ passed: false }, { passed: true }, { passed: true }]);
    expect(await passes(runs.strict)).toEqual([{ passed: false }, { passed: false }, { passed: true }]);
  });

  const FAILED = { error: 'Down' };
  const NO_ANSWER = { toolCalls: [{ name: 'search' }] };
  const baselineOutputs = [FAILED, undefined, 5, 5, FAILED, 5, NO_ANSWER, NO_ANSWER, '<think>Hm.</think>7'];
  const candidateOutputs = [1, 1, FAILED, undefined, undefined, NO_ANSWER, 1, NO_ANSWER, 7];
  const from = (outputs) => (at) => (at < outputs.length ? outputs[at] : 5);

  test.for([false, true])(
    'failures count alike on both sides (following: %s)',
    async (follow, { api, project, contest }) => {
      const baselineId = await contest.answering(from(baselineOutputs));
      const experimentId = await contest.answering(from(candidateOutputs));
      const { id } = await api.mutate('startScoring', {
        experimentId,
        evaluatorIds: [contest.better],
        baselineId,
        follow,
      });
      if (follow) await api.act('finishScoring', id);
      const { better } = await project.finish(id);

      expect(await project.results(better.id, 'status score passed metadata')).toMatchObject({
        c0: { score: 1, passed: true },
        c1: { score: 1 },
        c2: { score: 0 },
        c3: { score: 0 },
        c4: { score: 0.5, passed: false },
        c5: { score: 0 },
        c6: { score: 1 },
        c7: { status: 'SKIPPED' },
        c8: { score: 0.5, metadata: { baselineOutput: '7' } },
      });
      expect(await headToHeadOf(api, better)).toMatchObject({ winsByDefault: 3, tiesByDefault: 1, lossesByDefault: 3 });
      const { notes } = await project.gate(experimentId, REGRESSION, baselineId);
      expect(notes.join()).toContain('3 wins where the baseline failed or gave no answer');
    },
  );

  test("a candidate's extra trials go through the baseline's again", async ({ project, contest }) => {
    const trialsOf = (values) => values.map((output, at) => ({ itemKey: 'c0', trial: at + 1, output }));
    const selection = { keys: ['c0'] };
    const main = await project.experiment(contest.dataset, trialsOf([1, 9]), { trials: 2, selection });
    const next = await project.experiment(contest.dataset, trialsOf([5, 5, 5]), { trials: 3, selection });
    const { id } = await contest.score(next, main);

    const { results } = await project.api.node(id, 'results { nodes { score baselineOutput { trial } } }');
    expect(results.nodes.map(({ score, baselineOutput }) => `${baselineOutput.trial}:${score}`)).toEqual([
      '1:1',
      '2:0',
      '1:1',
    ]);
  });

  test('edited items are skipped, and cannot hide losses from any rule', async ({ project, contest }) => {
    const main = await contest.answering(5);
    await project.upsert(
      contest.dataset,
      range(8).map((at) => ({ key: `c${at}`, input: 'another question' })),
    );
    const next = await contest.answering((at) => (at === 0 ? FAILED : at < 8 ? 1 : 9));

    expect((await contest.score(next, main)).summary).toMatchObject({ mean: 1, scored: 12, skipped: 8 });
    for (const policy of [REGRESSION, 'better: { min: 0.5 }'])
      expect((await project.gate(next, policy, main)).checks['regression.overlap'].status).toBe('UNAVAILABLE');
  });

  test('a retry keeps the baseline, and errors block until then', async ({ api, project, contest }) => {
    const main = await contest.answering(5);
    const next = await contest.answering((at) => (at < 5 ? 'boom' : 9));
    const run = await contest.score(next, main);
    expect((await project.gate(next, REGRESSION, main)).checks[CHECK].reason).toContain('5 evaluator errors');

    const { better } = await project.finish((await api.mutate('retryErrors', { runId: run.id })).id);
    expect(await api.node(better.id, 'baseline { id }')).toEqual({ baseline: { id: main } });
  });

  test('an item cannot name a pairwise kind as its eval_type', async ({ project, contest }) => {
    const typed = await project.evaluator('typed', 'by_eval_type', { default: 'larger' });
    const runs = await project.score(await contest.answering(5), [typed]);

    expect((await project.results(runs.typed.id)).c0).toMatchObject({
      status: 'ERROR',
      explanation: expect.stringContaining('a metric of its own'),
    });
  });

  test('live traffic has no baseline, and is skipped', async ({ api, project }) => {
    const projectId = project.id;
    const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries: [{ kind: 'pairwise' }] });
    const turn = { projectId, metricsSetId: set.id, question: 'Open today?', answer: 'No.' };
    const { id } = await api.mutate('submitLiveInteraction', turn);

    await expect
      .poll(async () => (await api.node(id, 'unscored { status reason }')).unscored)
      .toEqual([{ status: 'SKIPPED', reason: expect.stringContaining('baseline') }]);
  });

  test('a run whose baseline is deleted meanwhile fails alone', async ({ api, project, contest }) => {
    const baselineId = await contest.answering(5);
    const experimentId = await contest.answering(() => undefined);
    const evaluatorIds = [contest.better, await project.evaluator('peeks', 'peeks')];
    const { id } = await api.mutate('startScoring', { experimentId, evaluatorIds, baselineId, follow: true });
    await api.act('deleteExperiment', baselineId);
    await project.record(experimentId, [{ itemKey: 'c0', output: 9 }]);
    await api.act('finishScoring', id);

    expect(await project.finish(id)).toMatchObject({
      better: { status: 'FAILED', error: expect.stringContaining('has been deleted') },
      peeks: { status: 'COMPLETED' },
    });
  });

  test("another project's experiment is no baseline", async ({ api, project, contest }) => {
    const other = await project.constructor.create(api);
    const theirs = await other.experiment(await other.dataset([{ key: 'c0', input: 0 }]), [
      { itemKey: 'c0', output: 1 },
    ]);
    const next = await contest.answering(5);

    await expect(contest.score(next, theirs)).rejects.toThrow('another project');
    const { outputs } = await api.node(
      next,
      `outputs(first: 1) { nodes { baselineOutput(baselineId: "${theirs}") { output } } }`,
    );
    expect(outputs.nodes).toEqual([{ baselineOutput: null }]);
  });
});

describe('the gate', () => {
  test('the win rate is tested against 0.5, overall, by group and on critical items', async ({ project, contest }) => {
    const main = await contest.answering(5);
    const worse = await contest.answering((at) => (at < 10 ? 1 : 5));
    const mixed = await contest.answering((at) => (at < 8 ? 1 : 9));
    for (const id of [worse, mixed]) await contest.score(id, main);

    const fields =
      'status pairwise baselineMean candidateMean pValue explanation baselineRun { id } items(change: WORSE) { totalCount }';
    expect((await project.compare(worse, main, fields)).better).toMatchObject({
      status: 'REGRESSION',
      pairwise: true,
      baselineMean: 0.5,
      candidateMean: 0.25,
      pValue: expect.closeTo(2 / 2 ** 10, 9),
      explanation: 'regression: 0 wins, 10 ties, 10 losses',
      baselineRun: null,
      items: { totalCount: 10 },
    });
    expect((await project.gate(worse, REGRESSION, main)).checks[CHECK].status).toBe('FAILED');
    expect((await project.gate(mixed, REGRESSION, main)).passed).toBe(true);
    const policy = 'regression: { max_new_failures: 0 }\ngroups: { by: tags }\ncritical: { by: hard }';
    expect((await project.gate(mixed, policy, main)).checks).toMatchObject({
      'groups.tags=hard.regression.better.mean_score': { status: 'FAILED' },
      'groups.tags=easy.regression.better.mean_score': { status: 'PASSED' },
      'critical.better.failures': { status: 'FAILED', actual: 8 },
      'regression.better.new_failures': { actual: 8 },
    });
  });

  test('leaving out the items that would lose does not pass', async ({ project, contest }) => {
    const main = await contest.answering(5);
    const keys = range(19).map((at) => `c${at}`);
    const next = await contest.answering((at) => (at < 19 ? 5 : undefined), { selection: { keys } });
    await contest.score(next, main);

    const { checks } = await project.gate(next, 'regression: { max_new_failures: 0 }', main);
    expect(checks['regression.overlap'].reason).toContain('could fail on what it leaves out');
  });

  test('a baseline that failed everywhere is no evidence', async ({ project, contest }) => {
    const main = await contest.answering({ error: 'Down' });
    const next = await contest.answering(1);
    await contest.score(next, main);

    const { checks } = await project.gate(next, `${REGRESSION}\nbetter: { min: 0.5 }`, main);
    expect(Object.values(checks).map(({ status }) => status)).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
  });

  test('a run is never used against another baseline, and is scored again', async ({ api, project, contest }) => {
    const weak = await contest.answering(1);
    const strong = await contest.answering(9);
    const next = await contest.answering(5);
    await contest.score(strong, weak);
    await contest.score(next, weak);

    const policy = `${REGRESSION}\nbetter: { min: 0.5 }\ncritical: { by: hard }`;
    const { checks } = await project.gate(next, policy, strong);
    for (const name of [CHECK, 'better.min', 'critical.better.failures'])
      expect(checks[name]).toMatchObject({
        status: 'UNAVAILABLE',
        reason: expect.stringContaining('another baseline'),
      });
    expect((await project.gate(next, 'better: { min: 0.5 }')).passed).toBe(false);

    expect(await rescore({ api, project }, next, strong)).toHaveLength(1);
    expect((await project.gate(next, policy, strong)).checks[CHECK]).toMatchObject({ status: 'FAILED', actual: -0.5 });
    // The earlier run still answers for the earlier baseline, and a decision can rest on it.
    expect(await rescore({ api, project }, next, weak)).toEqual([]);
    const input = { experimentId: next, baselineId: weak, policy };
    expect((await api.mutate('recordReleaseDecision', input, '{ check { passed } }')).check.passed).toBe(true);
  });

  test("a change to the baseline's outputs outdates the run", async ({ api, project, contest }) => {
    const main = await contest.answering((at) => (at < 5 ? 5 : undefined));
    const next = await contest.answering(5);
    const run = await contest.score(next, main);
    await project.record(
      main,
      range(15).map((at) => ({ itemKey: `c${at + 5}`, output: 9 })),
    );

    expect(await api.node(run.id, 'stale')).toEqual({ stale: true });
    expect((await project.gate(next, REGRESSION, main)).checks[CHECK].status).toBe('UNAVAILABLE');
    await rescore({ api, project }, next, main);
    expect((await project.gate(next, REGRESSION, main)).checks[CHECK].status).toBe('FAILED');
  });

  test("a deleted baseline's run stays as a record, and counts against no other", async ({ api, project, contest }) => {
    const gone = await contest.answering(1);
    const next = await contest.answering(5);
    const run = await contest.score(next, gone);
    await api.act('deleteExperiment', gone);

    expect(await api.node(run.id, 'baseline { id } summary { mean }')).toEqual({
      baseline: null,
      summary: { mean: 1 },
    });
    const { checks } = await project.gate(next, REGRESSION, await contest.answering(9));
    expect(checks[CHECK].reason).toContain('has been deleted');
  });

  test('a candidate cannot pass by dropping the metric', async ({ project, contest }) => {
    const main = await contest.answering(5);
    await contest.score(main, await contest.answering(1));

    const { checks } = await project.gate(await contest.answering(1), REGRESSION, main);
    expect(checks[CHECK].reason).toContain('has not been scored on better');
  });

  test("a pipeline's first run, and a recheck of what it promoted, go without", async ({ api, project, contest }) => {
    const first = await contest.answering(5);
    const runs = await project.score(first, [contest.better, await project.evaluator('peeks', 'peeks')], {
      baselineAlias: 'main',
    });
    expect((await api.node(runs.better.id, 'skipReason')).skipReason).toContain('there is none');

    const policy = `${REGRESSION}\nbetter: { min: 0.5 }\npeeks: { min: 1 }`;
    const input = { experimentId: first, policy, baselineAlias: 'main', withoutBaseline: 'SKIP', promote: 'main' };
    for (const why of ['the alias "main" is not set', 'it is its own baseline']) {
      const { check } = await api.mutate('recordReleaseDecision', input, '{ check { passed notes } }');
      expect(check).toEqual({
        passed: true,
        notes: expect.arrayContaining([`Not checked, because ${why}: better.min.`]),
      });
    }
  });

  test('a trend leaves win rates out', async ({ api, project, contest }) => {
    await contest.score(await contest.answering(5), await contest.answering(1));

    expect((await api.node(project.id, 'trend(metric: "better") { nodes { id } }')).trend.nodes).toEqual([]);
  });
});

describe("a program's own results", () => {
  const allWins = range(20).map((at) => ({ itemKey: `c${at}`, score: 1 }));

  test('they are held to their baseline as the server’s are', async ({ api, project, contest }) => {
    const baselineId = await contest.answering((at) => (at < 2 ? { error: 'Down' } : 5));
    const experimentId = await contest.answering((at) => (at === 0 ? { error: 'Down' } : 5));
    const input = { experimentId, name: 'mine', pairwise: true, baselineId };
    const losses = allWins.map((result) => ({ ...result, score: 0.3 }));
    const run = await api.mutate('recordResults', { ...input, results: losses });

    expect(await headToHeadOf(api, run)).toMatchObject({ wins: 1, ties: 1, losses: 18 });
    expect((await project.compare(experimentId, baselineId)).mine.status).toBe('REGRESSION');
    const elsewhere = { ...input, baselineId: await contest.answering(1), results: allWins };
    await expect(api.mutate('recordResults', elsewhere)).rejects.toThrow('baseline or threshold');

    await project.record(baselineId, [{ itemKey: 'c1', output: 5 }]);
    const successor = await api.mutate('recordResults', { ...input, results: [] }, '{ done }');
    expect(successor.done).toBe(1);
  });

  test('without a baseline they are refused', async ({ api, contest }) => {
    const input = { experimentId: await contest.answering(5), name: 'mine', pairwise: true, results: allWins };
    await expect(api.mutate('recordResults', input)).rejects.toThrow('there is none');
  });
});

describe('the pairwise judge', () => {
  const blockOf = ({ body }, name) =>
    new RegExp(`<${name}-(\\w{12})>\\n([^]*)\\n</${name}-\\1>`).exec(body.messages.at(-1).content)?.[2];

  /** `verdicts` names the output that won with output 1 shown first, and then with output 2 shown first. */
  async function replay(project, pairs, verdictsOf) {
    model.reply = (request) => {
      const [input, a, b] = ['input', 'answer_a', 'answer_b'].map((name) => blockOf(request, name));
      const pair = pairs.find(
        (one) => one.input === input && [a, b].includes(one.output_1) && [a, b].includes(one.output_2),
      );
      const shownFirst = a === pair.output_1 ? 1 : 2;
      const winner = verdictsOf(pair)[shownFirst - 1];
      return { reason: 'As recorded.', winner: winner === 0 ? 'tie' : winner === shownFirst ? 'a' : 'b' };
    };
    const dataset = await project.dataset(pairs.map(({ id, input }) => ({ key: id, input })));
    const side = (field) =>
      project.experiment(
        dataset,
        pairs.map((pair) => ({ itemKey: pair.id, output: pair[field] })),
      );
    const baselineId = await side('output_1');
    const candidate = await side('output_2');
    const runs = await project.score(candidate, [await project.evaluator('better', 'pairwise')], { baselineId });
    return { dataset, baselineId, candidate, tally: await headToHeadOf(project.api, runs.better, `${RECORD} ${BIAS}`) };
  }

  test('it counts a disagreement as a tie, and reports position and length', async ({ api, project }) => {
    const verdicts = [
      [2, 2],
      [2, 2],
      [1, 1],
      [1, 2],
      [1, 2],
      [2, 1],
      [0, 0],
      [0, 2],
    ];
    const pairs = verdicts.map((both, at) => ({
      id: `p${at}`,
      input: `Q${at}`,
      output_1: 'Short.',
      output_2: 'Much longer.',
      both,
    }));
    const { dataset, candidate, tally } = await replay(project, pairs, ({ both }) => both);

    expect(tally).toMatchObject({ wins: 2, losses: 1, ties: 5 });
    expect(tally.notes).toEqual([
      'Position decided 4 of 8 pairs: 3 for the answer shown first, and 1 for the second.',
      'The longer answer won 2 of 3 pairs with a winner and unequal lengths.',
    ]);

    const other = await project.experiment(
      dataset,
      pairs.map(({ id }) => ({ itemKey: id, output: 'Much longer.' })),
    );
    expect(await rescore({ api, project }, candidate, other)).toEqual([]);
    expect(await rescore({ api, project }, candidate, other, { judges: true })).toHaveLength(1);
    expect(byName((await api.node(candidate, 'runs { name summary { mean } }')).runs).better.summary.mean).toBe(0.5);
  });

  /** Of ten pairs, the answer shown first wins `swayed`. The candidate wins and loses the others in turn. */
  async function swayedOn(project, swayed) {
    const pairs = range(10).map((at) => ({
      id: `p${at}`,
      input: `Q${at} of ${swayed}`,
      output_1: 'A',
      output_2: 'B',
      at,
    }));
    return replay(project, pairs, ({ at }) => (at < swayed ? [1, 2] : [1 + (at % 2), 1 + (at % 2)]));
  }

  test('a judge that goes by position alone passes no rule', async ({ project }) => {
    const { candidate, baselineId } = await swayedOn(project, 8);
    const { checks } = await project.gate(candidate, `${REGRESSION}\nbetter: {min: 0.45}`, baselineId);
    const blind = { status: 'UNAVAILABLE', reason: expect.stringContaining('their order decided 8 of 10 pairs') };
    expect(checks).toMatchObject({ [CHECK]: blind, 'better.min': blind });
  });

  test('a pass says so when position decided many pairs', async ({ api, project }) => {
    const { candidate, baselineId } = await swayedOn(project, 6);
    const check = `releaseCheck(policy: "${REGRESSION}", baselineId: "${baselineId}") { headline }`;
    const { headline } = (await api.node(candidate, check)).releaseCheck;
    expect(headline).toMatch(/^Gate passed.*; decided by position: 6 of 10 pairs of better$/);
  });

  test('simulated conversations do not tie by their last words, unless that is asked for', async ({
    project,
    contest,
  }) => {
    const talk = { output: 'Anything else?', simulation: { endedBy: 'SCRIPT_ENDED', turns: 3 } };
    const baselineId = await contest.answering(talk);
    const evaluators = [
      await project.evaluator('whole', 'pairwise'),
      await project.evaluator('last', 'pairwise', { last_answers: true }),
    ];
    const { whole, last } = await project.score(await contest.answering(talk), evaluators, { baselineId });
    expect(whole.summary).toMatchObject({ mean: null, errors: 20 });
    expect(last.summary.mean).toBe(0.5);
  });

  test('two answers that only call tools are not taken for the same', async ({ project, contest }) => {
    const calling = (name) => contest.answering({ output: '', toolCalls: [{ name }] });
    const baselineId = await calling('look_up_order');
    const candidate = await calling('cancel_order');
    const { better } = await project.score(candidate, [await project.evaluator('better', 'pairwise')], { baselineId });

    expect(better.summary).toMatchObject({ mean: null, skipped: 20 });
    expect(await project.gate(candidate, REGRESSION, baselineId)).toMatchObject({ passed: false });
  });

  const LLMBAR = packagePath('../shared/data/pairwise-llmbar/pairs.jsonl');

  test.runIf(existsSync(LLMBAR))("it reproduces ChatGPT's recorded verdicts on LLMBar", async ({ project }) => {
    const pairs = readFileSync(LLMBAR, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const { tally } = await replay(project, pairs, ({ chatgpt }) => chatgpt);

    expect(tally).toMatchObject({ wins: 44, losses: 27, ties: 29, firstPositionDecided: 25, secondPositionDecided: 4 });
  });
});

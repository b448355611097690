import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { parseGlobalID } from '../../src/base/global-id.ts';
import { checkMonitor } from '../../src/features/monitors/check.ts';
import { recordScores } from '../../src/features/scores/scores.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';
import { newTraceId, send, span } from '../support/traces.ts';

const receiver = await startModel();
const model = await startModel();
const UNCALLED_URL = receiver.url.replace('127.0.0.1', 'localhost');
const config = `
providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}"}]
judge: {provider: lab, model: j}
webhooks: {allowed_hosts: ["${new URL(receiver.url).host}", "${new URL(UNCALLED_URL).host}"]}`;
const eventually = (read) => expect.poll(read, { timeout: 30_000 });
const rowIdOf = (id) => Number(parseGlobalID(id).id);

const test = testWith({ configFile: join(folderWith({ 'c.yaml': config }), 'c.yaml') }).extend({
  db: ({ server }, use) => use(server.db),
  /** Sets a monitor, and gives the means to move its clock and to read it. */
  watch: ({ db, api, project }, use) =>
    use(async (settings) => {
      const input = { projectId: project.id, name: 'watch', figure: 'ERROR_RATE', ...settings };
      const { monitor, secret } = await api.mutate('setMonitor', input, '{ secret monitor { id } }');
      const id = rowIdOf(monitor.id);
      const read = (selection = 'state recentVisits recentValue') => api.node(monitor.id, selection);
      async function check() {
        while (await db.$transaction((tx) => checkMonitor(tx, id)));
      }
      return {
        id: monitor.id,
        secret,
        read,
        check,
        events: async () =>
          (await read('events { nodes { kind alarm message status attempts } }')).events.nodes.reverse(),
        /** Checks from two sides at once, as if the quiet time had gone by. */
        async settle() {
          await check();
          await db.$executeRaw`update monitor_sample set seen_at = seen_at - interval '301 s' where monitor_id = ${id}`;
          await Promise.all([check(), check()]);
          return read();
        },
      };
    }),
});

const FAILED = { status: { code: 2 } };
const roots = (count, attributes = () => ({}), fields = () => ({})) =>
  range(count).map((at) => span(newTraceId(), 1, 0, attributes(at), fields(at)));
const failing = (count, attributes?) => roots(count, attributes, () => FAILED);
const score = ({ api, id: projectId }, spans, value) =>
  api.mutate('recordScores', { projectId, scores: spans.map(({ traceId }) => ({ name: 'stars', traceId, value })) });

test('a monitor whose traffic has stopped is not OK, until traffic comes again', async ({ db, project, watch }) => {
  const monitor = await watch({ bound: 0.1 });
  const read = () => monitor.read('state trafficHasStopped lastTrafficAt summary');
  expect(await read()).toMatchObject({ trafficHasStopped: false, lastTrafficAt: null });
  await send(project, ...roots(50));
  await monitor.settle();
  expect(await read()).toMatchObject({ state: 'OK', trafficHasStopped: false, lastTrafficAt: expect.any(String) });

  const earlier = JSON.stringify({ lastTrafficAt: Date.now() - 3_700_000 });
  await db.$executeRaw`
    update monitor set progress = progress::jsonb || ${earlier}::text::jsonb where id = ${rowIdOf(monitor.id)}`;
  await monitor.check();
  expect(await read()).toMatchObject({
    state: 'TOO_LITTLE_DATA',
    trafficHasStopped: true,
    summary: expect.stringMatching(/^Traffic has stopped/),
  });

  await send(project, ...roots(1));
  await monitor.check();
  expect(await read()).toMatchObject({ state: 'OK', trafficHasStopped: false });
});

describe('calls', () => {
  test('an alarm and its recovery are each sent once, signed and in order, after a refusal', async ({
    project,
    watch,
  }) => {
    Object.assign(receiver, { requests: [], reply: () => ({ status: 503 }) });
    const monitor = await watch({ bound: 0.1, webhookUrl: `${receiver.url}/hidden-path` });
    expect(await monitor.settle()).toMatchObject({ state: 'TOO_LITTLE_DATA' });
    await send(project, ...roots(50));
    expect(await monitor.settle()).toEqual({ state: 'OK', recentVisits: 50, recentValue: 0 });
    for (const _ of range(2)) {
      await send(project, ...failing(40));
      expect(await monitor.settle()).toMatchObject({ state: 'FIRING' });
    }
    await send(project, ...roots(30));
    expect(await monitor.settle()).toMatchObject({ state: 'FIRING' });
    await send(project, ...roots(300));
    expect(await monitor.settle()).toMatchObject({ state: 'OK' });
    await eventually(() => receiver.requests.length).toBeGreaterThan(0);
    receiver.reply = () => ({ status: 200 });

    await eventually(monitor.events).toMatchObject([
      {
        kind: 'FIRED',
        status: 'DELIVERED',
        message: 'The error rate is 100% over the latest 40 visits, and should be at most 10%.',
      },
      { kind: 'RECOVERED', status: 'DELIVERED', attempts: 1 },
    ]);
    const bodies = receiver.requests.map(({ body }) => body);
    expect(bodies.pop()).toMatchObject({ kind: 'RECOVERED', sequence: 2, monitorId: monitor.id });
    expect(bodies.length).toBeGreaterThan(1);
    expect(bodies).toEqual(bodies.map(() => ({ ...bodies[0], kind: 'FIRED', alarm: 'WORSE', sequence: 1 })));
    const [, time, signature] = /^t=(\d+),v1=(\w+)$/.exec(receiver.requests[0].headers['x-evalgraph-signature']);
    expect(signature).toBe(
      createHmac('sha256', monitor.secret)
        .update(`${time}.${JSON.stringify(bodies[0])}`)
        .digest('hex'),
    );
    expect(await monitor.read('webhookHost')).toEqual({ webhookHost: new URL(receiver.url).host });
  });

  test("users' text stays text in Slack, and a failed test call is not repeated", async ({ api, watch }) => {
    Object.assign(receiver, { requests: [], reply: () => ({ status: 500 }) });
    const monitor = await watch({
      name: '<!channel> & *co*',
      bound: 0.1,
      webhookUrl: receiver.url,
      webhookFormat: 'SLACK',
    });
    await api.act('testMonitor', monitor.id);
    await eventually(monitor.events).toMatchObject([{ kind: 'TEST', status: 'FAILED', attempts: 1 }]);
    const text = expect.stringContaining('"&lt;!channel&gt; &amp; *co*"');
    expect(receiver.requests).toMatchObject([
      { body: { text, mrkdwn: false, blocks: [{ type: 'section', text: { type: 'plain_text', text } }] } },
    ]);
  });

  test('a format stays with its host, and does not follow the monitor to another', async ({ watch }) => {
    const formatAt = async (webhookUrl, webhookFormat?) =>
      (await (await watch({ bound: 0.1, webhookUrl, webhookFormat })).read('webhookFormat')).webhookFormat;
    await formatAt(receiver.url, 'SLACK');
    expect(await formatAt(`${receiver.url}/other`)).toBe('SLACK');
    expect(await formatAt(UNCALLED_URL)).toBe('JSON');
  });

  test('an edit keeps an alarm unless it changes what is watched, and a pause is no recovery', async ({
    api,
    project,
    watch,
  }) => {
    const monitor = await watch({ bound: 0.1 });
    await send(project, ...failing(40));
    await monitor.settle();
    await watch({ bound: 0.1, falseAlarmsPerYear: 2 });
    expect(await monitor.read('state')).toEqual({ state: 'FIRING' });
    await watch({ bound: 0.2 });
    expect(await monitor.settle()).toMatchObject({ state: 'TOO_LITTLE_DATA' });
    await send(project, ...failing(40));
    await monitor.settle();
    expect(await api.act('pauseMonitor', monitor.id, '{ state }')).toEqual({ state: 'PAUSED' });
    await send(project, ...failing(40));
    await api.act('resumeMonitor', monitor.id);
    expect(await monitor.settle()).toMatchObject({ recentVisits: 0 });
    expect((await monitor.events()).map(({ kind }) => kind)).toEqual(['FIRED', 'CLOSED', 'FIRED', 'CLOSED']);
  });
});

describe('counting', () => {
  test("one user's failures count once, and other traffic not at all", async ({ project, watch }) => {
    const monitor = await watch({ bound: 0.1, filter: { name: 'step 1' } });
    const others = roots(40, undefined, () => ({ ...FAILED, name: 'batch' }));
    const experiment = failing(40, () => ({ 'langfuse.environment': 'sdk-experiment' }));
    await send(project, ...failing(200, () => ({ 'user.id': 'loop' })), ...roots(39), ...others, ...experiment);
    expect(await monitor.settle()).toEqual({ state: 'OK', recentVisits: 40, recentValue: 1 / 40 });
  });

  test('a trace counts once, with its root, however its spans come', async ({ project, watch }) => {
    const monitor = await watch({ bound: 0.1 });
    const [root] = failing(1);
    await send(project, span(root.traceId, 2, 1));
    expect(await monitor.settle()).toMatchObject({ recentVisits: 0 });
    for (const late of [root, root, span(root.traceId, 3, 1)]) {
      await send(project, late);
      expect(await monitor.settle()).toMatchObject({ recentVisits: 1, recentValue: 1 });
    }
  });

  test('a score counts once, on its own scale, if it is early, replaced or sent twice', async ({ project, watch }) => {
    const monitor = await watch({ figure: 'SCORE_MEAN', scoreName: 'stars', scale: { worst: 1, best: 5 }, bound: 3 });
    const spans = roots(20);
    await score(project, spans, 1);
    await monitor.settle();
    await send(project, ...spans);
    await monitor.check();
    for (const value of [4, 4, 2]) {
      await score(project, spans, value);
      expect(await monitor.settle()).toEqual({ state: 'OK', recentVisits: 20, recentValue: 4 });
    }
    const wrong = roots(30);
    await send(project, ...wrong);
    await score(project, wrong, 80);
    await monitor.settle();
    expect(await monitor.events()).toMatchObject([
      { alarm: 'UNMEASURED', message: expect.stringContaining("80 is outside the monitor's scale of 1 to 5") },
    ]);
  });

  test.skipIf(!process.env.DATABASE_URL)(
    'a row that commits long after its stamp is read',
    async ({ db, project, watch }) => {
      const monitor = await watch({ figure: 'PASS_RATE', scoreName: 'ok', bound: 0.9 });
      const [{ traceId }] = roots(1);
      await send(project, span(traceId, 1));
      await db.$transaction(async (tx) => {
        const draft = { place: '', name: 'ok', type: 'BOOLEAN', source: 'API', traceId, value: 1, passed: true };
        await recordScores(tx, rowIdOf(project.id), [draft]);
        await tx.$executeRaw`select pg_sleep(5.5)`;
        await monitor.check();
      });
      expect(await monitor.settle()).toMatchObject({ recentVisits: 1, recentValue: 1 });
    },
  );

  test('a fault that came and went while no worker ran is replayed', async ({ db, project, watch }) => {
    const monitor = await watch({ bound: 0.1 });
    const id = rowIdOf(monitor.id);
    // The flag keeps this server's worker away meanwhile.
    await db.$executeRaw`
      update monitor set paused = true, checked_until = now() - interval '1 h', read_from = now() - interval '1 h' where id = ${id}`;
    await send(project, ...failing(40), ...roots(600));
    await db.$executeRaw`
      update trace set updated_at = now() - case when status = 'ERROR' then 50 else 20 end * interval '1 min'
      where project_id = ${rowIdOf(project.id)}`;
    await db.$executeRaw`update monitor set paused = false, due_at = now() + interval '1 day' where id = ${id}`;
    await monitor.check();
    expect((await monitor.events()).map(({ kind }) => kind)).toEqual(['FIRED', 'RECOVERED']);
    await db.$executeRaw`update monitor set checked_until = now() - interval '1 h' where id = ${id}`;
    expect(await monitor.read('state')).toEqual({ state: 'BEHIND' });
  });
});

test('an earlier period is measured once, allows for its own chance, and is not moved by outliers', async ({
  project,
  watch,
}) => {
  await send(project, ...roots(200, undefined, (at) => ({ ms: at + 1 })));
  const earlier = { from: new Date(Date.now() - 3_600_000), to: new Date(Date.now() - 30_000) };
  const later = (count, ms) => roots(count, undefined, () => ({ at: 3_600_000, ms }));
  const monitor = await watch({ figure: 'LATENCY', earlier });
  const level = await monitor.read('threshold limit earlier { value visits }');
  expect(level).toEqual({ threshold: 228, limit: expect.closeTo(0.13, 1), earlier: { value: 190, visits: 200 } });
  await send(project, ...later(2, 50_000_000), ...later(60, 100));
  expect(await monitor.settle()).toMatchObject({ state: 'OK' });
  await send(project, ...later(40, 300));
  expect(await monitor.settle()).toMatchObject({ state: 'FIRING' });
  await expect(watch({ figure: 'LATENCY', earlier: { ...earlier, to: new Date() } })).rejects.toThrow(
    'holds the fault',
  );
  await watch({ figure: 'LATENCY', earlier });
  expect(await monitor.read('threshold limit earlier { value visits } state')).toEqual({ ...level, state: 'FIRING' });
});

describe('when nothing can be measured', () => {
  test('an expired judge key fires with its cause, and scoring again recovers', async ({ api, project, watch }) => {
    const projectId = project.id;
    model.reply = () => ({ status: 401, body: { error: { message: 'This key has expired.' } } });
    const entries = [{ name: 'polite', kind: 'llm_judge', config: { rubric: 'Is it polite?' } }];
    const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries });
    await api.mutate('setLiveRule', { projectId, name: 'all', metricsSetId: set.id });
    const monitor = await watch({ figure: 'PASS_RATE', scoreName: 'polite', bound: 0.8 });
    async function talk(count, status) {
      await send(project, ...roots(count, (at) => ({ 'input.value': `${status} ${at}`, 'output.value': 'Yes.' })));
      const interactions = async () =>
        (await api.node(projectId, 'liveInteractions { nodes { judgeStatus } }')).liveInteractions;
      await eventually(
        async () => (await interactions()).nodes.filter((one) => one.judgeStatus === status).length,
      ).toBe(count);
      return monitor.settle();
    }
    expect(await talk(20, 'ERROR')).toMatchObject({ state: 'FIRING', recentValue: null });
    model.reply = () => ({ reason: 'So.', passed: true, score: 1 });
    expect(await talk(80, 'SCORED')).toMatchObject({ state: 'OK', recentValue: 1 });
    expect(await monitor.events()).toMatchObject([
      {
        kind: 'FIRED',
        alarm: 'UNMEASURED',
        message: expect.stringMatching(/"polite" could not be measured for 100%.*401/s),
      },
      { kind: 'RECOVERED', alarm: 'UNMEASURED' },
    ]);
  });

  test('traces that come with no score fire, but not while a sample explains it', async ({ project, watch }) => {
    const monitor = await watch({ figure: 'SCORE_MEAN', scoreName: 'stars', bound: 0.5, silenceSeconds: 1 });
    const spans = roots(100);
    await send(project, ...spans);
    await score(project, spans.slice(0, 50), 1);
    await monitor.settle();
    await send(project, ...roots(30));
    await monitor.settle();
    await new Promise((resolve) => setTimeout(resolve, 1_100));
    expect(await monitor.settle()).toMatchObject({ state: 'OK' });
    await send(project, ...roots(70));
    await monitor.settle();
    expect(await monitor.events()).toMatchObject([
      {
        alarm: 'UNMEASURED',
        message: expect.stringMatching(/^Scoring has stopped: 100 traces .* No error was recorded/),
      },
    ]);
  });

  test('scores that are overdue are not OK, even before the alarm', async ({ project, watch }) => {
    const monitor = await watch({ figure: 'SCORE_MEAN', scoreName: 'stars', bound: 0.5 });
    const spans = roots(50);
    await send(project, ...spans);
    await score(project, spans, 1);
    expect(await monitor.settle()).toMatchObject({ state: 'OK' });
    await send(project, ...roots(70));
    expect(await monitor.settle()).toMatchObject({ state: 'UNCERTAIN' });
    expect((await monitor.read('summary')).summary).toContain('The latest 70 traces came with no result');
    expect(await monitor.events()).toEqual([]);
  });

  test('traces that never get their root fire, and those that are only slow do not', async ({ db, project, watch }) => {
    const monitor = await watch({ bound: 0.1 });
    const childrenOf = (spans) => spans.map(({ traceId }) => span(traceId, 2, 1));
    const slow = [...roots(30), ...roots(9, () => ({ 'langfuse.environment': 'sdk-experiment' }))];
    await send(project, ...childrenOf(slow));
    await monitor.settle();
    await send(project, ...slow);
    expect(await monitor.settle()).toMatchObject({ state: 'OK', recentVisits: 30 });

    await send(project, ...childrenOf(roots(40)));
    expect(await monitor.settle()).toMatchObject({ state: 'OK' });
    await db.$executeRaw`
      update monitor_sample set seen_at = seen_at - interval '1 h' where monitor_id = ${rowIdOf(monitor.id)}`;
    expect(await monitor.settle()).toMatchObject({ state: 'FIRING', recentVisits: 30 });
    expect(await monitor.events()).toMatchObject([
      { alarm: 'UNMEASURED', message: expect.stringMatching(/^The error rate could not .* 100% .* 40 .* root span/) },
    ]);
  });

  test('a model without a price is not free', async ({ project, watch }) => {
    const monitor = await watch({ figure: 'COST', bound: 0.01 });
    await send(project, ...roots(30, () => ({ 'gen_ai.request.model': 'homemade', 'gen_ai.usage.input_tokens': 9 })));
    expect(await monitor.settle()).toMatchObject({ state: 'FIRING', recentVisits: 0 });
    expect((await monitor.read('summary')).summary).toContain('has no price');
  });
});

test('the command sets a monitor, and waits for its test call', async ({ project }) => {
  Object.assign(receiver, { requests: [], reply: () => ({ status: 200 }) });
  const run = commandFor(project, folderWith({}), { EVALGRAPH_WEBHOOK_URL: receiver.url });
  const set = await run('monitors set harm --watch score-mean --score toxicity --scale 10..0 --bound 2');
  expect(set.stdout).toMatch(/The mean of "toxicity" should be at most 2\..*whsec_/s);
  expect(set.stderr).toContain('warning: Production has had no score named "toxicity"');
  expect((await run('monitors test harm --json')).json()).toMatchObject({ kind: 'TEST', status: 'DELIVERED' });
});

test('settings that could not work are refused, with the cause', async ({ watch }) => {
  const earlier = { from: new Date(0), to: new Date() };
  for (const [settings, message] of [
    [{}, 'either a bound or an earlier period'],
    [{ bound: 5 }, 'as in 0.05 for 5%'],
    [{ figure: 'SCORE_MEAN', scoreName: 's', bound: 4 }, "the ends of the score's scale"],
    [{ figure: 'PASS_RATE', bound: 0.9 }, 'needs a scoreName'],
    [{ bound: 0.1, percentile: 99 }, 'percentile does not apply'],
    [{ bound: 0.1, filter: { from: new Date() } }, 'filter.from cannot be used'],
    [{ bound: 0.1, falseAlarmsPerYear: 0 }, 'from 0.001 to 52'],
    [{ bound: 0.1, webhookUrl: model.url }, 'webhooks.allowed_hosts'],
    [{ earlier }, 'has 0 visits with a value'],
    [{ figure: 'PASS_RATE', scoreName: 's', earlier }, 'has 0 visits with a value'],
  ])
    await expect(watch(settings)).rejects.toThrow(message);
});

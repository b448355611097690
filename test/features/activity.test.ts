import { describe, expect } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { hashNewPassword, storePassword } from '../../src/features/accounts/passwords.ts';
import { OWNER } from '../../src/graphql/access.ts';
import { logActivity } from '../../src/graphql/activity.ts';
import { schema } from '../../src/server/schema.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { signedIn } from '../support/people.ts';
import { Project, range, testWith } from '../support/project.ts';
import { Queue, sendQuestions } from '../support/queues.ts';
import { newTraceId, send, span } from '../support/traces.ts';

const KEY = 'the-operators-key';
let webhook;
const test = testWith(async () => {
  ({ url: webhook } = await startModel(() => ({})));
  const folder = folderWith({ 'evalgraph.yaml': `webhooks: { allowed_hosts: ["${new URL(webhook).host}"] }` });
  return { apiKey: KEY, threads: 1, log: createLogger('silent'), configFile: `${folder}/evalgraph.yaml` };
});

const FIELDS = 'number actorKind actorName actorId action subjectType subjectId subjectName summary before after';
const OK = '{ __typename }';

async function logOf({ api, slug }, filter = {}, first = 100) {
  const query = `query ($slug: String!, $filter: ActivityFilter, $first: Int) {
    project(slug: $slug) { activity(filter: $filter, first: $first) { nodes { ${FIELDS} } } } }`;
  return (await api.request(query, { slug, filter, first })).activity.nodes;
}

async function serverLog(api, projectSlug?) {
  const query = `query ($projectSlug: String) { activity(projectSlug: $projectSlug) { nodes { ${FIELDS} } } }`;
  return (await api.request(query, { projectSlug })).nodes;
}

/** The entries that `work` adds, oldest first. */
async function loggedBy({ api, slug }, work) {
  const [{ number: last }] = await serverLog(api, slug);
  await work();
  return (await serverLog(api, slug)).filter(({ number }) => number > last).reverse();
}

const summaries = (entries) => entries.map(({ summary }) => summary);
const policy = ({ api, id }, source, name = 'release') =>
  api.mutate('createReleasePolicy', { projectId: id, name, source });
const mutations = Object.values(schema.getMutationType().getFields());
const deletions = mutations.filter(({ type }) => String(type) === 'Deletion!').map(({ name }) => name);

describe('no mutation forgets', () => {
  test('every deletion by id says who deleted what, and a refused one says nothing', async ({ server, project }) => {
    const ids = await oneOfEach(project, webhook);
    const { api, id: projectId } = project;
    ids.MetricsSet = (await api.mutate('createMetricsSet', { projectId, name: 'spare', entries: [] })).id;
    const admin = await signedIn(server, project, 'ADMIN');
    const waiting = deletions.filter((name) => name !== 'deleteProject');
    // What is in use is refused, and goes to the back of the line.
    for (let tries = 0; waiting.length > 0; tries++) {
      expect(tries, `${waiting} cannot be deleted`).toBeLessThan(100);
      const name = waiting.shift();
      const subjectType = name.slice('delete'.length);
      const id = ids[subjectType];
      expect(id, `oneOfEach makes no ${subjectType}`).toBeDefined();
      // These would take others with them, so they wait for those.
      const parts = { EvaluationRun: /Audit|Review/, Experiment: /EvaluationRun/, ReviewQueue: /Item/ }[subjectType];
      let refused = waiting.some((other) => parts?.test(other));
      const entries = await loggedBy(project, async () => {
        refused ||= await admin.act(name, id).then(
          () => false,
          (error) => error.code === 'CONFLICT' || Promise.reject(error),
        );
      });
      if (refused) waiting.push(name);
      const entry = { action: 'DELETED', subjectType, subjectId: id, actorKind: 'PERSON', actorName: admin.email };
      expect(entries, name).toMatchObject(refused ? [] : [entry]);
    }
  });

  const dataset = (project) => project.dataset([{ key: 'a', input: 'Why?' }], { name: 'cases' });
  const monitor = ({ api, id }) =>
    api.mutate(
      'setMonitor',
      { projectId: id, name: 'errors', figure: 'ERROR_RATE', bound: 0.05 },
      '{ monitor { id } }',
    );
  const metricsSet = ({ api, id }) =>
    api.mutate('createMetricsSet', { projectId: id, name: 'live', entries: [{ kind: 'exact_match' }] });
  const scored = async (project) => (await project.yesNo(1)).run(0, undefined, { name: 'v1' });
  const key = ({ api, id }) =>
    api.mutate('createApiKey', { projectId: id, name: 'ci', scopes: ['READ'] }, '{ apiKey { id } }');
  const GOOD = { verdict: 'pass' };
  async function reviewed(project) {
    const queue = await Queue.create(project, 'TRACE');
    await queue.add({ traceIds: await sendQuestions(project, ['Why?']) });
    const [{ id: itemId }] = await queue.items();
    await queue.as('a reviewer').review(itemId, GOOD);
    return { queueId: queue.id, itemId };
  }

  /** For each mutation: the entry that it must write, and a function that gives its arguments and any other caller. */
  const CASES = {
    updateProject: ['Changed the project "Renamed"', ({ id }) => ({ input: { id, name: 'Renamed' } })],
    updateDataset: [
      'Changed the dataset "renamed"',
      async (project) => ({ input: { id: await dataset(project), name: 'renamed' } }),
    ],
    updateExperiment: [
      'Changed the experiment "v2"',
      async (project) => {
        const datasetId = await dataset(project);
        return {
          input: {
            id: await project.experiment(datasetId, [], { name: 'v2' }),
            baselineId: await project.experiment(datasetId),
          },
        };
      },
    ],
    updateArena: [
      'Changed the arena "renamed"',
      async (project) => {
        const arena = { datasetId: await dataset(project), name: 'arena', entries: [{ key: 'm', model: 'm' }] };
        return { input: { id: (await project.api.mutate('createArena', arena)).id, name: 'renamed' } };
      },
    ],
    setMember: [
      /^Changed the role of ".+" from viewer to editor$/,
      async (project, server) => ({
        input: { projectId: project.id, email: (await signedIn(server, project, 'VIEWER')).email, role: 'EDITOR' },
      }),
    ],
    removeMember: [
      /^Removed the member "viewer-/,
      async (project, server) => ({
        input: { projectId: project.id, email: (await signedIn(server, project, 'VIEWER')).email },
      }),
    ],
    createInvitation: [
      'Invited "a@example.com" as editor',
      ({ id }) => ({ input: { projectId: id, email: 'a@example.com', role: 'EDITOR' } }),
    ],
    revokeInvitation: [
      'Revoked the invitation of "a@example.com"',
      async ({ api, id }) => {
        const input = { projectId: id, email: 'a@example.com' };
        await api.mutate('createInvitation', { ...input, role: 'EDITOR' }, OK);
        return { input };
      },
    ],
    updateUser: [
      /^Made ".+" an admin of the server$/,
      async (_, server) => ({ input: { email: (await signedIn(server)).email, isAdmin: true } }),
    ],
    createUser: ['Created the account "new@example.com"', () => ({ input: { email: 'new@example.com' } })],
    createPasswordReset: [
      'Made a link that sets the password of',
      async (_, server) => ({ input: { email: (await signedIn(server)).email } }),
    ],
    createReviewQueue: [
      'Created the review queue "q"',
      ({ id }) => ({ input: { projectId: id, name: 'q', subject: 'TRACE' } }),
    ],
    updateReviewQueue: [
      'Changed the review queue "queue"',
      async (project) => ({ input: { id: (await Queue.create(project, 'TRACE')).id, blind: true } }),
    ],
    settleQueueItem: [
      'Recorded the settlement of an item in queue',
      async (project) => ({ input: { itemId: (await reviewed(project)).itemId, answers: GOOD } }),
    ],
    promoteQueueItems: [
      'Promoted 1 item to the dataset "cases"',
      async (project) => ({
        input: { queueId: (await reviewed(project)).queueId, datasetId: await dataset(project), withoutExpected: true },
      }),
    ],
    saveJudgeDataset: [
      /^Promoted 1 item to the dataset/,
      async (project) => ({ input: { queueId: (await reviewed(project)).queueId } }),
    ],
    updateProfile: [
      'Changed the account',
      async (_, server) => ({ caller: await signedIn(server), input: { name: 'Reviewer A' } }),
    ],
    changePassword: [
      'Changed the password of',
      async (_, server) => {
        const caller = await signedIn(server);
        const session = await server.db.userSession.findFirst({ where: { userId: caller.user.id } });
        const currentPassword = 'a long first password';
        await storePassword(server.db, caller.user.id, await hashNewPassword(currentPassword), session.id);
        return { caller, input: { currentPassword, newPassword: 'a long second password' } };
      },
    ],
    endSessions: ['Ended 1 session of', async (_, server) => ({ input: { email: (await signedIn(server)).email } })],
    updateReview: [
      'Changed the review',
      async (project, server) => {
        const [{ id: scoreId }] = await project.api.mutate('recordScores', {
          projectId: project.id,
          scores: [{ name: 'tone', value: true, traceId: newTraceId() }],
        });
        const { id } = await (await signedIn(server, project, 'REVIEWER')).mutate('reviewScore', {
          scoreId,
          verdict: 'AGREE',
        });
        return { caller: await signedIn(server, project, 'ADMIN'), input: { id, verdict: 'DISAGREE' } };
      },
    ],
    createApiKey: [
      'Created the API key "ci"',
      ({ id }) => ({ input: { projectId: id, name: 'ci', scopes: ['READ'] } }),
    ],
    revokeApiKey: ['Revoked the API key "ci"', async (project) => (await key(project)).apiKey],
    createReleasePolicy: [
      'Created the policy "p v1"',
      ({ id }) => ({ input: { projectId: id, name: 'p', source: 'regression: {}' } }),
    ],
    setExperimentAlias: [
      'Moved the alias "main" to "v1"',
      async (project) => ({ input: { name: 'main', experimentId: await scored(project) } }),
    ],
    renameExperimentAlias: [
      'Changed the alias "live"',
      async (project) => {
        const { id } = await project.api.mutate('setExperimentAlias', {
          name: 'main',
          experimentId: await scored(project),
        });
        return { input: { id, name: 'live' } };
      },
    ],
    updateReleaseDecision: [
      'Changed the note of a release decision on "v1"',
      async (project) => {
        const input = { experimentId: await scored(project), policy: 'quality: {min: 0}' };
        const { decision } = await project.api.mutate('recordReleaseDecision', input, '{ decision { id } }');
        return { input: { id: decision.id, note: 'Agreed.' } };
      },
    ],
    recordReleaseDecision: [
      'Recorded that "v1" passed its release check',
      async (project) => ({ input: { experimentId: await scored(project), policy: 'quality: {min: 0}' } }),
    ],
    renameMetricRuns: [
      'Changed the evaluation run "right"',
      async (project) => ({ input: { experimentId: await scored(project), name: 'quality', newName: 'right' } }),
    ],
    deleteMetricRuns: [
      'Deleted the evaluation run "quality"',
      async (project) => ({ input: { experimentId: await scored(project), name: 'quality' } }),
    ],
    setAppConfigAlias: [
      'Moved the app config alias "live" to "bot v1"',
      async ({ api, id }) => ({
        input: { name: 'live', appConfigId: (await api.mutate('createAppConfig', { projectId: id, name: 'bot' })).id },
      }),
    ],
    createMetricsSet: [
      'Created the metrics set "live v1"',
      ({ id }) => ({ input: { projectId: id, name: 'live', entries: [] } }),
    ],
    createMetricsSetVersion: [
      'Created the metrics set "live v2"',
      async (project) => ({ input: await metricsSet(project) }),
    ],
    updateMetricsSet: [
      'Changed the metrics set "live v1"',
      async (project) => ({ input: { ...(await metricsSet(project)), remove: ['exact_match'] } }),
    ],
    updateMetricsPack: [
      'Changed the metrics set "Default v1"',
      ({ id }) => ({ input: { projectId: id, remove: ['mrr'] } }),
    ],
    setDefaultMetricsSet: ['Changed the metrics set "live v1"', metricsSet],
    setLiveRule: ['Created the live rule "all"', ({ id }) => ({ input: { projectId: id, name: 'all' } })],
    setMonitor: [
      'Created the monitor "m"',
      ({ id }) => ({ input: { projectId: id, name: 'm', figure: 'ERROR_RATE', bound: 0.1 } }),
    ],
    pauseMonitor: ['Changed the monitor "errors"', async (project) => (await monitor(project)).monitor],
    resumeMonitor: [
      'Changed the monitor "errors"',
      async (project) => project.api.act('pauseMonitor', (await monitor(project)).monitor.id, '{ id }'),
    ],
    setRemoteExperiment: [
      'Changed the dataset "cases"',
      async (project) => ({ input: { datasetId: await dataset(project), url: webhook } }),
    ],
    archiveDatasetItems: [
      'Archived 1 item of the dataset "cases"',
      async (project) => ({ input: { datasetId: await dataset(project), keys: ['a'] } }),
    ],
    restoreDatasetItems: [
      'Restored 1 item of the dataset "cases"',
      async (project) => {
        const input = { datasetId: await dataset(project), keys: ['a'] };
        await project.api.mutate('archiveDatasetItems', input, OK);
        return { input };
      },
    ],
    importDatasetItems: [
      'Archived 1 item of the dataset "cases"',
      async (project) => ({
        input: {
          datasetId: await dataset(project),
          file: new File(['id,input\nb,How?\n'], 'cases.csv'),
          archiveOthers: true,
        },
      }),
    ],
    promoteDatasetItems: [
      'Promoted 1 item to the dataset "cases"',
      async (project) => ({
        input: { datasetId: await dataset(project), sourceDatasetId: await project.dataset([{ key: 'b', input: 1 }]) },
      }),
    ],
    promoteTraces: [
      'Promoted 1 item to the dataset "cases"',
      async (project) => {
        const traceId = newTraceId();
        await send(project, span(traceId, 1));
        return {
          input: { datasetId: await dataset(project), promotions: [{ traceId, input: 'Hi', expectedOutput: null }] },
        };
      },
    ],
    promoteLiveInteractions: [
      'Promoted 1 item to the dataset "cases"',
      async (project) => {
        const { id } = await project.api.mutate('submitLiveInteraction', {
          projectId: project.id,
          question: 'Q',
          answer: 'A',
        });
        return {
          input: { datasetId: await dataset(project), promotions: [{ liveInteractionId: id, useAnswer: true }] },
        };
      },
    ],
    undoCreation: ['Deleted the dataset "cases"', async (project) => ({ ids: [await dataset(project)] })],
    deleteMedia: [
      /^Deleted the media/,
      async ({ api, id: projectId }) => {
        const file = new File([Uint8Array.of(1)], 'scan.png', { type: 'image/png' });
        return { projectId, ...(await api.mutate('uploadMedia', { projectId, file }, '{ mediaId }')) };
      },
    ],
    clearModelCache: [
      /^Cleared the model cache/,
      async ({ api, id: projectId }) => {
        await api.mutate('cacheResponses', { projectId, responses: [{ key: 'a'.repeat(64), response: '{}' }] });
        return { projectId };
      },
    ],
  };

  test.for(Object.keys(CASES))('%s is logged', async (name, { server, api, project }) => {
    const [summary, prepare] = CASES[name];
    const { caller = api, ...variables } = await prepare(project, server);
    const { args, type } = mutations.find((field) => field.name === name);
    const selection = /^(Int|Boolean)!$/.test(String(type)) ? '' : OK;
    const mutation = `mutation (${args.map((arg) => `$${arg.name}: ${arg.type}`)}) { ${name}(${args.map((arg) => `${arg.name}: $${arg.name}`)}) ${selection} }`;

    const entries = await loggedBy({ api }, () => caller.request(mutation, variables));

    expect(summaries(entries)).toEqual([expect.stringMatching(summary)]);
  });

  /** Everyday work, which docs/activity.md says is not logged, and what other tests here cover. */
  const OTHERS =
    `addPluginResults addToReviewQueue cacheResponses cancelScoring chargeArena checkArenaDrops createAppConfig
    createArena createAudit createDataset createEvaluator createExperiment createExperimentFromFile createProject
    estimateArena finishArena finishEarlyStop finishPluginRun finishScoring importExperiments importOutputs leaseArena
    logExperimentMetrics logParameters openDataset openPluginRun openProject prepareCheck prepareJudgeTest
    previewExperiment previewItemsFile recordBaselineMetrics recordJudgeVerdicts recordOutputs recordResults
    recordScores releaseQueueItem renewQueueItem rescore rescoreLiveInteractions resumeArena resumeScoring retryErrors
    reviewQueueItem reviewResult reviewScore reviewTrace scoreExperiment scoreLive simulateUserTurn splitScoring
    startArena startEarlyStop startExperiment startScoring submitLiveInteraction submitLiveInteractions takeQueueItem
    estimatePrompt resumePrompt runPrompt tryPrompt
    takeReviewTurn testMonitor triggerRemoteExperiment tryEvaluator uploadMedia upsertDatasetItems`.split(/\s+/);

  test('every mutation has a case here, or is known to need none', () => {
    const known = [...deletions, ...Object.keys(CASES), ...OTHERS];
    expect(mutations.map(({ name }) => name).filter((name) => !known.includes(name))).toEqual([]);
  });
});

test('a change keeps what differs, and saving the same again is no entry', async ({ api, project }) => {
  const rule = (samplingRate) => api.mutate('setLiveRule', { projectId: project.id, name: 'all', samplingRate });
  await rule(0.5);
  await policy(project, 'quality: {min: 0.9}');

  const entries = await loggedBy(project, async () => {
    await rule(0.5);
    await rule(0.25);
    await policy(project, 'quality: {min: 0.1}');
  });

  expect(entries.map(({ summary, before, after }) => [summary, before, after])).toEqual([
    ['Changed the live rule "all"', { samplingRate: 0.5 }, { samplingRate: 0.25 }],
    ['Created the policy "release v2"', { source: 'quality: {min: 0.9}' }, { source: 'quality: {min: 0.1}' }],
  ]);
});

test('a gate that promotes logs its move and its decision under its key', async ({ api, project }) => {
  const { run } = await project.yesNo(2);
  await api.mutate('setExperimentAlias', { name: 'main', experimentId: await run(1, undefined, { name: 'old' }) });
  const experimentId = await run(0, undefined, { name: 'new' });
  const { secret, apiKey } = await api.mutate(
    'createApiKey',
    { projectId: project.id, name: 'ci', scopes: ['WRITE'] },
    '{ secret apiKey { id } }',
  );
  const decide = (policy) =>
    api.as(secret).mutate('recordReleaseDecision', { experimentId, policy, promote: 'main' }, OK);

  const by = { actorKind: 'KEY', actorName: 'ci', actorId: apiKey.id };
  expect(await loggedBy(project, () => decide('quality: {min: 1}'))).toMatchObject([
    { ...by, summary: 'Moved the alias "main" from "old" to "new"' },
    { ...by, action: 'RECORDED', after: { passed: true, promotedAlias: 'main', policy: 'quality: {min: 1}' } },
  ]);
});

test('a change whose entry cannot be written is not made', async ({ server, api, project }) => {
  const dataset = await project.dataset([], { name: 'unloggable' });
  await server.db.$executeRaw`alter table activity add constraint refuse check (subject_name not like 'unloggable%')`;
  try {
    await expect(api.act('deleteDataset', dataset)).rejects.toThrow();
    await expect(policy(project, 'regression: {}', 'unloggable')).rejects.toThrow();
  } finally {
    await server.db.$executeRaw`alter table activity drop constraint refuse`;
  }

  const left = await api.node(project.id, 'datasets { totalCount } releasePolicies { totalCount }');
  expect(left).toEqual({ datasets: { totalCount: 1 }, releasePolicies: { totalCount: 0 } });
});

test('an entry cannot be written outside a transaction', async ({ server }) => {
  const entry = { projectId: null, action: 'DELETED', type: 'Dataset', name: 'cases' };
  await expect(logActivity(server.db, OWNER, entry)).rejects.toThrow('outside a transaction');
});

test('a dry run is no entry, and of deletions that race only one is', async ({ api, project }) => {
  const datasetId = await project.dataset([{ key: 'a' }]);
  const { id } = await api.mutate('setLiveRule', { projectId: project.id, name: 'all' });

  const entries = await loggedBy(project, async () => {
    await api.mutate('archiveDatasetItems', { datasetId, keys: ['a'], dryRun: true }, OK);
    await Promise.allSettled(range(4).map(() => api.act('deleteLiveRule', id)));
  });

  expect(summaries(entries)).toEqual(['Deleted the live rule "all"']);
});

test('no entry holds a secret or the path of a webhook', async ({ api, project }) => {
  const url = `${new URL(webhook).origin}/hidden-path`;
  const monitor = { projectId: project.id, name: 'm', figure: 'ERROR_RATE', bound: 0.1, webhookUrl: url };
  const made = [
    await api.mutate('setMonitor', monitor, '{ secret }'),
    await api.mutate('setRemoteExperiment', { datasetId: await project.dataset(), url }, '{ secret }'),
    await api.mutate('createApiKey', { projectId: project.id, name: 'ci', scopes: ['READ'] }, '{ secret }'),
  ];

  const log = JSON.stringify(await logOf(project));

  expect(log).toContain(new URL(webhook).host);
  for (const secret of ['hidden-path', ...made.map(({ secret }) => secret)]) expect(log).not.toContain(secret);
});

test("Langfuse's routes log what they delete", async ({ api, project }) => {
  const { secret } = await api.mutate(
    'createApiKey',
    { projectId: project.id, name: 'sdk', scopes: ['WRITE'] },
    '{ secret }',
  );
  const headers = { authorization: `Basic ${btoa(`${project.slug}:${secret}`)}`, 'content-type': 'application/json' };
  const call = (method, path, body?) =>
    fetch(`${api.url}/api/public${path}`, { method, headers, body: JSON.stringify(body) });
  await project.dataset([{ key: 'a', input: 1 }], { name: 'cases' });
  await call('POST', '/dataset-run-items', { runName: 'nightly', datasetItemId: 'a', traceId: newTraceId() });

  const entries = await loggedBy(project, async () => {
    await call('DELETE', '/datasets/cases/runs/nightly');
    await call('DELETE', '/dataset-items/a');
  });

  expect(entries).toMatchObject([
    { actorName: 'sdk', summary: 'Deleted the experiment "nightly"' },
    { actorName: 'sdk', summary: 'Archived 1 item of the dataset "cases"' },
  ]);
});

test('entries outlive their author and their project, and a new project does not inherit them', async ({
  server,
  api,
  project,
}) => {
  const admin = await signedIn(server, project, 'ADMIN');
  await policy({ ...project, api: admin }, 'regression: {}');
  await admin.act('deleteProject', project.id);
  await server.db.user.delete({ where: { id: admin.user.id } });
  await api.mutate('createProject', { name: 'Again', slug: project.slug });

  expect((await serverLog(api, project.slug)).map(({ actorName, summary }) => [actorName, summary])).toEqual([
    [null, 'Created the project "Again"'],
    [admin.email, `Deleted the project "${project.slug}"`],
    [admin.email, 'Created the policy "release v1"'],
    [null, `Created the project "${project.slug}"`],
  ]);
  expect(summaries(await logOf(project))).toEqual(['Created the project "Again"']);
});

test("only a project's admins see its keys in the log, and only the server's see every project", async ({
  server,
  api,
  project,
}) => {
  await api.mutate('createApiKey', { projectId: project.id, name: 'ci', scopes: ['READ'] }, OK);
  const editor = await signedIn(server, project, 'EDITOR');
  const admin = await signedIn(server, project, 'ADMIN');
  const stranger = await signedIn(server, await Project.create(api), 'ADMIN');
  const typesFor = async (api) => (await logOf({ ...project, api })).map(({ subjectType }) => subjectType);

  expect(await typesFor(editor)).toEqual(['Project']);
  expect(await typesFor(admin)).toEqual(['ApiKey', 'Project']);
  await expect(typesFor(stranger)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(serverLog(admin, project.slug)).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

test('the log is filtered and paged, and the command prints it', async ({ server, api, project }) => {
  const editor = await signedIn(server, project, 'EDITOR');
  await policy(project, 'regression: {}', '100%');
  const { id } = await policy({ ...project, api: editor }, 'regression: {}', 'nightly');
  await editor.act('deleteReleasePolicy', id);
  const names = async (filter) =>
    (await logOf(project, filter)).map(({ action, subjectName }) => `${action} ${subjectName}`);

  expect(await names({ subjectName: '%' })).toEqual(['CREATED 100% v1']);
  expect(await names({ actorName: 'EDITOR-', actions: ['CREATED'] })).toEqual(['CREATED nightly v1']);
  expect(await names({ subjectTypes: ['project'], from: '2020-01-01T00:00:00Z' })).toEqual([`CREATED ${project.slug}`]);
  expect(await names({ to: '2020-01-01T00:00:00Z' })).toEqual([]);
  const { activity } = await api.node(project.id, 'activity(first: 3) { totalCount pageInfo { endCursor } }');
  const rest = await api.node(
    project.id,
    `activity(after: "${activity.pageInfo.endCursor}") { nodes { subjectType } }`,
  );
  expect([activity.totalCount, rest.activity.nodes]).toEqual([4, [{ subjectType: 'Project' }]]);

  const evalgraph = commandFor(project, undefined, { EVALGRAPH_API_KEY: KEY });
  const { stdout, stderr } = await evalgraph('activity --type policy --action created --from 1d --limit 1');
  expect(stdout).toMatch(new RegExp(`${editor.email} +Created the policy "nightly v1"\\n$`));
  expect(stderr).toContain('There are older entries.');
});

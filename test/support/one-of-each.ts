import { newTraceId, send, span, traceOf } from './traces.ts';

/** Fills a project with one object of every type that has an id. */
export async function oneOfEach(project, webhook) {
  const { api, id: projectId } = project;
  const made = async (mutation, input) => (await api.mutate(mutation, input)).id;
  const { dataset, quality, run } = await project.yesNo(1);
  const experimentId = await run(0);
  const { runs, scorings } = await api.node(experimentId, 'runs { id } scorings { nodes { id } }');
  const appConfigId = await made('createAppConfig', { projectId, name: 'bot' });
  const policyId = await made('createReleasePolicy', { projectId, name: 'release', source: 'quality: {min: 0}' });
  await api.mutate('setRemoteExperiment', { datasetId: dataset, url: webhook }, '{ secret }');
  const traceId = newTraceId();
  await send(project, span(traceId, 1, 0, { 'input.value': 'Why?', 'output.value': 'Because.' }));
  const judge = { kind: 'tone', model: 'm', promptVersion: '1' };
  const [{ id: scoreId }] = await api.mutate('recordScores', {
    projectId,
    scores: [{ name: 'tone', value: true, traceId, judge }],
  });
  const monitor = { projectId, name: 'errors', figure: 'ERROR_RATE', bound: 0.05, webhookUrl: webhook };
  const queueId = await made('createReviewQueue', { projectId, name: 'queue', subject: 'TRACE' });
  await api.mutate('addToReviewQueue', { queueId, traceIds: [traceId] }, '{ added }');
  return {
    ReviewQueue: queueId,
    ReviewQueueItem: (await api.node(queueId, 'items { nodes { id } }')).items.nodes[0].id,
    Arena: await made('createArena', { datasetId: dataset, name: 'arena', entries: [{ key: 'm', model: 'm' }] }),
    RemoteTrigger: await made('triggerRemoteExperiment', { datasetId: dataset }),
    Trace: (await traceOf(project, traceId, 'id')).id,
    Score: scoreId,
    Review: await made('reviewScore', { scoreId, verdict: 'AGREE' }),
    Audit: await made('createAudit', { projectId, judge }),
    Monitor: (await api.mutate('setMonitor', monitor, '{ monitor { id } }')).monitor.id,
    LiveRule: await made('setLiveRule', { projectId, name: 'all' }),
    LiveInteraction: await made('submitLiveInteraction', { projectId, question: 'Why?', answer: 'Because.' }),
    Project: projectId,
    ApiKey: (await api.mutate('createApiKey', { name: 'key', scopes: ['READ'], projectId }, '{ apiKey { id } }')).apiKey
      .id,
    Dataset: dataset,
    Evaluator: quality,
    MetricsSet: (await api.node(projectId, 'defaultMetricsSet { id }')).defaultMetricsSet.id,
    AppConfig: appConfigId,
    AppConfigAlias: await made('setAppConfigAlias', { name: 'live', appConfigId }),
    Experiment: experimentId,
    ExperimentAlias: await made('setExperimentAlias', { name: 'main', experimentId }),
    Scoring: scorings.nodes[0].id,
    EvaluationRun: runs[0].id,
    ReleasePolicy: policyId,
    ReleaseDecision: (await api.mutate('recordReleaseDecision', { experimentId, policyId }, '{ decision { id } }'))
      .decision.id,
  };
}

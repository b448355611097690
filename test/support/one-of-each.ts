/** Fills a project with one object of every type that has an id. */
export async function oneOfEach(project) {
  const { api, id: projectId } = project;
  const made = async (mutation, input) => (await api.mutate(mutation, input)).id;
  const { dataset, quality, run } = await project.yesNo(1);
  const experimentId = await run(0);
  const { runs, scorings } = await api.node(experimentId, 'runs { id } scorings { nodes { id } }');
  const appConfigId = await made('createAppConfig', { projectId, name: 'bot' });
  const policyId = await made('createReleasePolicy', { projectId, name: 'release', source: 'quality: {min: 0}' });
  return {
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

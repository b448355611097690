import { readFileSync } from 'node:fs';
import { appConfigOf, VERSIONS } from './application.js';
import { example } from './server.js';

const GROUNDEDNESS = { name: 'groundedness', kind: 'groundedness', threshold: 1 };

export async function saveSettings({ projectId, read, mutate }) {
  if ((await read('liveRules { id }')).liveRules.length > 0) return;

  const source = readFileSync(example('policy.yaml'), 'utf8');
  await mutate('createReleasePolicy', { projectId, name: 'release', source });
  await mutate('createEvaluator', { projectId, ...GROUNDEDNESS, reuse: true });
  for (const [alias, version] of Object.entries({ production: 'concise', staging: 'friendly' })) {
    const config = { projectId, name: 'support-bot', description: `The ${version} prompt`, reuse: true };
    const { id } = await mutate('createAppConfig', { ...config, ...appConfigOf(VERSIONS[version]) });
    await mutate('setAppConfigAlias', { name: alias, appConfigId: id });
  }
  const entries = [GROUNDEDNESS, { name: 'relevance', kind: 'answer_relevance', threshold: 0.25 }];
  const set = await mutate('createMetricsSet', { projectId, name: 'live', entries });
  const filter = { environment: 'production' };
  await mutate('setLiveRule', { projectId, name: 'production', filter, metricsSetId: set.id });
}

import { expect, onTestFinished } from 'vitest';
import { testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span } from '../support/traces.ts';

const test = testWith({ apiKey: 'the-owner-key' });
const scrape = ({ url, headers }) => fetch(`${url}/metrics`, { headers });

async function samples(api) {
  const lines = (await (await scrape(api)).text()).matchAll(/^evalgraph_(\S+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

test('metrics count results, spans, jobs and errors, and show the queue', async ({ api, project }) => {
  await (await project.yesNo(4)).run(1);
  await send(project, span(newTraceId(), 1), span(newTraceId(), 1));
  await api.send('mutation { createProject(input: { name: "" }) { id } }');
  await scrape(api.as('a-wrong-key'));

  await expect
    .poll(() => samples(api))
    .toMatchObject({
      'results_total{status="SCORED"}': 4,
      spans_total: 2,
      'job_duration_seconds_count{task="score_chunk",outcome="done"}': 1,
      'operation_errors_total{code="BAD_USER_INPUT"}': 1,
      'http_responses_total{status="401"}': 1,
      'queue_jobs{state="ready"}': 0,
      database_up: 1,
    });
});

test('metrics need a read key that reaches every project', async ({ api, project }) => {
  const statusWith = async (name, fields) =>
    (await scrape(api.as((await api.mutate('createApiKey', { name, ...fields }, '{ secret }')).secret))).status;
  expect((await scrape(api.as())).status).toBe(401);
  expect(await statusWith('sender', { scopes: ['INGEST'] })).toBe(403);
  expect(await statusWith('one project', { scopes: ['READ'], projectId: project.id })).toBe(403);
  expect(await statusWith('prometheus', { scopes: ['READ'] })).toBe(200);
});

test('a worker serves its metrics to a key, and no API', async () => {
  const { api, close } = await startTestServer({ metricsOnly: true, apiKey: 'the-owner-key' });
  onTestFinished(close);
  expect(await samples(api)).toMatchObject({ database_up: 1 });
  expect((await scrape(api.as())).status).toBe(401);
  await expect(api.request('{ __typename }')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

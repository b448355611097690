// Each major of Langfuse's Python SDK, as PyPI has it, runs one program against a real server.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { byName, testWith } from '../../support/project.ts';
import { pythonWith } from '../support/python.ts';

const test = testWith({ apiKey: 'operator' });
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

const EXPERIMENT = `id itemCount trials failedOutputCount metadata experimentMetrics { name value }
  runs { name done summary { mean } } outputs { nodes { inputTokens item { metadata } } }`;

test.for([3, 4, 5])("version %i of Langfuse's Python SDK works unmodified", async (major, { project }) => {
  const { api, id, slug } = project;
  const { secret } = await api.mutate('createApiKey', { name: 'sdk', scopes: ['WRITE'], projectId: id }, '{ secret }');
  const env = { LANGFUSE_BASE_URL: api.url, LANGFUSE_PUBLIC_KEY: slug, LANGFUSE_SECRET_KEY: secret, DO_NOT_TRACK: '1' };
  const python = await pythonWith(pathOf(`requirements-${major}.txt`));

  const { stdout } = await promisify(execFile)(python, [pathOf('program.py')], { env, timeout: 120_000 });

  const seen = JSON.parse(stdout);
  expect(seen).toMatchObject({
    auth: true,
    health: 'OK',
    items: ['n0', 'n1', 'n2', 'n3'],
    prompt: [404, expect.stringContaining('Evalgraph does not have this Langfuse route')],
    fallback: 'Hi Ada',
    wrongKey: [401, expect.any(String)],
    ...(major > 3 && { picture: 'not really a picture' }),
  });
  expect(seen).toMatchObject(
    major < 5
      ? {
          run: ['bad run/1', { k: 'v' }, ['n0', 'n1', 'n2', 'n3']],
          runItems: ['n3'],
          runs: [...(major === 3 ? ['by hand'] : []), 'bad run/1', 'good'],
          deleted: [404, expect.stringContaining('has no run')],
        }
      : {
          runs: ['bad run/1', 'good', 'spare'],
          runItems: [
            ['n0', 'ERROR', 'Error: Boom', 'is 0'],
            ['n1', 'DEFAULT', 'no', 'is 1'],
            ['n2', 'DEFAULT', 'no', 'is 2'],
            ['n3', 'DEFAULT', 'is 3', 'is 3'],
          ],
          scores: [400, expect.stringContaining('not scores')],
        },
  );

  const fields = 'name output userId sessionId tags inputTokens scores { name value label }';
  expect((await api.node(id, `trace(traceId: "${seen.traceId}") { ${fields} }`)).trace).toMatchObject({
    name: 'support',
    output: '4',
    userId: 'ada',
    sessionId: 's1',
    tags: ['beta'],
    inputTokens: 10,
    scores: [
      { name: 'helpful', value: 1 },
      { name: 'tone', label: 'calm' },
    ],
  });
  const link = await fetch(seen.traceUrl, { redirect: 'manual' });
  expect(link.headers.get('location')).toBe(`/p/${slug}/traces/${seen.traceId}`);

  async function settled(name, expected) {
    const read = async () => {
      const { experiment } = await api.node(id, `experiment(name: "${name}") { ${EXPERIMENT} }`);
      return experiment && { ...experiment, runs: byName(experiment.runs) };
    };
    await expect.poll(read, { timeout: 20_000 }).toMatchObject({ itemCount: 4, trials: 1, ...expected });
    return read();
  }
  const right = (mean) => ({ right: { done: 4, summary: { mean } } });
  const good = await settled('good', {
    metadata: { k: 'v' },
    experimentMetrics: [{ name: 'answered', value: 4 }],
    runs: right(1),
    outputs: { nodes: Array(4).fill({ inputTokens: 10 }) },
  });
  const bad = await settled('bad run/1', { failedOutputCount: 1, runs: right(0.25) });
  expect((await project.compare(bad.id, good.id, 'pairs delta')).right).toMatchObject({ pairs: 4, delta: -0.75 });
  await settled('local bad', {
    failedOutputCount: 1,
    runs: right(0.25),
    outputs: { nodes: Array(4).fill({ item: { metadata: { level: 'easy' } } }) },
  });
  if (major === 3) await settled('by hand', { runs: right(1) });
  if (major < 5) expect(await api.node(id, 'experiment(name: "spare") { id }')).toEqual({ experiment: null });
});

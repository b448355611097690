import { expect, onTestFinished, test } from 'vitest';
import { openPartition, readSpanTable } from '../../src/features/traces/partitions.ts';
import { commandLine } from '../support/cli.ts';
import { createEmbeddedDatabase, createServerDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { Project } from '../support/project.ts';
import { Queue } from '../support/queues.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, traceOf } from '../support/traces.ts';

const { DATABASE_URL } = process.env;
const AWKWARD = { text: 'a "quote", a \\, (brackets) and 😀\n', nothing: null, number: 0.1 + 0.2 };

test.runIf(DATABASE_URL)('data moves to a server with its ids and keys, and only into an empty database', async () => {
  const [embedded, target] = await Promise.all([createEmbeddedDatabase(), createServerDatabase(DATABASE_URL)]);
  onTestFinished(() => Promise.all([embedded.drop(), target.drop()]));
  const before = await startTestServer({ database: embedded });
  const project = await Project.create(before.api);
  const { run, dataset } = await project.yesNo(4, () => ({ metadata: AWKWARD, tags: ['a,b', 'NULL'] }));
  const experiment = await run(1);
  const fields = 'createdAt runs { id summary { mean } results { nodes { score item { key metadata tags } } } }';
  const stored = await before.api.node(experiment, fields);
  const [early, late] = [newTraceId(), newTraceId()];
  await send(project, span(early, 1));
  await openPartition(before.db, 20_000);
  await send(project, span(late, 1));
  const { partitions } = await readSpanTable(before.db);
  const queue = await Queue.create(project, 'RESULT', { judge: 'quality' });
  await queue.add({ experimentId: experiment });
  for (const verdict of ['pass', 'fail'])
    await queue.as(verdict).review(await queue.take(), { verdict, note: AWKWARD.text });
  const reviewed = 'items { nodes { status content { output } reviews { answers } outcomes { judge { verdict } } } }';
  const reviews = await queue.read(reviewed);
  const { secret } = await before.api.mutate('createApiKey', { name: 'ci', scopes: ['WRITE'] }, '{ secret }');
  await before.close();

  const evalgraph = commandLine({ env: { DATABASE_URL: target.databaseUrl, EVALGRAPH_DATA: embedded.dataDir } });
  expect(await evalgraph('move')).toMatchObject({ code: 0, stderr: '' });
  expect(await evalgraph('move')).toMatchObject({ code: 2, stderr: expect.stringContaining('already has projects') });

  const after = await startTestServer({ database: target });
  onTestFinished(after.close);
  await expect(after.api.node(experiment, 'id')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  project.api = after.api.as(secret);
  expect(await project.api.node(experiment, fields)).toEqual(stored);
  expect(await project.api.node(queue.id, reviewed)).toEqual(reviews);
  expect(await project.experiment(dataset)).not.toBe(experiment);
  await send(project, span(early, 2, 1), span(late, 2, 1), span(newTraceId(), 1));
  for (const traceId of [early, late]) expect(await traceOf(project, traceId, 'spanCount')).toEqual({ spanCount: 2 });
  expect((await readSpanTable(after.db)).partitions).toEqual(partitions);
});

test('moving says what it lacks', async () => {
  const move = async (env) => (await commandLine({ cwd: folderWith(), env })('move')).stderr;
  expect(await move({})).toContain('Set DATABASE_URL');
  expect(await move({ DATABASE_URL: 'postgres://127.0.0.1/unused' })).toContain('No embedded database is in');
});

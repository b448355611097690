import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { spawnEvalgraph, spawnServer } from '../support/process.ts';
import { Project } from '../support/project.ts';

const plugin = (kind, evaluate) =>
  `export default { kind: '${kind}', version: '1', description: 'For a test.', evaluate: ${evaluate} };`;

async function freshDatabase() {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  return database;
}

describe.runIf(process.env.DATABASE_URL)('a server whose jobs have a thread of their own', () => {
  test('answers for its plugins and its jobs as one process', async () => {
    const folder = folderWith({
      'mine.js': plugin('mine', '() => 0.25'),
      'endless.js': plugin('endless', '() => new Promise(() => {})'),
    });
    const { api, stop } = await spawnServer(await freshDatabase(), ['--plugins', folder, '--watch']);
    const project = await Project.create(api);
    const experiment = await (await project.yesNo(4)).run(1);
    const tryMine = (config) =>
      api.mutate(
        'tryEvaluator',
        { projectId: project.id, kind: 'mine', config, sample: { input: 'a', output: 'b' } },
        '{ score }',
      );

    const metrics = await (await fetch(`${api.url}/metrics`)).text();
    expect(metrics.match(/^evalgraph_results_total.*/gm)).toEqual(['evalgraph_results_total{status="SCORED"} 4']);
    expect(metrics).toMatch(/^evalgraph_http_responses_total\{status="200"\} \d+$/m);

    await expect(project.evaluator('bad', 'exact_match', { casee: true })).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringContaining('casee'),
    });
    const { evaluatorFit } = await api.node(experiment, 'evaluatorFit { kinds { kind { kind } outputs } }');
    expect(evaluatorFit.kinds).toContainEqual({ kind: { kind: 'exact_match' }, outputs: 4 });

    expect(await tryMine()).toEqual({ score: 0.25 });
    writeFileSync(join(folder, 'mine.js'), plugin('mine', '() => 0.75'));
    await expect.poll(() => tryMine()).toEqual({ score: 0.75 });
    expect(await stop('SIGTERM')).toBe(0);
  });

  test('does not start without a folder of plugins that it was given', async () => {
    const args = ['serve', '--port', '0', '--plugins', join(folderWith(), 'missing')];
    expect(await spawnEvalgraph(await freshDatabase(), args).exited).toEqual([2, null]);
  });
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor, commandLine } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { test } from '../support/project.ts';

const FILES = {
  'cases.csv': 'id,input,expected\na,Q,yes\n',
  'o.jsonl': '{"id":"a","output":"yes"}\n',
  'bot.yaml': '{}',
};
const RUN = 'run cases.csv o.jsonl -e exact_match';

test.for([
  [{ EVALGRAPH_URL: '' }, [`${RUN} --baseline main --promote main`], 'EVALGRAPH_URL is set but empty'],
  [{ EVALGRAPH_URL: ' \n' }, ['check next --promote main'], 'EVALGRAPH_URL is set but empty'],
  [{ EVALGRAPH_URL: '', EVALGRAPH_DATA: 'data' }, ['alias set main next'], 'EVALGRAPH_URL is set but empty'],
  [{}, ['compare next main --url', ['']], '--url is set but empty'],
  [{ DATABASE_URL: '' }, ['import outputs o.jsonl --dataset cases --baseline main'], 'DATABASE_URL is set but empty'],
  [{ EVALGRAPH_DATABASE_URL: ' ' }, ['save app-config bot bot.yaml --alias live'], 'EVALGRAPH_DATABASE_URL is set but'],
  [{ EVALGRAPH_DATA: '' }, [`${RUN} --promote main`], 'EVALGRAPH_DATA is set but empty'],
  [{ EVALGRAPH_PROJECT: '' }, [`${RUN} --promote main`], 'EVALGRAPH_PROJECT is set but empty'],
  [{}, [`${RUN} --baseline`, ['']], '--baseline is empty'],
])('with %j, %j is bad usage and opens no database', async ([env, command, message]) => {
  const cwd = folderWith(FILES);
  const { code, stderr } = await commandLine({ cwd, env })(...command);

  expect(stderr).toContain(message);
  expect([code, existsSync(join(cwd, '.evalgraph'))]).toEqual([2, false]);
});

test('an empty variable that another setting overrides, or that nothing stored depends on, is not set', async ({
  project,
}) => {
  const cwd = folderWith(FILES);
  const evalgraph = commandFor(project, cwd, { EVALGRAPH_URL: '', DATABASE_URL: '' });
  const gate = ['--policy', 'exact_match: {min: 1}'];

  expect((await evalgraph(`${RUN} --promote main --url ${project.api.url}`, gate)).code).toBe(0);
  expect((await commandFor(project, cwd, { EVALGRAPH_PROJECT: '' })('list projects')).code).toBe(0);
  expect((await commandFor(project, cwd)(`${RUN} --policy`, [''])).stderr).toContain('policy is empty');
});

test('runExperiment refuses a baseline or a promotion before any task runs, and runs without them', async () => {
  vi.stubEnv('EVALGRAPH_URL', '');
  const { databaseUrl, dataDir, drop } = await createTestDatabase();
  const client = await connect({ databaseUrl, dataDir, threads: 1, quiet: true });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await client.close();
    await drop();
  });
  const task = vi.fn(() => 'yes');
  const options = { name: 'next', data: [{ input: 'Q' }], task, git: false, tracing: false };

  for (const gate of [{ baseline: 'alias:main' }, { promote: 'main' }])
    await expect(client.runExperiment({ ...options, ...gate })).rejects.toThrow('EVALGRAPH_URL is set but empty');
  expect(task).not.toHaveBeenCalled();
  expect((await client.runExperiment(options)).outputs.recorded).toBe(1);
});

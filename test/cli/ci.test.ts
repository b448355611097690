import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.ts';
import { detectGit } from '../../src/sdk/git.ts';
import { commandFor, commandLine, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { range, test } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const answers = (wrong, text = 'no') =>
  jsonLines(range(40).map((at) => ({ id: `c${at}`, output: at < wrong ? text : 'yes' })));
const checkout = () =>
  folderWith({
    'evals/cases.csv': `id,input,expected\n${range(40)
      .map((at) => `c${at},Q${at},yes\n`)
      .join('')}`,
    'evals/metrics.yaml': '- {name: right, kind: exact_match}',
    'evals/policy.yaml': 'regression: {}',
  });

/** The commands of the CI guide's workflow. */
function workflow() {
  const [, text] = /```yaml\n(name: .*?)```/s.exec(readFileSync(packagePath('docs/ci.md'), 'utf8'));
  const { steps } = parse(text).jobs.gate;
  const command = (name) =>
    steps
      .find((step) => step.name === name)
      .run.trim()
      .replace('npx evalgraph ', '')
      .replace('"$GITHUB_SHA"', 'build')
      .replace('"$GITHUB_STEP_SUMMARY"', 'report.md');
  return { pullRequest: command('Check the pull request'), merge: command('Check and promote') };
}

test("the CI guide's workflow blocks a bad change and promotes a good one", async ({ project }) => {
  const cwd = checkout();
  const evalgraph = commandFor(project, cwd);
  const { pullRequest, merge } = workflow();
  const build = async (command, wrong) => {
    writeFileSync(join(cwd, 'outputs.jsonl'), answers(wrong));
    return (await evalgraph(command)).code;
  };
  writeFileSync(join(cwd, 'evals/policy.yaml'), 'right: {min: 0.5}\nregression: {}');

  expect(await build(pullRequest, 0)).toBe(1);
  expect(await build(merge, 4)).toBe(0);
  expect(await build(pullRequest, 16)).toBe(1);
  expect(readFileSync(join(cwd, 'report.md'), 'utf8')).toMatch(/^## ❌ Gate failed.*cases that got worse/is);
  expect(await build(merge, 16)).toBe(1);
  expect(await build(pullRequest, 2)).toBe(0);
  expect(await build(merge, 2)).toBe(0);
  expect((await evalgraph('alias history main --json')).json()).toHaveLength(2);
});

test("the CI guide's baseline in one file gates with no server, and is saved in a stable form", async () => {
  const cwd = checkout();
  const section = readFileSync(packagePath('docs/ci.md'), 'utf8').split('## With no server')[1];
  const [save, check] = section.match(/(?<=^evalgraph ).*/gm);
  const evalgraph = commandLine({ cwd });
  const noisy = range(40).map((at) => ({ latency_ms: Math.random(), output: 'yes', id: `c${39 - at}` }));
  const ids = range(40).map((at) => `c${at}`);

  writeFileSync(join(cwd, 'outputs.jsonl'), jsonLines(noisy));
  expect((await evalgraph(save, '--data first')).code).toBe(0);
  const saved = readFileSync(join(cwd, 'evals/baseline.jsonl'), 'utf8');
  expect(saved.replace(/"[0-9a-f]{12}"/g, '"hash"')).toBe(
    jsonLines(ids.sort().map((id) => ({ id, output: 'yes', evalgraph_case: 'hash' }))),
  );

  writeFileSync(join(cwd, 'outputs.jsonl'), answers(16));
  const { code, stdout } = await evalgraph(check, '--data second --save-baseline evals/baseline.jsonl');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^Gate failed.*right +1\.000 +0\.600/s)]);
  expect(readFileSync(join(cwd, 'evals/baseline.jsonl'), 'utf8')).toBe(saved);
});

test('a saved baseline is refused where a question has been edited, but not where an expected answer has', async ({
  project,
}) => {
  const cwd = folderWith({ 'new.jsonl': answers(0) });
  const evalgraph = commandFor(project, cwd);
  const runWith = (first, outputs) => {
    const items = range(40).map((at) => ({
      id: `c${at}`,
      input: { n: at },
      context: 'A text.',
      expected_output: 'yes',
    }));
    writeFileSync(join(cwd, 'cases.jsonl'), jsonLines(items.with(0, { ...items[0], ...first })));
    return evalgraph(`run cases.jsonl ${outputs} -e exact_match`);
  };
  await runWith({}, 'new.jsonl --save-baseline old.jsonl');

  expect((await runWith({ expected_output: 'no' }, 'old.jsonl new.jsonl')).code).toBe(0);
  for (const edit of [{ input: 'Another question?' }, { context: 'Another text.' }])
    expect(await runWith(edit, 'old.jsonl new.jsonl')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/old\.jsonl, line 1: the item's input or context has changed/),
    });
});

test("users' text stays text in Markdown, JUnit and the terminal", async ({ project }) => {
  const cwd = checkout();
  writeFileSync(join(cwd, 'old.jsonl'), answers(0));
  writeFileSync(join(cwd, 'new.jsonl'), answers(20, '<img src=x> | [a](http://b) @team ]]> \u001b[2J\n# title'));

  const { stdout } = await commandFor(project, cwd)(
    'run evals/cases.csv old.jsonl new.jsonl -e exact_match --markdown r.md --junit r.xml --json-file r.json',
    ['--name', '<b>"x"&'],
  );

  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  expect(read('r.md')).toContain('\\<img src=x\\> \\| \\[a\\]');
  expect(read('r.md')).not.toMatch(/@team|http:\/\/b|^# title/m);
  expect(read('r.xml')).toMatch(
    /<testsuite name="evalgraph: cases" .*<system-out>Gate failed: &lt;b&gt;&quot;x&quot;&amp; against old/s,
  );
  expect(read('r.xml')).not.toMatch(/<img|]]>/);
  expect(stdout + read('r.xml') + read('r.md')).not.toContain('\u001b');
  expect(JSON.parse(read('r.json')).passed).toBe(false);
});

test('git state comes from the checkout without credentials, else from CI, unless switched off', async () => {
  const cwd = folderWith({ 'app.js': '1' });
  const env = { PATH: process.env.PATH };
  const git = (line) => execFileSync('git', line.split(' '), { cwd, env }).toString().trim();
  const ci = { ...env, GITHUB_SHA: 'a'.repeat(40), GITHUB_HEAD_REF: 'fix', GITHUB_REPOSITORY: 'acme/bot' };
  expect(await detectGit(cwd, ci)).toEqual({
    commit: 'a'.repeat(40),
    branch: 'fix',
    remoteUrl: 'https://github.com/acme/bot',
  });
  expect((await detectGit(cwd, { ...env, CI_COMMIT_SHA: 'b'.repeat(40) })).commit).toBe('b'.repeat(40));

  for (const line of ['init -qb trunk', 'add .', '-c user.name=t -c user.email=t@example.com commit -qm first'])
    git(line);
  git('remote add origin https://ci:secret@gitlab.com/acme/bot.git');
  const clean = {
    commit: git('rev-parse HEAD'),
    branch: 'trunk',
    dirty: false,
    remoteUrl: 'https://gitlab.com/acme/bot.git',
  };
  expect(await detectGit(cwd, env)).toEqual(clean);
  writeFileSync(join(cwd, 'app.js'), '2');
  expect(await detectGit(cwd, env)).toEqual({ ...clean, dirty: true });
  expect(await detectGit(cwd, { ...ci, EVALGRAPH_DISABLE_GIT: '1' })).toBeUndefined();
});

test('the command records the commit, but not with --no-git', async ({ project }) => {
  const cwd = checkout();
  writeFileSync(join(cwd, 'o.jsonl'), answers(0));
  const evalgraph = commandFor(project, cwd, { GITHUB_SHA: 'c'.repeat(40) });
  await evalgraph('import dataset evals/cases.csv');

  const label = async (flags) =>
    (await evalgraph(`import outputs o.jsonl --dataset cases ${flags}`)).json().versionLabel;

  expect([await label('--json'), await label('--json --no-git')]).toEqual(['ccccccc', null]);
});

test('a key made by the command works until it is revoked', async () => {
  const server = await startTestServer();
  onTestFinished(server.close);
  const withKey = (key) => commandLine({ env: { EVALGRAPH_URL: server.url, EVALGRAPH_API_KEY: key } });
  const admin = withKey((await withKey('')('keys create admin --scope admin')).stdout.trim());
  const reader = withKey((await admin('keys create reader --scope read')).stdout.trim());

  expect((await withKey('')('list projects')).stderr).toContain('needs an API key');
  expect((await reader('list projects')).code).toBe(0);
  expect((await reader('keys list')).stderr).toContain('admin scope');
  await admin('keys revoke reader');
  expect((await reader('list projects')).stderr).toContain('not valid');
});

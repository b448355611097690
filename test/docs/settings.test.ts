import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { parsePolicy } from '../../src/features/releases/policy.ts';
import { loadConfig } from '../../src/server/config.ts';
import { hostOf } from '../plugin-host/support.ts';
import { folderWith } from '../support/files.ts';
import { examplesIn } from './pages.ts';

/** YAML is evalgraph.yaml unless its page, its keys or a file name in a comment on its first line, says otherwise. */
function kindOf({ page, code }) {
  const file = /^# (\S+\.ya?ml)$/m.exec(code.split('\n')[0])?.[1];
  if (file) return { 'policy.yaml': 'policy', 'evalgraph.yaml': 'config' }[file];
  if (/^jobs:/m.test(code)) return 'workflow';
  if (code.startsWith('kind:')) return 'evaluator';
  return page === 'docs/policies.md' ? 'policy' : 'config';
}
const examplesOf = (kind) => examplesIn('yaml').filter((example) => kindOf(example) === kind);

test.each(examplesOf('policy'))('the policy at $place is accepted', ({ code }) => {
  expect(() => parsePolicy(code)).not.toThrow();
});

test.each(examplesOf('config'))('the evalgraph.yaml at $place is accepted', async ({ code }) => {
  for (const [, name] of code.matchAll(/\$\{env:(\w+)\}/g)) vi.stubEnv(name, 'set');
  const file = join(folderWith({ 'evalgraph.yaml': code }), 'evalgraph.yaml');
  expect(await loadConfig(file, undefined)).not.toEqual(await loadConfig(undefined, undefined));
});

const { host } = hostOf({}, 1);

test.each(examplesOf('evaluator'))('the evaluator at $place is accepted', async ({ code }) => {
  const { kind, config } = parse(code);
  expect(await host.resolveConfig(kind, config)).toMatchObject(config);
});

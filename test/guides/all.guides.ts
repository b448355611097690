import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { startModel } from '../support/model.ts';
import { follow } from './follow.ts';
import { patternOf } from './steps.ts';

/** As the application, it repeats the facts in its prompt. As the judge, it passes every answer. */
const model = await startModel(({ body }) => {
  if (body.response_format) return { reason: 'It is polite.', score: 1, passed: true };
  return /<facts>(.*)<\/facts>/s.exec(body.messages[0].content)[1];
});
const STAND_IN = { OPENAI_API_KEY: 'not-a-real-key', OPENAI_BASE_URL: model.url };
/** npm is offline, except for the guides that install another project's client. */
const DOWNLOADS = { npm_config_offline: 'false', npm_config_prefer_offline: 'true' };
const SETTINGS = { 'from-promptfoo.md': STAND_IN, 'from-langfuse.md': DOWNLOADS, 'failure-to-test.md': DOWNLOADS };

test.each(readdirSync(packagePath('docs/guides')))('%s can be followed', (guide) => follow(guide, SETTINGS[guide]));

test.each([
  ['a figure that differs', 'Gate passed\nrecall 0.51\nEnd\n'],
  ['a line that goes on', 'Gate passed: no\nrecall 0.5\nEnd\n'],
  ['a line that the guide leaves out unmarked', 'Gate passed\nWarning\nrecall 0.5\nEnd\n'],
  ['lines in another order', 'End\nGate passed\nrecall 0.5\n'],
])("a guide's output does not match %s", (_, printed) => {
  const shown = patternOf('Gate passed\nrecall 0.5\n…\nEnd\n');
  expect('Gate passed\nrecall 0.5\nMore\nEnd\n').toMatch(shown);
  expect(printed).not.toMatch(shown);
});

import { escapeUTF8 } from 'entities/escape';
import { reasonOf } from './check.ts';
import type { CheckData } from './data.ts';

/** XML has no way to write most control characters, escaped or not. */
const xml = (text: string): string => escapeUTF8(text.toWellFormed().replace(/[^\P{Cc}\t\n]|[\uFFFE\uFFFF]/gu, ' '));

/**
 * A test case for each check. An unavailable one is an error, never a skip, since it fails the gate.
 * CI systems follow a test by its suite's name, so that holds the dataset and nothing that changes between runs.
 */
export function renderJunit({ passed, headline, checks }: CheckData, dataset: string, details: string): string {
  const cases =
    checks.length > 0 || passed
      ? checks
      : [{ name: 'gate', status: 'FAILED' as const, reason: headline, items: [], actual: null, threshold: null }];
  const count = (status: string): number => cases.filter((check) => check.status === status).length;
  const totals = `tests="${cases.length}" failures="${count('FAILED')}" errors="${count('UNAVAILABLE')}"`;
  const lines = cases.map((check) => {
    const tag = { FAILED: 'failure', UNAVAILABLE: 'error', PASSED: 'system-out' }[check.status];
    const reason = xml(reasonOf(check));
    const message = check.status === 'PASSED' ? '' : ` message="${reason}"`;
    return `    <testcase classname="evalgraph" name="${xml(check.name)}"><${tag}${message}>${reason}</${tag}></testcase>`;
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="evalgraph" ${totals}>`,
    `  <testsuite name="${xml(`evalgraph: ${dataset}`)}" ${totals} skipped="0">`,
    ...lines,
    `    <system-out>${xml(details)}</system-out>`,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

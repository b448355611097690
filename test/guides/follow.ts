import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { freePort } from '../support/process.ts';
import { packedCheckout } from './checkout.ts';
import { stepsOf } from './steps.ts';
import { openTerminal } from './terminal.ts';

const checkout = packedCheckout();
const SETTINGS = {
  DO_NOT_TRACK: '1',
  PYTHONUNBUFFERED: '1',
  UV_PYTHON_DOWNLOADS: 'never',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_offline: 'true',
  npm_config_update_notifier: 'false',
};

async function openPage(url) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  return page;
}

/** Does what a guide says, as printed but for its ports and the place of the checkout. */
export async function follow(guide, env = {}) {
  const ports = { 4000: await freePort(), 8080: await freePort() };
  const markdown = readFileSync(packagePath(`docs/guides/${guide}`), 'utf8')
    .replace(/\b(4000|8080)\b/g, (port) => ports[port])
    .replaceAll('~/evalgraph', checkout);
  const steps = stepsOf(markdown);
  expect(steps).toHaveLength(markdown.match(/^ *```/gm).length / 2);

  const terminal = openTerminal({ ...SETTINGS, EVALGRAPH_PORT: ports[4000], ...env });
  const pages = {};
  let printed = '';
  const actions = {
    write({ name, text }) {
      const file = join(terminal.folder(), name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    },
    edit({ name, before, after }) {
      const parts = readFileSync(join(terminal.folder(), name), 'utf8').split(before);
      expect(parts, `${name} must have this once:\n${before}`).toHaveLength(2);
      actions.write({ name, text: parts.join(after) });
    },
    async run({ commands }) {
      printed = '';
      for (const { line, exitCode, staysUp } of commands) {
        const result = await (staysUp ? terminal.leaveRunning(line) : terminal.run(line));
        if (!staysUp) expect(result.exitCode, `${line}\n${result.output}`).toBe(exitCode);
        printed += result.output;
      }
    },
    read({ shown }) {
      expect.soft(printed).toMatch(shown);
    },
    // A page stays open, so what it shows later has come without a reload.
    async look({ url, shown }) {
      pages[url] ??= await openPage(url);
      await expect.poll(async () => `${await pages[url].innerText('body')}\n`.replaceAll('\t', '  ')).toMatch(shown);
    },
  };
  for (const step of steps) await actions[step.kind](step);
}

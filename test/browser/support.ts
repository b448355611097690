import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { AxeBuilder } from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { test as base, expect, inject } from 'vitest';
import { Api } from '../support/server.ts';

export const demo = inject('demo');
export const api = new Api(demo.url);

export const readProject = (slug, selection) => api.request(`{ project(slug: "${slug}") { ${selection} } }`);

/** Leaves a context as a new one would be, but for its cache of the dashboard's files and their compiled code. */
async function clean(context, origins) {
  const [blank, ...pages] = context.pages();
  await Promise.all(pages.map((page) => page.close()));
  await context.clearCookies();
  const session = await context.newCDPSession(blank);
  for (const origin of origins) await session.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' });
  await session.detach();
}

/** A test fails if its page logs an error, which a breach of the content security policy does too. */
export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from its pattern.
    async ({}, use) => {
      // With no graphics card, Chromium would spend CPU on emulating one.
      const args = ['--disable-gpu'];
      const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium', args });
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],
  /** A new context costs Chromium a window and a cold cache, so tests share one. A blank page keeps its window open. */
  sharedContext: [
    async ({ browser }, use) => {
      const context = await browser.newContext({ baseURL: demo.url, viewport: { width: 1360, height: 900 } });
      context.setDefaultTimeout(60_000);
      await context.newPage();
      await use(context);
    },
    { scope: 'worker' },
  ],
  /** The HTTP statuses that a file's tests provoke. The browser logs each as an error. */
  expectedStatuses: '',
  /** A pattern for other errors that they provoke. */
  expectedErrors: '',
  async page({ sharedContext: context, expectedStatuses, expectedErrors }, use) {
    const errors = [];
    const origins = new Set();
    const isExpected = (text) =>
      expectedStatuses.split(' ').includes(/status of (\d+)/.exec(text)?.[1]) ||
      (expectedErrors && text.match(expectedErrors));
    const listeners = Object.entries({
      console: (message) => message.type() === 'error' && !isExpected(message.text()) && errors.push(message.text()),
      weberror: (thrown) => errors.push(thrown.error().message),
      page: (page) =>
        page.on('framenavigated', (frame) => /^http/.test(frame.url()) && origins.add(new URL(frame.url()).origin)),
    });
    for (const [event, listener] of listeners) context.on(event, listener);
    await use(await context.newPage());
    await clean(context, origins);
    for (const [event, listener] of listeners) context.off(event, listener);
    expect(errors).toEqual([]);
  },
});

const axePath = createRequire(import.meta.resolve('@axe-core/playwright')).resolve('axe-core/axe.min.js');
const AXE = readFileSync(axePath, 'utf8');

export async function expectAccessible(page) {
  // By itself the builder would send and compile its 1.3 MB copy of axe twice for every check.
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  // Preloading fetches the style sheets, and the legacy mode needs no second page.
  const { violations } = await new AxeBuilder({ page, axeSource: 'null' })
    .options({ preload: false, resultTypes: ['violations'] })
    .setLegacyMode()
    .analyze();
  const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`))).toEqual([]);
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: typeof name === 'string' });
export const shows = (scope, text) => scope.getByText(text).first().waitFor();

/** Whether the element is on the screen and uncovered, with no scrolling. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

/** As when the reader comes back to the tab. An idle page does the same check every ten seconds. */
export const returnTo = (page) => page.evaluate("dispatchEvent(new Event('focus'))");

import { AxeBuilder } from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { test as base, expect, inject } from 'vitest';
import { Api } from '../support/server.ts';

export const demo = inject('demo');
export const api = new Api(demo.url);

export const readProject = (slug, selection) => api.request(`{ project(slug: "${slug}") { ${selection} } }`);

/** A test fails if its page logs an error, which a breach of the content security policy does too. */
export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from its pattern.
    async ({}, use) => {
      const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
      await use(browser);
      await browser.close();
    },
    { scope: 'file' },
  ],
  /** The HTTP statuses that a file's tests provoke. The browser logs each as an error. */
  expectedStatuses: '',
  /** A pattern for other errors that they provoke. */
  expectedErrors: '',
  async page({ browser, expectedStatuses, expectedErrors }, use) {
    const context = await browser.newContext({ baseURL: demo.url, viewport: { width: 1360, height: 900 } });
    const errors = [];
    const isExpected = (text) =>
      expectedStatuses.split(' ').includes(/status of (\d+)/.exec(text)?.[1]) ||
      (expectedErrors && text.match(expectedErrors));
    context.on(
      'console',
      (message) => message.type() === 'error' && !isExpected(message.text()) && errors.push(message.text()),
    );
    context.on('weberror', (thrown) => errors.push(thrown.error().message));
    context.setDefaultTimeout(20_000);
    await use(await context.newPage());
    await context.close();
    expect(errors).toEqual([]);
  },
});

export async function expectAccessible(page) {
  // Preloading fetches the style sheets, and the legacy mode needs no second page.
  const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
  const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`))).toEqual([]);
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: typeof name === 'string' });
export const shows = (scope, text) => scope.getByText(text).first().waitFor();

/** As when the reader comes back to the tab. An idle page does the same check every ten seconds. */
export const returnTo = (page) => page.evaluate("dispatchEvent(new Event('focus'))");

import { expect, onTestFinished } from 'vitest';
import { Project, range } from '../support/project.ts';
import { sendTurns } from '../support/turns.ts';
import { api, button, demo, expectAccessible, shows, test } from './support.ts';

const HOUR_MS = 3_600_000;

/** Ten days of traffic. The second release is more toxic, and one of its calls has no price. */
async function withTraffic() {
  const project = await Project.create(api);
  const turns = range(120).map((at) => ({
    at: (at - 119) * 2 * HOUR_MS,
    release: at < 60 ? 'v1' : 'v2',
    user: `user-${at % 40}`,
    input: `Question ${at}`,
    ms: 400 + ((at * 37) % 300),
    model: at % 4 ? 'small' : 'large',
    cost: at === 119 ? undefined : at % 4 ? 0.01 : 0.25,
    attributes: { metadata: JSON.stringify({ plan: at % 10 ? 'free' : 'pro' }) },
    scores: { toxicity: (at < 60 ? 0.1 : 0.4) + (at % 7) / 50 },
  }));
  await sendTurns(project, turns);
  return project;
}

async function look(page, name) {
  await expectAccessible(page);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
}

test("groups are sorted and lead to their traces, by the days of the browser's time zone", async ({ browser }) => {
  const { slug } = await withTraffic();
  const page = await browser.newPage({
    baseURL: demo.url,
    timezoneId: 'Asia/Kolkata',
    viewport: { width: 1280, height: 1000 },
  });
  onTestFinished(() => page.close());
  const rows = page.getByRole('table', { name: 'Groups' }).getByRole('row');

  await page.goto(`/p/${slug}/analytics`);
  await shows(page, 'Partial: no price for 1 call');
  await page.getByRole('columnheader', { name: 'Score: toxicity' }).waitFor();
  await page.evaluate("document.documentElement.style.fontSize = '24px'");
  const clipped = (figures) => figures.filter((figure) => figure.scrollWidth > figure.clientWidth).length;
  expect(await page.locator('.time-chart strong').evaluateAll(clipped)).toBe(0);
  await page.evaluate("document.documentElement.style.fontSize = ''");
  await expect.poll(() => rows.nth(1).textContent(), { timeout: 20_000 }).toMatch(/^small90.*≥ \$0\.89/);
  await button(page, 'Cost').click();
  await expect.poll(() => rows.nth(1).textContent(), { timeout: 20_000 }).toMatch(/^large30.*\$7\.50/);

  await page.getByLabel('Group by').selectOption('DAY');
  await page.getByRole('columnheader', { name: 'Day' }).waitFor();
  await look(page, 'analytics-traffic');
  const [, day, count] = await rows.nth(1).getByRole('cell').allTextContents();
  await rows.nth(1).getByRole('link').click();
  const traces = page.getByRole('table', { name: 'Traces' }).getByRole('row');
  await expect.poll(() => traces.count(), { timeout: 20_000 }).toBe(Number(count) + 1);
  expect(new URL(page.url()).searchParams.get('from')).toBe(new Date(`${day}T00:00+05:30`).toISOString());

  await page.goto(`/p/${slug}/analytics?by=metadata.plan`);
  await page.getByRole('link', { name: 'pro', exact: true }).click();
  await expect.poll(() => traces.count(), { timeout: 20_000 }).toBe(13);
});

test('the two latest releases are compared, and a score is worse once its direction is stated', async ({ page }) => {
  const { slug } = await withTraffic();
  await page.goto(`/p/${slug}/analytics/releases`);
  await shows(page, 'v2 differs from v1 on toxicity');
  await page.getByLabel('Which way toxicity is better').selectOption('lower');
  await shows(page, 'v2 is worse than v1 on toxicity');
  await shows(page, 'the sides ran at different times');
  await look(page, 'analytics-releases');
});

test('a partial cost, an order that sorts nothing and a choice of failures do not mislead', async ({ page }) => {
  const { slug } = await withTraffic();
  await page.goto(`/p/${slug}`);
  await shows(page, 'This project has traces');
  await expectAccessible(page);

  await page.goto(`/p/${slug}/traces?range=30d&sort=score.tone`);
  await shows(page.locator('[data-measure=costUsd]'), '≥ $8.39');
  await shows(page, 'None of these traces has a number for “tone”');

  await page.goto(`/p/${slug}/analytics/releases?show=errors`);
  await shows(page, 'v2 differs from v1 on toxicity');
  expect(await page.getByText('Failed a score').count()).toBe(0);
});

test('the custom dashboard shows figures by day and by model', async ({ page }) => {
  const { slug } = await withTraffic();
  await page.goto(`${demo.otherOrigin}/dashboard.html`);
  await page.getByLabel('Server').fill(demo.url);
  await page.getByLabel('Project').fill(slug);
  await button(page, 'Connect').click();

  await shows(page.locator('#days'), /toxicity 0\.4\d \[/);
  expect(await page.locator('#days tr').count()).toBeOneOf([6, 7]);
  expect(await page.locator('#models tr').allTextContents()).toEqual([
    expect.stringMatching(/^large\d+\$/),
    expect.stringMatching(/^small\d+at least \$/),
  ]);
  await look(page, 'custom-dashboard');
});

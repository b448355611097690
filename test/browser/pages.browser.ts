import { expect } from 'vitest';
import { findClipped } from './layout.ts';
import { demo, expectAccessible, readProject, shows, test } from './support.ts';

const { dataset, experiment, traces, audits, experiments, arenas } = await readProject(
  'demo',
  `dataset(name: "support-bot") { id version { number } } experiment(name: "friendly") { id } experiments { totalCount }
  traces(first: 1, filter: { score: { passed: false } }) { nodes { traceId } } audits { nodes { id } } arenas { nodes { id } }`,
);

/** Each page, with something that only the demo's data puts on it. */
const PAGES = {
  projects: ['/', 'demo'],
  home: ['/p/demo', 'friendly'],
  datasets: ['/p/demo/datasets', 'support-bot'],
  dataset: [`/p/demo/datasets/${dataset.id}`, 'return-window'],
  experiments: ['/p/demo/experiments', 'keywords'],
  experiment: [`/p/demo/experiments/${experiment.id}`, 'groundedness'],
  compare: [demo.comparison, 'stemmed is better than keywords'],
  playground: ['/p/demo/playground', 'Try it on one item'],
  decisions: ['/p/demo/decisions', 'May ship'],
  aliases: ['/p/demo/aliases', 'support-bot'],
  arenas: ['/p/demo/arenas', 'routing'],
  arena: [`/p/demo/arenas/${arenas.nodes[0].id}`, 'Disqualified'],
  analytics: ['/p/demo/analytics', 'Latency, median'],
  releases: ['/p/demo/analytics/releases', 'no randomised trial'],
  traces: ['/p/demo/traces', 'answer-question'],
  trace: [`/p/demo/traces/${traces.nodes[0].traceId}`, 'simulated/word-overlap'],
  queue: ['/p/demo/live', 'The judge failed it'],
  interactions: ['/p/demo/live/interactions', 'groundedness'],
  calibration: ['/p/demo/live/calibration', 'Corrected pass rate'],
  audit: [`/p/demo/live/audits/${audits.nodes[0].id}`, 'Corrected pass rate'],
  activity: ['/p/demo/activity', 'Moved the alias'],
  evaluators: ['/p/demo/settings', 'word_limit'],
  'metrics-sets': ['/p/demo/settings/metrics-sets', 'live v1'],
  'app-configs': ['/p/demo/settings/app-configs', 'staging'],
  policies: ['/p/demo/settings/policies', 'key_facts'],
  'live-rules': ['/p/demo/settings/live-rules', 'environment: production'],
  members: ['/p/demo/settings/members', 'This server is open'],
  people: ['/people', 'No accounts yet'],
  'server-activity': ['/activity', 'Moved the alias'],
  keys: ['/p/demo/settings/keys', 'No keys yet'],
  project: ['/p/demo/settings/project', 'Model cache'],
};

const LOOKS = [
  { colorScheme: 'light', width: 1280 },
  { colorScheme: 'dark', width: 390 },
];

test.for(Object.keys(PAGES))(
  'the page %s is filled and accessible, light or dark, wide or narrow, in large text too',
  async (name, { page }) => {
    const [path, text] = PAGES[name];
    await page.goto(path);
    await page.getByRole('main').getByText(text).filter({ visible: true }).first().waitFor();
    await expect.poll(() => page.getByLabel('Loading').count()).toBe(0);

    const browserSettings = await page.context().newCDPSession(page);
    await page.setViewportSize({ width: 1280, height: 900 });
    for (const standard of [24, 16]) {
      await browserSettings.send('Page.setFontSizes', { fontSizes: { standard } });
      await page.waitForFunction(`getComputedStyle(document.documentElement).fontSize === '${standard}px'`);
      if (process.env.SCREENSHOTS && standard > 16)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-large.png` });
      await expect
        .poll(() => page.evaluate(findClipped), { message: `${standard} px text`, timeout: 5_000 })
        .toEqual([]);
    }

    for (const { colorScheme, width } of LOOKS) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
      await expectAccessible(page);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
    }
  },
);

test('"Open in GraphiQL" brings the query and its variables', async ({ page }) => {
  await page.goto('/p/demo/settings/policies');
  await page.goto(await page.getByRole('link', { name: 'Open in GraphiQL' }).getAttribute('href'));
  await shows(page.getByLabel('Variables'), '"demo"');

  await page.getByRole('button', { name: /Execute query/ }).click();

  await shows(page.getByLabel('Result Window'), '"release"');
});

test('the weight sliders re-rank an arena, and the address keeps them', async ({ page }) => {
  const first = () => page.getByRole('table', { name: 'Leaderboard' }).getByRole('link').first().textContent();
  const weigh = (name, value) => page.getByLabel(`Weight of ${name}`).fill(String(value));
  await page.goto(PAGES.arena[0]);

  await weigh('cost', 0);
  await weigh('latency', 0);
  await expect.poll(first, { timeout: 20_000 }).toBe('simulated-large');
  await weigh('cost', 100);
  await weigh('accuracy', 0);
  await expect.poll(first, { timeout: 20_000 }).toBe('simulated-medium');

  await page.reload();
  expect(await first()).toBe('simulated-medium');
});

test('a second run of the demo adds nothing', () => {
  expect([experiments.totalCount, dataset.version.number, audits.nodes.length]).toEqual([10, 2, 1]);
});

test('the demo has an agent whose tool calls are scored, and a monitor that has fired', async ({ page }) => {
  const { experiment: agent } = await readProject('demo', 'experiment(name: "agent-hasty") { id }');
  await page.goto(`/p/demo/experiments/${agent.id}?item=A101`);
  await shows(page, 'Conversation: 5 messages, 1 tool call');
  await shows(page, 'First difference');

  await page.goto('/p/demo/monitors');
  await page.getByRole('link', { name: 'grounded-answers' }).click();
  await shows(page, /^Fired$/);
});

test('the demo prints its verdict and the change behind it', () => {
  expect(demo.printed).toContain('Gate passed: stemmed against keywords, 6 checks');
  expect(demo.printed).toMatch(/top_hit +0\.528 +0\.972 +\+0\.444 .* improved: 16 better, 0 worse/);
});

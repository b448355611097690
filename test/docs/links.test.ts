import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { pages } from './pages.ts';

const proseOf = (text) => text.replace(/^```.*?^```/gms, '');
const linksIn = (text) =>
  proseOf(text)
    .replace(/`[^`\n]*`/g, '')
    .match(/(?<=\]\()(?!\w+:)[^)\s]+/g) ?? [];

/** As GitHub makes them from headings. */
const anchorsIn = (text) =>
  (proseOf(text).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
const anchors = new Map(pages.map(({ page, text }) => [page, anchorsIn(text)]));

test.each(pages)('the links of $page lead to a file and a heading', ({ page, text }) => {
  const broken = linksIn(text).filter((link) => {
    const [path, anchor] = link.split('#');
    const file = path ? posix.join(posix.dirname(page), path) : page;
    return anchor ? !anchors.get(file)?.includes(anchor) : !existsSync(packagePath(file));
  });
  expect(broken).toEqual([]);
});

test('the README lists every guide', () => {
  const guides = pages.map(({ page }) => page).filter((page) => page.startsWith('docs/guides/'));
  const listed = linksIn(pages.find(({ page }) => page === 'README.md').text);
  expect(listed.filter((link) => link.startsWith('docs/guides/')).sort()).toEqual(guides.sort());
});

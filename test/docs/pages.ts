import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package.ts';

const under = (folder) => readdirSync(packagePath(folder), { recursive: true }).map((file) => `${folder}/${file}`);

export const pages = ['README.md', ...under('docs'), ...under('examples')]
  .filter((page) => page.endsWith('.md'))
  .map((page) => ({ page, text: readFileSync(packagePath(page), 'utf8') }));

/** The fenced examples in some languages, from every page. */
export function examplesIn(...languages) {
  const examples = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)]
      .filter(([, language]) => languages.includes(language))
      .map(({ 2: code, index }) => ({ page, code, place: `${page}:${text.slice(0, index).split('\n').length}` })),
  );
  if (examples.length === 0) throw new Error(`No page has an example in ${languages.join(' or ')}.`);
  return examples;
}

/** The first example on a page that holds some text, in JavaScript or TypeScript unless a language is named. */
export function programWith(page, text, language) {
  const example = examplesIn(...(language ? [language] : ['js', 'ts'])).find(
    (example) => example.page === page && example.code.includes(text),
  );
  if (!example) throw new Error(`${page} has no example with "${text}".`);
  return example.code;
}

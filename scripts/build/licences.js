import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^[^\0]*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)([.-].*)?$/i;

function sectionOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const by = author ? ` Its author is ${author.name ?? author}.` : '';
  const body = texts.join('\n\n') || `The package names its licence and holds no copy of it.${by}`;
  return `## ${name} ${version}${license ? ` (${license})` : ''}\n\n${body}\n`;
}

/** The licence and notices of each package that one of these files belongs to, in Markdown. */
export function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const sections = [...new Set([...folders].map(sectionOf))].sort();
  return ['# Licences of the bundled libraries\n', ...sections].join('\n');
}

import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.ts';
import { examplesIn, pages } from './pages.ts';

const modules = Object.values(import.meta.glob('../../src/cli/commands/*.ts', { eager: true }));
const family = (command) => [command, ...command.commands.flatMap(family)];

/** The real commands, which read their arguments and then do nothing. */
function idleProgram() {
  const program = new Command('evalgraph').exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  for (const [name, add] of modules.flatMap(Object.entries)) if (name.endsWith('Command')) add(program);
  for (const command of family(program)) if (command.commands.length === 0) command.action(() => {});
  return program;
}

function refusalOf(line) {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/(["'])(.*?)\1/g, '$2'));
  try {
    idleProgram().parse(words.slice(1), { from: 'user' });
  } catch (error) {
    if (error.exitCode !== 0) return error;
  }
}

const stepsOf = (yaml) =>
  Object.values(parse(yaml).jobs ?? {}).flatMap(({ steps }) => steps.map(({ run }) => run ?? ''));
const scripts = [
  ...examplesIn('sh'),
  ...examplesIn('yaml').map(({ place, code }) => ({ place, code: stepsOf(code).join('\n') })),
];
const commandsIn = (script) =>
  script.replaceAll('\\\n', ' ').match(/(?<=^(?:\w+=\S+ +)*(?:npx )?|&& (?:npx )?)evalgraph .*?(?= +[#>|&]|$)/gm) ?? [];

test.each(scripts.flatMap(({ place, code }) => commandsIn(code).map((line) => ({ place, line }))))(
  'the command at $place is accepted: $line',
  ({ line }) => expect(refusalOf(line)?.message).toBeUndefined(),
);

test.each(pages)('the commands and npm scripts that $page mentions exist', ({ text }) => {
  const refused = (text.match(/(?<=`(?:npx )?)evalgraph [a-z][^`]*/g) ?? [])
    .map(refusalOf)
    // A sentence may name a command without its arguments.
    .filter((error) => error && !/^commander\.(missing|help)/.test(error.code));
  expect(refused.map(({ message }) => message)).toEqual([]);

  const { scripts } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  expect((text.match(/(?<=npm run )[\w:-]+/g) ?? []).filter((name) => !(name in scripts))).toEqual([]);
});

// These pages also name the flags of the repository's own scripts.
const FOR_MAINTAINERS = ['docs/architecture.md', 'docs/performance.md'];

test.each(pages.filter(({ page }) => !FOR_MAINTAINERS.includes(page)))(
  'the flags that $page mentions exist',
  ({ text }) => {
    const flags = ['--help', ...family(idleProgram()).flatMap(({ options }) => options.map(({ long }) => long))];
    expect((text.match(/(?<=`)--[a-z-]+/g) ?? []).filter((flag) => !flags.includes(flag))).toEqual([]);
  },
);

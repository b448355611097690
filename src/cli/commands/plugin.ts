import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { badInput, conflict } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { graphql } from '../../sdk/graphql.ts';
import { EXIT } from '../exit.ts';
import { writeWhole } from '../files.ts';
import { type ClientOptions, examples, oneOf, withConnection } from '../options.ts';
import { show, table } from '../output.ts';
import { TEMPLATES, type Template } from '../plugin-templates.ts';
import { tryCommand } from '../plugin-try.ts';
import { PYTHON_TEMPLATES } from '../python-templates.ts';
import { inSession } from '../session.ts';

const Plugins = graphql(`
  query Plugins {
    evaluatorKinds { kind version description scope uses needs builtIn file sourceHash configSchema source isolated network secrets files }
    pluginProblems { file kind message }
  }
`);

interface NewOptions {
  dir: string;
  type: keyof typeof TEMPLATES;
  python?: boolean;
}

type Scaffold = Template & { pluginFile: string; testFile: string; testCommand: string };

function scaffoldOf(kind: string, { dir, type, python }: NewOptions): Scaffold {
  if (!python) {
    const stem = kind.replaceAll('_', '-');
    const testFile = join(dir, `${stem}.test.mjs`);
    const testCommand = `node --test ${testFile}    (with evalgraph installed in this project)`;
    return { ...TEMPLATES[type](kind, `${stem}.mjs`), pluginFile: join(dir, `${stem}.mjs`), testFile, testCommand };
  }
  if (type === 'RUN') throw badInput('A run evaluator is written in TypeScript or JavaScript. Leave out --python.');
  const module = `${kind}_evaluator`;
  // A file whose name starts with test_ is pytest's, and would not be loaded.
  if (module.startsWith('test_')) throw badInput(`${module}.py would be taken for a test. Choose another kind.`);
  const testFile = join(dir, `test_${module}.py`);
  const testCommand = `pytest ${testFile}    (with the Python package evalgraph installed)`;
  return { ...PYTHON_TEMPLATES[type](kind, module), pluginFile: join(dir, `${module}.py`), testFile, testCommand };
}

async function createPlugin(name: string, options: NewOptions): Promise<void> {
  if (!/^[a-z][\w-]{0,63}$/i.test(name))
    throw badInput(
      `${quoted(name)} will not do as a kind. Use up to 64 letters, digits, "_" and "-", starting with a letter.`,
    );
  const { dir, type } = options;
  const kind = name.replaceAll('-', '_');
  const { plugin, test, pluginFile, testFile, testCommand } = scaffoldOf(kind, options);
  const taken = [pluginFile, testFile].find(existsSync);
  if (taken) throw conflict(`${taken} already exists.`);
  await writeWhole(pluginFile, [plugin]);
  await writeWhole(testFile, [test]);
  console.log(`Wrote ${pluginFile} and its test.

Score with it:  evalgraph run cases.csv outputs.jsonl --plugins ${dir} -e ${kind}${type === 'JUDGE' ? ' --judge MODEL' : ''}
Test it:        ${testCommand}`);
}

export function pluginCommand(program: Command): void {
  const plugin = program
    .command('plugin')
    .summary('make or try a plugin, or see which ones load')
    .description('Makes, lists and tries evaluator plugins.');
  plugin
    .command('new')
    .description('Writes a working evaluator and a test of it.')
    .argument('<kind>', 'its name, such as word_limit')
    .option('--dir <dir>', 'the folder', 'evaluators')
    .option(
      '--type <type>',
      'code, judge (it asks a model) or run (it sums up an experiment)',
      oneOf(['CODE', 'JUDGE', 'RUN']),
      'CODE',
    )
    .option('--python', 'write it in Python instead of JavaScript')
    .addHelpText('after', examples('plugin new courtesy --type judge', 'plugin new word_limit --python'))
    .action(createPlugin);

  tryCommand(plugin);

  withConnection(
    plugin
      .command('list')
      .description('Shows what loaded, and why anything did not. Exits with 2 if a plugin failed to load.'),
  )
    .addHelpText('after', examples('plugin list --plugins evaluators'))
    .action((options: ClientOptions) =>
      inSession(options, async ({ api }) => {
        const data = await api.request(Plugins, {});
        const rows = data.evaluatorKinds.map(
          ({ kind, version, scope, uses, builtIn, file, isolated, network, secrets }) => [
            kind,
            version,
            [...(scope === 'RUN' ? ['all results'] : []), ...uses, ...secrets.map((name) => `secret ${name}`)].join(
              ', ',
            ),
            builtIn ? 'built in' : `${file}${isolated ? ` (isolated, ${network ? 'with' : 'no'} network)` : ''}`,
          ],
        );
        const problems = data.pluginProblems.map(({ file, message }) => `${file}: ${message}`);
        const trouble = [
          { kind: 'heading', text: 'Did not load' } as const,
          { kind: 'list', items: problems } as const,
        ];
        await show(options, data, [
          ...table(['kind', 'version', 'uses', 'from'], rows),
          ...(problems.length > 0 ? trouble : []),
        ]);
        if (problems.length > 0) process.exitCode = EXIT.badInput;
      }),
    );
}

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
import { TEMPLATES } from '../plugin-templates.ts';
import { inSession } from '../session.ts';

const Plugins = graphql(`
  query Plugins {
    evaluatorKinds { kind version description scope uses needs builtIn file sourceHash configSchema }
    pluginProblems { file message }
  }
`);

async function createPlugin(name: string, { dir, type }: { dir: string; type: keyof typeof TEMPLATES }): Promise<void> {
  if (!/^[a-z][\w-]{0,63}$/i.test(name))
    throw badInput(
      `${quoted(name)} will not do as a kind. Use up to 64 letters, digits, "_" and "-", starting with a letter.`,
    );
  const kind = name.replaceAll('-', '_');
  const stem = name.replaceAll('_', '-');
  const { plugin, test } = TEMPLATES[type](kind, `${stem}.mjs`);
  const pluginFile = join(dir, `${stem}.mjs`);
  const testFile = join(dir, `${stem}.test.mjs`);
  const taken = [pluginFile, testFile].find(existsSync);
  if (taken) throw conflict(`${taken} already exists.`);
  await writeWhole(pluginFile, [plugin]);
  await writeWhole(testFile, [test]);
  console.log(`Wrote ${pluginFile} and its test.

Score with it:  evalgraph run cases.csv outputs.jsonl --plugins ${dir} -e ${kind}${type === 'JUDGE' ? ' --judge MODEL' : ''}
Test it:        node --test ${testFile}    (with evalgraph installed in this project)`);
}

export function pluginCommand(program: Command): void {
  const plugin = program
    .command('plugin')
    .summary('make a plugin, or see which ones load')
    .description('Makes and lists evaluator plugins.');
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
    .addHelpText('after', examples('plugin new courtesy --type judge'))
    .action(createPlugin);

  withConnection(
    plugin
      .command('list')
      .description('Shows what loaded, and why anything did not. Exits with 2 if a plugin failed to load.'),
  )
    .addHelpText('after', examples('plugin list --plugins evaluators'))
    .action((options: ClientOptions) =>
      inSession(options, async ({ api }) => {
        const data = await api.request(Plugins, {});
        const rows = data.evaluatorKinds.map(({ kind, version, scope, uses, builtIn, file }) => [
          kind,
          version,
          [...(scope === 'RUN' ? ['all results'] : []), ...uses].join(', '),
          builtIn ? 'built in' : file,
        ]);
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

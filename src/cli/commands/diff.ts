import type { Command } from 'commander';
import { excerpt } from '../../reports/blocks.ts';
import { graphql } from '../../sdk/graphql.ts';
import { type ClientOptions, examples, wholeNumber, withConnection } from '../options.ts';
import { show, table } from '../output.ts';
import { inSession } from '../session.ts';

const Diff = graphql(`
  query Diff($slug: String!, $name: String!, $from: Int!, $to: Int, $limit: Int!) {
    project(slug: $slug) {
      dataset(name: $name) {
        diff(from: $from, to: $to) {
          from { number } to { number } added removed changed
          items(first: $limit) { nodes { key change changedFields before { input } after { input } } }
        }
      }
    }
  }
`);

export function diffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('show what changed between two versions of a dataset')
    .argument('<dataset>')
    .argument('<from>', 'a version number', wholeNumber(1))
    .argument('[to]', 'the latest unless given', wholeNumber(1))
    .option('--limit <n>', 'how many items to list', wholeNumber(0, 1000), 50);
  withConnection(command)
    .addHelpText('after', examples('diff support 1 2'))
    .action((name: string, from: number, to: number | undefined, options: ClientOptions & { limit: number }) =>
      inSession(options, async (session) => {
        const { project } = await session.api.request(Diff, {
          slug: session.slug,
          name,
          from,
          to,
          limit: options.limit,
        });
        const { diff } = await session.found(project?.dataset, 'DATASET', name);
        const text = `Version ${from} to ${diff.to.number}: ${diff.added} added, ${diff.removed} removed, ${diff.changed} changed.`;
        const rows = diff.items.nodes.map(({ key, change, changedFields, before, after }) => [
          change.toLowerCase(),
          key,
          changedFields.join(', '),
          excerpt((after ?? before)?.input ?? '', 80),
        ]);
        await show(options, diff, [
          { kind: 'text', text },
          ...(rows.length > 0 ? table(['change', 'key', 'fields', 'input'], rows) : []),
        ]);
      }),
    );
}

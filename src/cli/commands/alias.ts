import type { Command } from 'commander';
import { graphql } from '../../sdk/graphql.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession, requireStoredData } from '../session.ts';

const SetAlias = graphql(
  `mutation SetAlias($input: SetExperimentAliasInput!) { setExperimentAlias(input: $input) { name experiment { id name } } }`,
);
const History = graphql(`
  query History($slug: String!, $name: String!) {
    project(slug: $slug) { experimentAliasHistory(name: $name) { nodes { createdAt experimentName previousName movedBy note } } }
  }
`);

export function aliasCommand(program: Command): void {
  const command = program.command('alias').description('point a name such as "main" at an experiment');
  const set = command
    .command('set')
    .description('Creates or moves an alias, with no check. To move it only on a pass, use "check --promote".')
    .argument('<alias>')
    .argument('<experiment>')
    .option('--force', 'allow a move to another dataset or metrics set')
    .option('--note <text>', 'why, for its history');
  withConnection(set)
    .addHelpText('after', examples('alias set main rerank-v2'))
    .action(
      (
        name: string,
        reference: string,
        { force, note, ...options }: ClientOptions & { force?: boolean; note?: string },
      ) => {
        requireStoredData(options, '"alias set"');
        return inSession(options, async (session) => {
          const { setExperimentAlias: alias } = await session.api.request(SetAlias, {
            input: { name, experimentId: (await session.experiment(reference)).id, force, note },
          });
          await show(options, alias, `${alias.name} now points at ${alias.experiment.name}.`);
        });
      },
    );

  withConnection(command.command('history').description("Shows an alias's last 100 moves.").argument('<alias>'))
    .addHelpText('after', examples('alias history main'))
    .action((name: string, options: ClientOptions) =>
      inSession(options, async (session) => {
        const nodes = (await session.api.request(History, { slug: session.slug, name })).project?.experimentAliasHistory
          .nodes;
        const moves = await session.found(nodes?.length ? nodes : null, 'ALIAS', name);
        const rows = moves.map((move) => [
          when(move.createdAt),
          move.previousName,
          move.experimentName ?? '(deleted)',
          move.movedBy,
          move.note,
        ]);
        await show(options, moves, table(['moved (UTC)', 'from', 'to', 'by', 'note'], rows));
      }),
    );
}

import { Argument, type Command } from 'commander';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { findDataset } from '../importing.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

const FindAlias = graphql(
  `query FindAlias($slug: String!, $name: String!) { project(slug: $slug) { experimentAlias(name: $name) { id } } }`,
);

const DELETIONS = {
  experiment: graphql(`mutation DeleteExperiment($id: ID!) { deletion: deleteExperiment(id: $id) { deletedId } }`),
  dataset: graphql(`mutation DeleteDataset($id: ID!) { deletion: deleteDataset(id: $id) { deletedId } }`),
  alias: graphql(`mutation DeleteAlias($id: ID!) { deletion: deleteExperimentAlias(id: $id) { deletedId } }`),
};

type What = keyof typeof DELETIONS;

async function find(session: Session, what: What, name: string): Promise<{ id: string } | null | undefined> {
  if (what === 'experiment') return (await session.lookUp(name)).named;
  if (what === 'dataset') return findDataset(session, name);
  return (await session.api.request(FindAlias, { slug: session.slug, name })).project?.experimentAlias;
}

export function deleteCommand(program: Command): void {
  const command = program
    .command('delete')
    .description('delete an experiment, a dataset or an alias, unless something refers to it')
    .addArgument(new Argument('<what>').choices(Object.keys(DELETIONS)))
    .argument('<name>', 'of several experiments with one name, the newest');
  withConnection(command)
    .addHelpText('after', examples('delete experiment first-try'))
    .action((what: What, name: string, options: ClientOptions) =>
      inSession(options, async (session) => {
        const { id } = await session.found(await find(session, what, name), what, name);
        await show(
          options,
          (await session.api.request(DELETIONS[what], { id })).deletion,
          `Deleted the ${what} ${name}.`,
        );
      }),
    );
}

import { Argument, type Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

const DELETIONS = {
  experiment: graphql(`mutation DeleteExperiment($id: ID!) { deletion: deleteExperiment(id: $id) { deletedId } }`),
  dataset: graphql(`mutation DeleteDataset($id: ID!) { deletion: deleteDataset(id: $id) { deletedId } }`),
  alias: graphql(`mutation DeleteAlias($id: ID!) { deletion: deleteExperimentAlias(id: $id) { deletedId } }`),
};

const FindRun = graphql(`
  query FindRun($id: ID!, $name: String!) {
    node(id: $id) { __typename ... on Experiment { runs { name } runHistory(name: $name, first: 1) { nodes { id } } } }
  }
`);
const DeleteRun = graphql(`mutation DeleteRun($id: ID!) { deletion: deleteEvaluationRun(id: $id) { deletedId } }`);
const DeleteMetric = graphql(`
  mutation DeleteMetric($id: ID!, $name: String!) {
    experiment: deleteMetricRuns(input: { experimentId: $id, name: $name }) { id name runs { name } }
  }
`);

interface DeleteOptions extends ClientOptions {
  experiment?: string;
}

type What = keyof typeof DELETIONS;

const KINDS = { experiment: 'EXPERIMENT_ITSELF', dataset: 'DATASET', alias: 'ALIAS' } as const;

async function deleteNamed(session: Session, what: What, name: string, options: DeleteOptions): Promise<void> {
  if (options.experiment !== undefined) throw badInput('--experiment is only for deleting a run or a metric.');
  const { id } = await session.resolve(KINDS[what], name);
  await show(options, (await session.api.request(DELETIONS[what], { id })).deletion, `Deleted the ${what} ${name}.`);
}

async function deleteRuns(
  session: Session,
  what: 'run' | 'metric',
  name: string,
  options: DeleteOptions,
): Promise<void> {
  if (options.experiment === undefined) throw badInput(`Say whose ${what} to delete, with --experiment.`);
  const { id, name: owner } = await session.experiment(options.experiment);
  if (what === 'metric') {
    const { experiment } = await session.api.request(DeleteMetric, { id, name });
    return show(options, experiment, `Deleted every run of ${name} in ${owner}.`);
  }
  const { node } = await session.api.request(FindRun, { id, name });
  const experiment = node?.__typename === 'Experiment' ? node : undefined;
  const run = experiment?.runHistory.nodes[0];
  if (!run) {
    const names = experiment?.runs.map((known) => known.name) ?? [];
    throw notFound(`${quoted(owner)} has no run of ${quoted(name)}.${didYouMean(name, names)}`);
  }
  const { deletion } = await session.api.request(DeleteRun, { id: run.id });
  await show(options, deletion, `Deleted the newest run of ${name} in ${owner}.`);
}

export function deleteCommand(program: Command): void {
  const command = program
    .command('delete')
    .description('delete an experiment, a dataset, an alias, a run or a metric, unless something refers to it')
    .addArgument(new Argument('<what>').choices([...Object.keys(DELETIONS), 'run', 'metric']))
    .argument('<name>', 'of several experiments or runs with one name, the newest; "metric" deletes all its runs')
    .option('--experiment <name>', 'the experiment, or its alias, that has the run or the metric');
  withConnection(command)
    .addHelpText('after', examples('delete experiment first-try', 'delete metric levenshtein --experiment main'))
    .action((what: What | 'run' | 'metric', name: string, options: DeleteOptions) =>
      inSession(options, (session) =>
        what === 'run' || what === 'metric'
          ? deleteRuns(session, what, name, options)
          : deleteNamed(session, what, name, options),
      ),
    );
}

// Outputs from a file, and files from the server.
import { withoutExtension } from '../formats/format.ts';
import { openFile } from '../formats/local-file.ts';
import { badInput, notFound } from './errors.ts';
import { graphql, type ResultOf, type SchemaType } from './graphql.ts';
import { notice } from './notice.ts';
import type { Session } from './session.ts';

export const ImportExperiment = graphql(`
  mutation ImportExperiment($input: CreateExperimentInput!) {
    imported: createExperimentFromFile(input: $input) {
      recognizedAs warnings columns { column field }
      experiment { id name itemCount trials outputCount failedOutputCount versionLabel }
    }
  }
`);
const ItemsLink = graphql(`
  query ItemsLink($slug: String!, $name: String!, $number: Int, $format: FileFormat!, $filter: DatasetItemFilter) {
    project(slug: $slug) { dataset(name: $name) { version(number: $number) { exportItems(format: $format, filter: $filter) { url warnings } } } }
  }
`);
const OutputsLink = graphql(`
  query OutputsLink($id: ID!, $format: FileFormat!, $filter: OutputFilter, $orderBy: OutputOrder! = ITEM) {
    node(id: $id) { __typename ... on Experiment { link: exportOutputs(format: $format, filter: $filter, orderBy: $orderBy) { url warnings } } }
  }
`);
const ResultsLink = graphql(`
  query ResultsLink($id: ID!, $format: FileFormat!, $metric: String, $filter: ResultFilter, $orderBy: ResultOrder! = ITEM) {
    node(id: $id) { __typename ... on Experiment {
      link: exportResults(format: $format, metric: $metric, filter: $filter, orderBy: $orderBy) { url warnings }
    } }
  }
`);
const ComparisonLink = graphql(`
  query ComparisonLink($id: ID!, $baselineId: ID, $metric: String!, $format: FileFormat!, $change: ScoreChange, $filter: ItemComparisonFilter) {
    node(id: $id) { __typename ... on Experiment { comparison(baselineId: $baselineId) {
      metrics { name }
      metric(name: $metric) { exportItems(format: $format, change: $change, filter: $filter) { url warnings } }
    } } }
  }
`);

export type OutputsImport = ResultOf<typeof ImportExperiment>['imported'];

/** How to read the file, and what to record of the experiment. Its `name` is the file's unless given. */
export type ImportOutputsOptions = Omit<SchemaType<'OutputsFileInput'>, 'file'> &
  Partial<Omit<SchemaType<'CreateExperimentInput'>, 'datasetId' | 'outputsFile' | 'itemsFile'>>;

export async function importOutputs(
  { api }: Session,
  datasetId: string,
  source: File | string,
  { format, sheet, encoding, raw, columns, byPosition, ...experiment }: ImportOutputsOptions = {},
): Promise<OutputsImport> {
  const file = typeof source === 'string' ? await openFile(source) : source;
  const outputsFile = { file, format, sheet, encoding, raw, columns, byPosition };
  const input = { ...experiment, name: experiment.name ?? withoutExtension(file.name), datasetId, outputsFile };
  return (await api.request(ImportExperiment, { input })).imported;
}

export type Exported = 'dataset' | 'outputs' | 'results' | 'comparison';

export interface ExportOptions {
  format: SchemaType<'FileFormat'>;
  /** For a dataset. The latest unless given. */
  datasetVersion?: number;
  /** The filter of the list that is exported, as the schema has it. */
  filter?: SchemaType<'DatasetItemFilter'> | SchemaType<'OutputFilter'> | SchemaType<'ResultFilter'>;
  /** The metric that is compared; for results, the one that is filtered and sorted. */
  metric?: string;
  /** For results and outputs. Only results have a score. */
  orderBy?: SchemaType<'ResultOrder'>;
  /** For a comparison. The experiment's own unless given. */
  baseline?: string;
  /** For a comparison. */
  change?: SchemaType<'ScoreChange'>;
}

type Link = { url: string; warnings: string[] };

async function linkToItems(session: Session, name: string, options: ExportOptions): Promise<Link> {
  const { format, filter, datasetVersion: number } = options;
  const { project } = await session.api.request(ItemsLink, { slug: session.slug, name, number, format, filter });
  const { version } = await session.found(project?.dataset, 'DATASET', name);
  if (!version) throw notFound(`The dataset has no version ${number}.`);
  return version.exportItems;
}

async function linkToComparison(session: Session, name: string, options: ExportOptions): Promise<Link> {
  const { format, filter, change, metric = '', baseline } = options;
  const { id } = await session.experiment(name);
  const baselineId = baseline === undefined ? undefined : (await session.experiment(baseline, 'baseline')).id;
  const { node } = await session.api.request(ComparisonLink, { id, baselineId, metric, format, change, filter });
  const comparison = await session.found(
    node?.__typename === 'Experiment' ? node.comparison : null,
    'EXPERIMENT',
    name,
  );
  if (comparison.metric) return comparison.metric.exportItems;
  const names = comparison.metrics.map((each) => each.name);
  const [only] = names;
  if (!metric && only && names.length === 1) return linkToComparison(session, name, { ...options, metric: only });
  if (!only) throw badInput('Neither experiment has been scored, so there is nothing to export.');
  throw badInput(`Name the metric to export, one of: ${names.join(', ')}.`);
}

async function linkTo(session: Session, what: Exported, name: string, options: ExportOptions): Promise<Link> {
  if (what === 'dataset') return linkToItems(session, name, options);
  if (what === 'comparison') return linkToComparison(session, name, options);
  const { format, filter, metric, orderBy } = options;
  const { id } = await session.experiment(name);
  // Outputs have no score, so they keep the dataset's order when one is asked for.
  const outputOrder = orderBy === 'SCORE_ASC' || orderBy === 'SCORE_DESC' ? 'ITEM' : orderBy;
  // The server refuses a filter of the wrong list.
  const { node } = await (what === 'outputs'
    ? session.api.request(OutputsLink, {
        id,
        format,
        filter: filter as SchemaType<'OutputFilter'>,
        orderBy: outputOrder,
      })
    : session.api.request(ResultsLink, { id, format, metric, orderBy, filter: filter as SchemaType<'ResultFilter'> }));
  return session.found(node?.__typename === 'Experiment' ? node.link : null, 'EXPERIMENT', name);
}

/** The file's bytes, as the server sends them. If it is partial, standard error says why. */
export async function exportFile(
  session: Session,
  what: Exported,
  name: string,
  options: ExportOptions,
): Promise<AsyncIterable<Uint8Array>> {
  const link = await linkTo(session, what, name, options);
  for (const warning of link.warnings) notice(`warning: ${warning}`);
  return session.api.download(link);
}

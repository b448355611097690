// Outputs from a file, and files from the server.
import { withoutExtension } from '../formats/format.ts';
import { openFile } from '../formats/local-file.ts';
import { notFound } from './errors.ts';
import { graphql, type ResultOf, type SchemaType } from './graphql.ts';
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
  query ItemsLink($slug: String!, $name: String!, $number: Int, $format: FileFormat!) {
    project(slug: $slug) { dataset(name: $name) { version(number: $number) { exportItems(format: $format) { url } } } }
  }
`);
const ExperimentLinks = graphql(`
  query ExperimentLinks($id: ID!, $format: FileFormat!) {
    node(id: $id) { __typename ... on Experiment { outputs: exportOutputs(format: $format) { url } results: exportResults(format: $format) { url } } }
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

export type Exported = 'dataset' | 'outputs' | 'results';

export interface ExportOptions {
  format: SchemaType<'FileFormat'>;
  /** For a dataset. The latest unless given. */
  datasetVersion?: number;
}

async function linkTo(
  session: Session,
  what: Exported,
  name: string,
  { format, datasetVersion: number }: ExportOptions,
): Promise<{ url: string }> {
  const { api, slug } = session;
  if (what !== 'dataset') {
    const { node } = await api.request(ExperimentLinks, { id: (await session.experiment(name)).id, format });
    return session.found(node?.__typename === 'Experiment' ? node[what] : null, 'experiment', name);
  }
  const { project } = await api.request(ItemsLink, { slug, name, number, format });
  const { version } = await session.found(project?.dataset, 'dataset', name);
  if (!version) throw notFound(`The dataset has no version ${number}.`);
  return version.exportItems;
}

/** The file's bytes, as the server sends them. */
export async function exportFile(
  session: Session,
  what: Exported,
  name: string,
  options: ExportOptions,
): Promise<AsyncIterable<Uint8Array>> {
  return session.api.download(await linkTo(session, what, name, options));
}

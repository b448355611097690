// What `import` and `run` share.
import { basename, dirname, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { z } from 'zod';
import { badInput } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import { counted, quoted } from '../base/words.ts';
import { withoutExtension } from '../formats/format.ts';
import { typedValue } from '../formats/typed-value.ts';
import { ImportExperiment } from '../sdk/files.ts';
import { detectGit } from '../sdk/git.ts';
import { graphql, type ResultOf, type SchemaType } from '../sdk/graphql.ts';
import { notice } from '../sdk/notice.ts';
import type { Session } from '../sdk/session.ts';
import { readSettings } from './files.ts';
import { oneOf, pairs } from './options.ts';

type ExperimentInput = SchemaType<'CreateExperimentInput'>;

export const ITEM_FIELDS = [
  'key',
  'input',
  'expectedOutput',
  'context',
  'metadata',
  'tags',
  'weight',
  'evalType',
  'expectedDocIds',
] satisfies (keyof SchemaType<'ColumnMappingInput'>)[];
export const OUTPUT_FIELDS = [
  'itemKey',
  'input',
  'output',
  'trial',
  'documents',
  'toolCalls',
  'transcript',
  'latencyMs',
  'inputTokens',
  'outputTokens',
  'totalTokens',
  'costUsd',
  'error',
] satisfies (keyof SchemaType<'OutputColumnMappingInput'>)[];

const TASK_TYPES: SchemaType<'TaskType'>[] = ['RAG_QA', 'RAG_CHAT', 'CLASSIFICATION', 'AGENT_TOOLS', 'GENERIC'];

export const taskTypeOption = (): Option =>
  new Option(
    '--task-type <type>',
    'for a new dataset: rag_qa, rag_chat, classification, agent_tools or generic',
  ).argParser(oneOf(TASK_TYPES));

/** From --column field=header. A field can be spelled as in the schema or as in a file, and the key as "id". */
export function columnMapping(given: [string, string][] | undefined, fields: string[]): Record<string, string> {
  const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
  const spellings = fields.map((field) => field.replace(/[A-Z]/g, '_$&').toLowerCase());
  const entries = (given ?? []).map(([name, header]) => {
    const field = ['id', 'key'].includes(plain(name))
      ? fields[0]
      : fields.find((known) => plain(known) === plain(name));
    if (field) return [field, header];
    throw badInput(
      `A column cannot be read as ${quoted(name)}.${didYouMean(name, spellings) || ` The fields are: ${spellings.join(', ')}.`}`,
    );
  });
  return Object.fromEntries(entries);
}

/** A dataset is never named after its file's folder, which differs between checkouts that must share one dataset. */
export const datasetNameOf = (path: string): string => withoutExtension(basename(path));

/** A file's name without its ending and, where that says nothing, its folder's. */
export function experimentNameOf(path: string): string {
  const name = withoutExtension(basename(path));
  const saysNothing = /^(data|dataset|cases|tests?|test[-_]?(set|cases)|items|outputs?|results|answers)$/i.test(name);
  return (saysNothing && basename(dirname(resolve(path)))) || name.replace(/^outputs?[-_.]|[-_.]outputs?$/i, '');
}

const FindDataset = graphql(
  `query FindDataset($slug: String!, $name: String!) { project(slug: $slug) { dataset(name: $name) { id name taskType } } }`,
);
const ImportFields = graphql(`
  fragment ImportFields on DatasetChange {
    created updated unchanged archived forked dryRun recognizedAs reusedSettings warnings emptied { field count } columns { column field } version { number itemCount dataset { id name } }
  }
`);
const ImportItems = graphql(
  `mutation ImportItems($input: ImportDatasetItemsInput!) { importDatasetItems(input: $input) { ...ImportFields } }`,
  [ImportFields],
);

export type ItemImport = ResultOf<typeof ImportFields>;

interface DatasetChoice {
  name: string;
  taskType?: SchemaType<'TaskType'>;
}

export async function findDataset(
  { api, slug }: Session,
  name: string,
): Promise<{ id: string; name: string; taskType: string | null } | undefined> {
  return (await api.request(FindDataset, { slug, name })).project?.dataset ?? undefined;
}

/** The dataset's id. It is made if it does not exist. */
const ensureDataset = async (session: Session, { name, taskType }: DatasetChoice): Promise<string> =>
  (await session.dataset({ name, create: { taskType }, sameTaskType: true })).id;

export async function importDataset(
  session: Session,
  dataset: DatasetChoice,
  input: Omit<SchemaType<'ImportDatasetItemsInput'>, 'datasetId'>,
): Promise<ItemImport> {
  const datasetId = await ensureDataset(session, dataset);
  return (await session.api.request(ImportItems, { input: { ...input, datasetId } })).importDatasetItems;
}

export const withReuse = (command: Command): Command =>
  command.option('--no-reuse-settings', "ignore the column mapping and options of the dataset's last import");

interface ReadNotes {
  warnings: string[];
  recognizedAs?: string | null;
  reusedSettings?: string | null;
}

export function reportWarnings({ warnings, recognizedAs, reusedSettings }: ReadNotes): void {
  if (reusedSettings) notice(reusedSettings);
  if (recognizedAs) notice(`Read as ${recognizedAs}.`);
  for (const warning of warnings) notice(`warning: ${warning}`);
}

export function describeImport({ created, updated, unchanged, archived, forked, dryRun, version }: ItemImport): string {
  const counts = Object.entries({ added: created, changed: updated, archived, unchanged }).flatMap(([what, count]) =>
    count ? [`${count.toLocaleString('en-US')} ${what}`] : [],
  );
  if (dryRun)
    return `Dry run, nothing written. ${version.dataset.name} would have ${counts.join(', ')}${forked ? ', in a new version' : ''}.`;
  return `Dataset ${version.dataset.name}, ${forked ? 'new ' : ''}version ${version.number}: ${counted(version.itemCount, 'item')} (${counts.join(', ')}).`;
}

const NewExperimentFields = graphql(
  `fragment NewExperimentFields on Experiment { id name itemCount trials outputCount failedOutputCount versionLabel }`,
);
const ImportExperiments = graphql(
  `mutation ImportExperiments($input: ImportExperimentsInput!) {
    importExperiments(input: $input) { warnings items { ...ImportFields } baseline { ...NewExperimentFields } candidate { ...NewExperimentFields } }
  }`,
  [ImportFields, NewExperimentFields],
);
export const PreviewExperiment = graphql(`
  mutation PreviewExperiment($input: CreateExperimentInput!) {
    previewExperiment(input: $input) { itemCount trials outputCount failedOutputCount recognizedAs warnings columns { column field } }
  }
`);

export type NewExperiment = ResultOf<typeof NewExperimentFields>;

export async function createExperiment(session: Session, input: ExperimentInput): Promise<NewExperiment> {
  const { imported } = await session.api.request(ImportExperiment, { input });
  const { experiment } = imported;
  reportWarnings(imported);
  session.undoOnFailure([experiment.id]);
  return experiment;
}

/** One request, so that no other command can change the items in between. The candidate comes last. */
export async function importExperiments(
  session: Session,
  dataset: DatasetChoice,
  files: Omit<SchemaType<'ImportExperimentsInput'>, 'datasetId'>,
): Promise<{ dataset: ItemImport; experiments: NewExperiment[]; warnings: string[] }> {
  const input = { ...files, datasetId: await ensureDataset(session, dataset) };
  const { items, baseline, candidate, warnings } = (await session.api.request(ImportExperiments, { input }))
    .importExperiments;
  const experiments = baseline ? [baseline, candidate] : [candidate];
  session.undoOnFailure(experiments.map(({ id }) => id));
  return { dataset: items, experiments, warnings };
}

export function describeOutputs(experiment: Omit<NewExperiment, 'id' | 'name' | 'versionLabel'>): string {
  const { itemCount, trials, outputCount, failedOutputCount } = experiment;
  const lacks = Object.entries({ failed: failedOutputCount, missing: itemCount * trials - outputCount }).flatMap(
    ([what, count]) => (count ? [`${count} ${what}`] : []),
  );
  const zeros = lacks.length > 0 ? `; ${lacks.join(' and ')}, which will score 0` : '';
  return `${counted(outputCount, 'output')} for ${counted(itemCount, 'item')}${trials > 1 ? ` × ${trials} trials` : ''}${zeros}.`;
}

export interface ProvenanceOptions {
  label?: string;
  param?: [string, string][];
  appConfig?: string;
  modelConfig?: string;
  metricsSet?: string;
  git: boolean;
}

export const withProvenance = (command: Command): Command =>
  command
    .optionsGroup('What to record of the experiment:')
    .option('--label <text>', 'its version label; the short commit unless given')
    .option('--param <name=value>', 'a parameter; repeatable', pairs)
    .option('--app-config <name>', 'a saved app config: an alias, NAME or NAME@VERSION')
    .option('--model-config <file>', 'a YAML or JSON file of settings to keep with it')
    .option('--no-git', 'leave out the commit, branch and remote (env: EVALGRAPH_DISABLE_GIT=1)')
    .optionsGroup('Options:');

type Provenance = Pick<
  ExperimentInput,
  'versionLabel' | 'parameters' | 'appConfigId' | 'modelConfig' | 'metricsSetId' | 'git'
>;

export async function provenanceOf(session: Session, options: ProvenanceOptions): Promise<Provenance> {
  const { label, param = [], appConfig, modelConfig, metricsSet } = options;
  return {
    versionLabel: label,
    parameters: Object.fromEntries(
      await Promise.all(param.map(async ([name, text]) => [name, await typedValue(text, `--param ${name}`)])),
    ),
    appConfigId: appConfig && (await session.resolve('APP_CONFIG', appConfig)).id,
    modelConfig:
      modelConfig && (await readSettings(modelConfig, (zod: typeof z) => zod.record(zod.string(), zod.json()))),
    metricsSetId: metricsSet && (await session.resolve('METRICS_SET', metricsSet)).id,
    git: options.git ? await detectGit() : undefined,
  };
}

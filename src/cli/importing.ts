// What `import` and `run` share.
import { basename, dirname, extname, resolve } from 'node:path';
import type { Command } from 'commander';
import type { z } from 'zod';
import { badInput, conflict } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import { counted, quoted } from '../base/words.ts';
import { detectGit } from '../sdk/git.ts';
import { graphql, type ResultOf, type SchemaType } from '../sdk/graphql.ts';
import { findMetricsSet } from './evaluators.ts';
import { readSettings } from './files.ts';
import { oneOf, pairs } from './options.ts';
import { notice } from './output.ts';
import type { Session } from './session.ts';
import { typedValue, versioned } from './values.ts';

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
  'latencyMs',
  'inputTokens',
  'outputTokens',
  'totalTokens',
  'costUsd',
  'error',
] satisfies (keyof SchemaType<'OutputColumnMappingInput'>)[];

export const taskType = oneOf<SchemaType<'TaskType'>>([
  'RAG_QA',
  'RAG_CHAT',
  'CLASSIFICATION',
  'AGENT_TOOLS',
  'GENERIC',
]);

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

/** Never after its folder, which differs between checkouts that must share one dataset. */
export const datasetNameOf = (path: string): string => basename(path, extname(path));

/** A file's name without its ending and, where that says nothing, its folder's. */
export function experimentNameOf(path: string): string {
  const name = basename(path, extname(path));
  const saysNothing = /^(data|dataset|cases|tests?|test[-_]?(set|cases)|items|outputs?|results|answers)$/i.test(name);
  return (saysNothing && basename(dirname(resolve(path)))) || name.replace(/^outputs?[-_.]|[-_.]outputs?$/i, '');
}

const FindDataset = graphql(
  `query FindDataset($slug: String!, $name: String!) { project(slug: $slug) { dataset(name: $name) { id name taskType } } }`,
);
const CreateDataset = graphql(
  `mutation CreateDataset($input: CreateDatasetInput!) { createDataset(input: $input) { id } }`,
);
const DeleteDataset = graphql(`mutation DeleteDataset($id: ID!) { deleteDataset(id: $id) { deletedId } }`);
const ImportItems = graphql(`
  mutation ImportItems($input: ImportDatasetItemsInput!) {
    importDatasetItems(input: $input) { created updated unchanged archived forked dryRun warnings columns { column field } version { number itemCount dataset { id name } } }
  }
`);

export type ItemImport = ResultOf<typeof ImportItems>['importDatasetItems'];

export async function findDataset(
  { api, slug }: Session,
  name: string,
): Promise<{ id: string; name: string; taskType: string | null } | undefined> {
  return (await api.request(FindDataset, { slug, name })).project?.dataset ?? undefined;
}

export async function importDataset(
  session: Session,
  { name, taskType: wanted }: { name: string; taskType?: SchemaType<'TaskType'> },
  input: Omit<SchemaType<'ImportDatasetItemsInput'>, 'datasetId'>,
): Promise<ItemImport> {
  const { api } = session;
  const existing = await findDataset(session, name);
  if (existing && wanted && existing.taskType !== wanted) {
    throw conflict(
      `The dataset ${quoted(name)} exists with ${existing.taskType ? `the task type ${existing.taskType.toLowerCase()}` : 'no task type'}, which cannot change. Use another name.`,
    );
  }
  const id =
    existing?.id ??
    (await api.request(CreateDataset, { input: { projectId: await session.projectId(), name, taskType: wanted } }))
      .createDataset.id;
  if (!existing) session.undoOnFailure(() => api.request(DeleteDataset, { id }));
  return (await api.request(ImportItems, { input: { ...input, datasetId: id } })).importDatasetItems;
}

export function reportWarnings({ warnings }: { warnings: string[] }): void {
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

const CreateExperiment = graphql(`
  mutation CreateExperiment($input: CreateExperimentInput!) {
    createExperiment(input: $input) { id name itemCount trials outputCount failedOutputCount versionLabel }
  }
`);
const DeleteExperiment = graphql(`mutation DeleteExperiment($id: ID!) { deleteExperiment(id: $id) { deletedId } }`);
export const PreviewExperiment = graphql(`
  mutation PreviewExperiment($input: CreateExperimentInput!) {
    previewExperiment(input: $input) { itemCount trials outputCount failedOutputCount columns { column field } }
  }
`);

export type NewExperiment = ResultOf<typeof CreateExperiment>['createExperiment'];

export async function createExperiment(session: Session, input: ExperimentInput): Promise<NewExperiment> {
  const { createExperiment: experiment } = await session.api.request(CreateExperiment, { input });
  session.undoOnFailure(() => session.api.request(DeleteExperiment, { id: experiment.id }));
  return experiment;
}

export function describeOutputs({
  itemCount,
  trials,
  outputCount,
  failedOutputCount,
}: Omit<NewExperiment, 'id' | 'name' | 'versionLabel'>): string {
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

const FindAppConfig = graphql(`
  query FindAppConfig($slug: String!, $alias: String!, $name: String!, $version: Int) {
    project(slug: $slug) { appConfigAlias(name: $alias) { appConfig { id } } appConfig(name: $name, version: $version) { id } }
  }
`);

export async function provenanceOf(session: Session, options: ProvenanceOptions): Promise<Partial<ExperimentInput>> {
  const { label, param = [], appConfig, modelConfig, metricsSet } = options;
  const configs =
    appConfig &&
    (await session.api.request(FindAppConfig, { slug: session.slug, alias: appConfig, ...versioned(appConfig) }))
      .project;
  return {
    versionLabel: label,
    parameters: Object.fromEntries(
      await Promise.all(param.map(async ([name, text]) => [name, await typedValue(text, `--param ${name}`)])),
    ),
    appConfigId:
      appConfig &&
      (
        await session.found(
          configs ? (configs.appConfigAlias?.appConfig ?? configs.appConfig) : null,
          'app_config',
          appConfig,
        )
      ).id,
    modelConfig:
      modelConfig && (await readSettings(modelConfig, (zod: typeof z) => zod.record(zod.string(), zod.json()))),
    metricsSetId: metricsSet && (await findMetricsSet(session, metricsSet)).id,
    git: options.git ? await detectGit() : undefined,
  };
}

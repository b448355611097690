import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { counted } from '../../base/words.ts';
import { FILE_FORMATS, type FileFormat } from '../../formats/format.ts';
import { openFile } from '../../formats/local-file.ts';
import { openItemsFile } from '../../formats/promptfoo-references.ts';
import type { Block } from '../../reports/blocks.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import {
  columnMapping,
  createExperiment,
  datasetNameOf,
  describeImport,
  describeOutputs,
  experimentNameOf,
  findDataset,
  ITEM_FIELDS,
  importDataset,
  OUTPUT_FIELDS,
  PreviewExperiment,
  type ProvenanceOptions,
  provenanceOf,
  reportWarnings,
  taskTypeOption,
  withProvenance,
  withReuse,
} from '../importing.ts';
import { type ClientOptions, examples, oneOf, pairs, repeated, wholeNumber, withConnection } from '../options.ts';
import { show, table } from '../output.ts';
import { inSession } from '../session.ts';
import { notBoth } from '../values.ts';

interface FileOptions extends ClientOptions {
  name?: string;
  format?: FileFormat;
  sheet?: string;
  encoding?: string;
  raw?: boolean;
  column?: [string, string][];
  dryRun?: boolean;
}

interface DatasetOptions extends FileOptions {
  taskType?: SchemaType<'TaskType'>;
  archiveOthers?: boolean;
  reuseSettings: boolean;
}

interface OutputsOptions extends FileOptions, ProvenanceOptions {
  dataset?: string;
  into?: string;
  datasetVersion?: number;
  trials?: number;
  tag?: string[];
  key?: string[];
  baseline?: string;
  byPosition?: boolean;
}

const PreviewItems = graphql(
  `mutation PreviewItems($input: PreviewItemsFileInput!) { previewItemsFile(input: $input) { items recognizedAs warnings columns { column field } } }`,
);
const AddOutputs = graphql(`
  mutation AddOutputs($input: ImportOutputsInput!) { importOutputs(input: $input) { created updated unchanged recognizedAs warnings columns { column field } experiment { id name } } }
`);

const withFile = (command: Command): Command =>
  command
    .argument('<file>', 'CSV, TSV, xlsx, JSON, JSON Lines, YAML, Parquet or an Inspect log; it may be gzipped')
    .option('--column <field=header>', 'the column, or a path such as a.b[0], that holds a field; repeatable', pairs)
    .option('--format <format>', 'the format, if the name does not tell', oneOf(FILE_FORMATS))
    .option('--sheet <name>', 'which sheet of a workbook, or which filter or experiment of an export')
    .option('--encoding <name>', 'for text that is not UTF-8, such as windows-1252')
    .option('--raw', "read the columns as they are, even in another tool's export")
    .option('--dry-run', 'check the file and show where its columns go, but write nothing');

const withColumns = (text: string, { columns }: { columns: { column: string; field: string }[] }): Block[] => [
  { kind: 'text', text },
  ...table(
    ['column', 'read as'],
    columns.map(({ column, field }) => [column, field]),
  ),
];

async function importItems(path: string, options: DatasetOptions): Promise<void> {
  const { name = datasetNameOf(path), format, sheet, encoding, raw, dryRun, archiveOthers } = options;
  const reading = {
    file: await openItemsFile(path),
    format,
    sheet,
    encoding,
    raw,
    columns: columnMapping(options.column, ITEM_FIELDS),
  };
  await inSession(options, async (session) => {
    if (dryRun && !(await findDataset(session, name))) {
      const { previewItemsFile: preview } = await session.api.request(PreviewItems, {
        input: { ...reading, taskType: options.taskType },
      });
      reportWarnings(preview);
      const text = `Dry run, nothing written. ${name} would be created with ${counted(preview.items, 'item')}.`;
      return show(options, preview, withColumns(text, preview));
    }
    const itemsFile = { ...reading, dryRun, archiveOthers, reuseSettings: options.reuseSettings };
    const change = await importDataset(session, { name, taskType: options.taskType }, itemsFile);
    reportWarnings(change);
    await show(options, change, withColumns(describeImport(change), change));
  });
}

async function importOutputs(path: string, options: OutputsOptions): Promise<void> {
  const { name = experimentNameOf(path), dataset, into, datasetVersion, trials, baseline } = options;
  const { format, sheet, dryRun } = options;
  for (const flag of [
    'dataset',
    'name',
    'datasetVersion',
    'trials',
    'tag',
    'key',
    'baseline',
    'label',
    'param',
    'appConfig',
    'modelConfig',
    'metricsSet',
  ])
    notBoth(options, 'into', flag);
  notBoth(options, 'appConfig', 'modelConfig');
  if (!dataset && !into)
    throw badInput('Say where the outputs go: --dataset NAME for a new experiment, or --into EXPERIMENT.');
  const outputsFile = {
    file: await openFile(path),
    format,
    sheet,
    encoding: options.encoding,
    raw: options.raw,
    byPosition: options.byPosition,
    columns: columnMapping(options.column, OUTPUT_FIELDS),
  };
  await inSession(options, async (session) => {
    if (into) {
      const input = { ...outputsFile, dryRun, experimentId: (await session.experiment(into)).id };
      const { importOutputs: added } = await session.api.request(AddOutputs, { input });
      reportWarnings(added);
      const counts = `${added.experiment.name}: ${added.created} added, ${added.updated} changed, ${added.unchanged} unchanged.`;
      return show(options, added, withColumns(dryRun ? `Dry run, nothing written. ${counts}` : counts, added));
    }
    const datasetId = (await session.resolve('DATASET', dataset ?? '')).id;
    const baselineId = baseline && (await session.experiment(baseline, 'baseline')).id;
    const selection = { tags: options.tag, keys: options.key };
    const input = {
      ...(await provenanceOf(session, options)),
      datasetId,
      name,
      datasetVersion,
      trials,
      selection,
      baselineId,
      outputsFile,
    };
    if (dryRun) {
      const { previewExperiment: preview } = await session.api.request(PreviewExperiment, { input });
      reportWarnings(preview);
      return show(options, preview, withColumns(`Dry run, nothing written. ${describeOutputs(preview)}`, preview));
    }
    const experiment = await createExperiment(session, input);
    await show(options, experiment, `Experiment ${experiment.name}: ${describeOutputs(experiment)}`);
  });
}

export function importCommand(program: Command): void {
  const command = program.command('import').description('read test cases or outputs from a file');
  const dataset = withFile(command.command('dataset'))
    .description('Adds or replaces items by key, all or none. The dataset is made if it does not exist.')
    .option('--name <name>', "the dataset; the file's name without its ending unless given")
    .addOption(taskTypeOption())
    .option('--archive-others', 'archive the items that are not in the file');
  withConnection(withReuse(dataset))
    .addHelpText(
      'after',
      examples(
        'import dataset support.csv --task-type rag_qa',
        'import dataset quiz.xlsx --column "expected_output=Best Answer" --dry-run',
      ),
    )
    .action(importItems);

  const outputs = withFile(command.command('outputs'))
    .description('Makes an experiment from what an application answered, all or none.')
    .option('--dataset <name>', 'the dataset that the outputs answer')
    .option(
      '--name <name>',
      "the new experiment; unless given, the file's name, or its folder's for one like outputs.jsonl",
    )
    .option('--into <experiment>', 'add to an existing experiment instead')
    .option('--by-position', 'pair the first row with the first item, and so on, whatever their ids')
    .option('--dataset-version <n>', 'the latest unless given', wholeNumber(1))
    .option('--trials <n>', 'outputs for each item; the highest trial in the file unless given', wholeNumber(1, 100))
    .option('--tag <tag>', 'cover only the items with one of these tags; repeatable', repeated)
    .option('--key <key>', 'cover only these items; repeatable', repeated)
    .option('--baseline <name>', 'what it is compared with by default')
    .option('--metrics-set <name>', 'pin a metrics set, as NAME or NAME@VERSION');
  withConnection(withProvenance(outputs))
    .addHelpText('after', examples('import outputs answers.jsonl --dataset support --name rerank-v2 --param k=10'))
    .action(importOutputs);
}

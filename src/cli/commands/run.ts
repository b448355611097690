import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { openFile } from '../../formats/local-file.ts';
import type { SchemaType } from '../../sdk/graphql.ts';
import type { Block } from '../../sdk/reports/blocks.ts';
import type { RunData } from '../../sdk/reports/data.ts';
import { runsReport } from '../../sdk/reports/runs.ts';
import { type MetricOptions, planMetrics, SPEC_HELP, withMetrics } from '../evaluators.ts';
import { type GateOptions, passGate, prepareGate, withGate } from '../gate.ts';
import {
  columnMapping,
  createExperiment,
  datasetNameOf,
  describeImport,
  describeOutputs,
  experimentNameOf,
  ITEM_FIELDS,
  type ItemImport,
  importDataset,
  type NewExperiment,
  OUTPUT_FIELDS,
  PreviewExperiment,
  type ProvenanceOptions,
  provenanceOf,
  reportWarnings,
  taskType,
  withProvenance,
} from '../importing.ts';
import { type ClientOptions, examples, pairs, withConnection } from '../options.ts';
import { notice, show } from '../output.ts';
import { scoreExperiment } from '../scoring.ts';
import { inSession, type Session } from '../session.ts';
import { notBoth } from '../values.ts';

interface RunOptions extends ClientOptions, MetricOptions, GateOptions, ProvenanceOptions {
  dataset?: string;
  name?: string;
  baselineName?: string;
  taskType?: SchemaType<'TaskType'>;
  sheet?: string;
  column?: [string, string][];
  outputColumn?: [string, string][];
}

interface Side {
  name: string;
  file: File;
  /** The dataset's own file. */
  isDataset: boolean;
}

async function sidesOf(datasetPath: string, paths: string[], options: RunOptions): Promise<Side[]> {
  const names = paths.map(experimentNameOf);
  const distinct =
    names[0] !== names[1]
      ? names
      : paths[0] !== paths[1]
        ? paths.map((path) => relative('', path))
        : ['baseline', 'candidate'];
  const given = [options.baselineName, options.name].slice(-paths.length);
  return Promise.all(
    paths.map(async (path, at) => ({
      name: given[at] ?? distinct[at] ?? path,
      file: await openFile(path),
      isDataset: resolve(path) === resolve(datasetPath),
    })),
  );
}

/** A lone "answer" column would be read as both the expected and the actual one, and score perfectly. */
async function checkNotSelfGraded(
  { api }: Session,
  input: SchemaType<'CreateExperimentInput'>,
  dataset: ItemImport,
): Promise<void> {
  const { columns } = (await api.request(PreviewExperiment, { input })).previewExperiment;
  const output = columns.find(({ field }) => field === 'output')?.column;
  if (!dataset.columns.some(({ column, field }) => column === output && field === 'expectedOutput')) return;
  throw badInput(
    `The column ${quoted(output ?? '')} would be both the expected output and the output. Say which is which with --column and --output-column.`,
  );
}

async function run(datasetPath: string, first: string, second: string | undefined, options: RunOptions): Promise<void> {
  if (second && options.baseline) throw badInput('Give a file of baseline outputs or --baseline, not both.');
  notBoth(options, 'appConfig', 'modelConfig');
  const items = {
    file: await openFile(datasetPath),
    sheet: options.sheet,
    columns: columnMapping(options.column, ITEM_FIELDS),
    archiveOthers: true,
  };
  const columns = columnMapping(options.outputColumn, OUTPUT_FIELDS);
  const sides = await sidesOf(datasetPath, second ? [first, second] : [first], options);
  const gated =
    Boolean(second) ||
    (['policy', 'baseline', 'promote', 'record', 'requireBaseline', 'markdown', 'junit', 'jsonFile'] as const).some(
      (flag) => options[flag],
    );

  await inSession(options, async (session) => {
    const plan = await planMetrics(session, options);
    const gate = gated && (await prepareGate(session, options, plan.names.length > 0 ? plan.names : undefined));
    const provenance = await provenanceOf(session, options);
    const dataset = await importDataset(
      session,
      { name: options.dataset ?? datasetNameOf(datasetPath), taskType: options.taskType },
      items,
    );
    notice(describeImport(dataset));
    reportWarnings(dataset);

    const experiments: NewExperiment[] = [];
    for (const side of sides) {
      // The checkout and the flags describe the candidate. Where the baseline's file came from is not known.
      const origin =
        side === sides.at(-1)
          ? { ...provenance, baselineId: experiments[0]?.id }
          : { metricsSetId: provenance.metricsSetId };
      const outputsFile = { file: side.file, columns, sheet: side.isDataset ? options.sheet : undefined };
      const input = {
        ...origin,
        datasetId: dataset.version.dataset.id,
        datasetVersion: dataset.version.number,
        name: side.name,
        outputsFile,
      };
      if (side.isDataset) await checkNotSelfGraded(session, input, dataset);
      const experiment = await createExperiment(session, input);
      notice(`Experiment ${experiment.name}: ${describeOutputs(experiment)}`);
      experiments.push(experiment);
    }

    const scored: (NewExperiment & { runs: RunData[] })[] = [];
    for (const experiment of experiments)
      scored.push({ ...experiment, runs: await scoreExperiment(session, experiment, plan) });
    const candidate = experiments.at(-1);
    const verdict = gate && candidate ? await passGate(session, candidate, gate, options) : undefined;
    const summaries: Block[] = scored.flatMap(({ name, runs }) => runsReport(name, runs));
    notice('');
    await show(options, { passed: verdict?.data.passed, check: verdict?.data, dataset, experiments: scored }, [
      ...(verdict?.report ?? []),
      ...summaries,
    ]);
  });
}

export function runCommand(program: Command): void {
  const command = program
    .command('run')
    .summary('import, score, compare and check in one go')
    .description(
      'Goes from files to a verdict. With two files of outputs, the first is the baseline. With one, it is scored, and gated if a policy or a baseline is named. The dataset is made to mirror its file.',
    )
    .argument('<dataset>', 'a file of test cases')
    .argument('<outputs>', "a file of the application's outputs")
    .argument('[candidate-outputs]', 'a second such file, to compare with the first')
    .option('--dataset <name>', "the dataset; the file's name without its ending unless given")
    .option('--name <name>', "the candidate; unless given, the file's name, or its folder's for one like outputs.jsonl")
    .option('--baseline-name <name>', 'the same for the first of two files')
    .option(
      '--task-type <type>',
      'for a new dataset: rag_qa, rag_chat, classification, agent_tools or generic',
      taskType,
    )
    .option('--sheet <name>', "which sheet of the dataset's workbook")
    .option('--column <field=header>', "the dataset's column for a field; repeatable", pairs)
    .option('--output-column <field=header>', "the outputs' column for a field; repeatable", pairs);
  withConnection(withProvenance(withGate(withMetrics(command))))
    .addHelpText(
      'after',
      `${SPEC_HELP}\n${examples('run cases.csv old.jsonl new.jsonl -e accuracy=numeric', 'run cases.csv outputs.jsonl --evaluators metrics.yaml --policy policy.yaml --baseline main --promote main')}`,
    )
    .action(run);
}

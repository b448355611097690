import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { formatOf, isTabular } from '../../formats/format.ts';
import { openFile } from '../../formats/local-file.ts';
import { openItemsFile } from '../../formats/promptfoo-references.ts';
import type { SchemaType } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import { scoreBothSides, scoreExperiment } from '../../sdk/scoring.ts';
import { stopEarlyInput } from '../../sdk/stop-early.ts';
import { prepareBaselineFile, saveBaseline } from '../baseline-file.ts';
import { type MetricOptions, planMetricsOf, SPEC_HELP, withMetrics } from '../evaluators.ts';
import { type GateOptions, passGate, prepareGate, withGate } from '../gate.ts';
import {
  columnMapping,
  datasetNameOf,
  describeImport,
  describeOutputs,
  experimentNameOf,
  ITEM_FIELDS,
  importExperiments,
  OUTPUT_FIELDS,
  type ProvenanceOptions,
  provenanceOf,
  reportWarnings,
  taskTypeOption,
  withProvenance,
  withReuse,
} from '../importing.ts';
import { type ClientOptions, examples, pairs, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { scoresOf, scoresReport } from '../scores-report.ts';
import { inSession } from '../session.ts';
import { type StopEarlyOptions, stopEarlyOf, withStopEarly } from '../stop-early.ts';
import { notBoth } from '../values.ts';

interface RunOptions extends ClientOptions, MetricOptions, GateOptions, ProvenanceOptions, StopEarlyOptions {
  reuseSettings: boolean;
  dataset?: string;
  name?: string;
  baselineName?: string;
  saveBaseline?: string;
  taskType?: SchemaType<'TaskType'>;
  sheet?: string;
  outputSheet?: string;
  encoding?: string;
  outputEncoding?: string;
  raw?: boolean;
  byPosition?: boolean;
  column?: [string, string][];
  outputColumn?: [string, string][];
}

interface Side {
  name: string;
  /** Absent when the outputs are in the dataset's own file. */
  file?: File;
}

async function sidesOf(
  datasetPath: string,
  first: string,
  second: string | undefined,
  options: RunOptions,
): Promise<{ baseline?: Side; candidate: Side }> {
  const side = async (path: string, name: string): Promise<Side> => ({
    name,
    file: resolve(path) === resolve(datasetPath) ? undefined : await openFile(path),
  });
  if (!second) return { candidate: await side(first, options.name ?? experimentNameOf(first)) };
  const choices: [string, string][] = [
    [experimentNameOf(first), experimentNameOf(second)],
    [relative('', first), relative('', second)],
  ];
  const [before, after] = choices.find(([a, b]) => a !== b) ?? ['baseline', 'candidate'];
  return {
    baseline: await side(first, options.baselineName ?? before),
    candidate: await side(second, options.name ?? after),
  };
}

/** How to read a file of outputs. Programs write JSON as UTF-8, so `--encoding` reaches only tables among them. */
function readingOf({ file }: Side, options: RunOptions): Omit<SchemaType<'OutputsFileInput'>, 'file'> {
  const format = file && formatOf(file.name);
  return {
    columns: columnMapping(options.outputColumn, OUTPUT_FIELDS),
    encoding: options.outputEncoding ?? (format && isTabular(format) ? options.encoding : undefined),
    sheet: options.outputSheet,
    raw: options.raw,
    byPosition: options.byPosition,
  };
}

async function run(datasetPath: string, first: string, second: string | undefined, options: RunOptions): Promise<void> {
  if (second && options.baseline) throw badInput('Give a file of baseline outputs or --baseline, not both.');
  notBoth(options, 'appConfig', 'modelConfig');
  if (options.saveBaseline !== undefined) await prepareBaselineFile(options.saveBaseline);
  const itemsFile = {
    file: await openItemsFile(datasetPath),
    sheet: options.sheet,
    encoding: options.encoding,
    raw: options.raw,
    columns: columnMapping(options.column, ITEM_FIELDS),
    archiveOthers: true,
    reuseSettings: options.reuseSettings,
  };
  const sides = await sidesOf(datasetPath, first, second, options);
  const candidateFile = { ...sides.candidate, ...readingOf(sides.candidate, options) };
  const baselineFile = sides.baseline && { ...sides.baseline, ...readingOf(sides.baseline, options) };
  const gated =
    Boolean(second) ||
    options.policy !== undefined ||
    (['baseline', 'promote', 'record', 'requireBaseline', 'markdown', 'junit', 'jsonFile'] as const).some(
      (flag) => options[flag],
    );
  const stopEarly = stopEarlyOf(options, gated);

  await inSession(options, async (session) => {
    const plan = await planMetricsOf(session, options);
    const gate = gated
      ? await prepareGate(session, options, plan.names.length > 0 ? plan.names : undefined)
      : undefined;
    const provenance = await provenanceOf(session, options);
    const { dataset, experiments, warnings } = await importExperiments(
      session,
      { name: options.dataset ?? datasetNameOf(datasetPath), taskType: options.taskType },
      {
        itemsFile,
        candidate: { ...candidateFile, ...provenance },
        // The checkout and the flags describe the candidate. Where the baseline's file came from is not known.
        baseline: baselineFile && { ...baselineFile, metricsSetId: provenance.metricsSetId },
      },
    );
    notice(describeImport(dataset));
    reportWarnings(dataset);
    reportWarnings({ warnings });
    for (const experiment of experiments) notice(`Experiment ${experiment.name}: ${describeOutputs(experiment)}`);

    const candidate = experiments.at(-1);
    const baseline = experiments.at(-2);
    const role = { ...gate, stopEarly: stopEarlyInput(stopEarly, gate) };
    const runsOfSides =
      baseline && candidate
        ? await scoreBothSides(session, [baseline, candidate], plan, role)
        : await Promise.all(experiments.map((only) => scoreExperiment(session, only, plan, role)));
    const scored = experiments.map(({ id }, at) => ({ id, runs: runsOfSides[at] ?? [] }));
    const scores = scoresOf(scored, plan.names.length === 0);
    const verdict = gate && candidate ? await passGate(session, candidate, gate, options, scores) : undefined;
    const report = verdict?.report ?? (await scoresReport(session, scores));
    const { runs, evaluatorFit } = report.data;
    const withRuns = experiments.map((experiment, at) => ({ ...experiment, runs: runs[at] }));
    if (options.saveBaseline !== undefined && candidate) {
      const accepted = verdict?.result.passed !== false;
      if (accepted) await saveBaseline(session, candidate, dataset.version, options.saveBaseline);
      notice(
        accepted ? `Wrote ${options.saveBaseline}.` : `${options.saveBaseline} was not written, since the gate failed.`,
      );
    }
    notice('');
    const check = verdict?.result;
    await show(
      options,
      { passed: check?.passed, check, dataset, warnings, experiments: withRuns, evaluatorFit },
      report,
    );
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
    .option('--save-baseline <file>', "write the candidate's outputs as a .jsonl file to commit, unless a gate fails")
    .addOption(taskTypeOption())
    .option('--sheet <name>', "which sheet of the dataset's workbook, or which filter or experiment of an export")
    .option('--output-sheet <name>', 'the same for the files of outputs')
    .option('--encoding <name>', "if not UTF-8: the encoding of the dataset's file, and of outputs in CSV or TSV")
    .option('--output-encoding <name>', 'the encoding of the files of outputs, where it differs')
    .option('--by-position', 'pair the first output with the first test case, and so on, whatever their ids')
    .option('--raw', "read the columns as they are, even in another tool's export")
    .option('--column <field=header>', "the dataset's column or path for a field; repeatable", pairs)
    .option('--output-column <field=header>', "the outputs' column or path for a field; repeatable", pairs);
  withReuse(command);
  withConnection(withProvenance(withGate(withStopEarly(withMetrics(command)))))
    .addHelpText(
      'after',
      `${SPEC_HELP}\n${examples('run cases.csv old.jsonl new.jsonl -e accuracy=numeric', 'run cases.csv outputs.jsonl --evaluators metrics.yaml --policy policy.yaml --baseline main --promote main')}`,
    )
    .action(run);
}

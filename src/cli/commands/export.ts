import { Argument, type Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { FILE_FORMATS, type FileFormat } from '../../formats/format.ts';
import { type ExportOptions as Asked, type Exported, exportFile } from '../../sdk/files.ts';
import { formatToWrite, writeDownload } from '../downloads.ts';
import { type ItemFilterOptions, itemFilterOf, withItemFilter } from '../item-filter.ts';
import { type ClientOptions, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { inSession } from '../session.ts';

interface ExportOptions extends ClientOptions, ItemFilterOptions {
  output?: string;
  format?: FileFormat;
  datasetVersion?: number;
  only?: string;
  metric?: string;
  sort?: keyof typeof ORDERS;
  baseline?: string;
}

type View = Omit<Asked, 'format'>;

/** What `--only` can be for each export. */
const SUBSETS: Record<Exported, Record<string, View>> = {
  dataset: { archived: { filter: { archived: true } } },
  outputs: {
    all: { filter: { status: ['OK', 'FAILED', 'MISSING', 'ABANDONED'] } },
    ok: { filter: { status: ['OK'] } },
    failed: { filter: { status: ['FAILED'] } },
    missing: { filter: { status: ['MISSING'] } },
    abandoned: { filter: { status: ['ABANDONED'] } },
  },
  results: {
    failed: { filter: { passed: false } },
    passed: { filter: { passed: true } },
    errors: { filter: { status: ['ERROR'] } },
    skipped: { filter: { status: ['SKIPPED'] } },
    flaky: { filter: { flaky: true } },
  },
  comparison: { worse: { change: 'WORSE' }, better: { change: 'BETTER' }, same: { change: 'SAME' } },
};

const ORDERS = {
  WORST: 'SCORE_ASC',
  BEST: 'SCORE_DESC',
  SLOWEST: 'LATENCY_DESC',
  FASTEST: 'LATENCY_ASC',
  COSTLIEST: 'COST_DESC',
  CHEAPEST: 'COST_ASC',
  LONGEST: 'LENGTH_DESC',
  SHORTEST: 'LENGTH_ASC',
} as const;

const APPLIES_TO: Record<'metric' | 'sort' | 'baseline', Exported[]> = {
  metric: ['results', 'comparison'],
  sort: ['results', 'outputs'],
  baseline: ['comparison'],
};

function viewOf(what: Exported, options: ExportOptions): View {
  const { datasetVersion, only, metric, sort, baseline } = options;
  for (const flag of ['metric', 'sort', 'baseline'] as const)
    if (options[flag] !== undefined && !APPLIES_TO[flag].includes(what))
      throw badInput(`--${flag} is only for "export ${APPLIES_TO[flag].join('" and "export ')}".`);
  const subset = only === undefined ? {} : new Map(Object.entries(SUBSETS[what])).get(only.toLowerCase());
  if (!subset) throw badInput(`For "export ${what}", --only must be one of: ${Object.keys(SUBSETS[what]).join(', ')}.`);
  const filter = { ...subset.filter, ...itemFilterOf(options) };
  const orderBy = sort && ORDERS[sort];
  if (what === 'outputs' && orderBy?.startsWith('SCORE'))
    throw badInput('Outputs have no score, so --sort worst and --sort best are only for "export results".');
  return { datasetVersion, metric, baseline, orderBy, change: subset.change, filter };
}

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description("write a dataset, or an experiment's outputs, results or comparison, to a file")
    .addArgument(new Argument('<what>').choices(['dataset', 'outputs', 'results', 'comparison']))
    .argument('<name>', 'the dataset or the experiment')
    .option('-o, --output <file>', 'standard output unless given; gzipped if it ends in .gz')
    .option(
      '--format <format>',
      "csv, tsv, xlsx, json, jsonl, yaml or parquet; from the file's name, or else csv",
      oneOf(FILE_FORMATS),
    )
    .option('--dataset-version <n>', 'the latest unless given', wholeNumber(1));
  withItemFilter(command)
    .option(
      '--only <rows>',
      Object.entries(SUBSETS)
        .map(([what, subsets]) => `${what}: ${Object.keys(subsets).join(', ')}`)
        .join('; '),
    )
    .option('--metric <name>', 'the metric to compare, or whose results --only and --sort look at')
    .option(
      '--sort <order>',
      "which come first: worst or best results, or slowest, fastest, costliest, cheapest, longest or shortest outputs; else the dataset's order",
      oneOf(Object.keys(ORDERS)),
    )
    .option('--baseline <name>', "comparison: the experiment to compare with; the experiment's own unless given");
  withConnection(command)
    .addHelpText(
      'after',
      examples(
        'export results rerank-v2 -o results.xlsx',
        'export results rerank-v2 --only failed --metadata topic=billing',
        'export comparison rerank-v2 --baseline main --metric correctness --only worse',
      ),
    )
    .action((what: Exported, name: string, options: ExportOptions) => {
      const asked = { ...viewOf(what, options), format: formatToWrite(options) };
      return inSession(options, async (session) =>
        writeDownload(await exportFile(session, what, name, asked), options),
      );
    });
}

import { pipeline } from 'node:stream/promises';
import { Argument, type Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { FILE_FORMATS, type FileFormat, formatOf } from '../../formats/format.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { writeWhole } from '../files.ts';
import { type ClientOptions, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

interface ExportOptions extends ClientOptions {
  output?: string;
  format?: FileFormat;
  datasetVersion?: number;
}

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

type What = 'dataset' | 'outputs' | 'results';

async function linkTo(
  session: Session,
  what: What,
  name: string,
  format: FileFormat,
  number: number | undefined,
): Promise<{ url: string }> {
  const { api, slug } = session;
  if (what !== 'dataset') {
    const { node } = await api.request(ExperimentLinks, { id: (await session.experiment(name)).id, format });
    return session.found(node?.__typename === 'Experiment' ? node[what] : null, 'experiment', name);
  }
  const { version } = await session.found(
    (await api.request(ItemsLink, { slug, name, number, format })).project?.dataset,
    'dataset',
    name,
  );
  if (!version) throw notFound(`The dataset has no version ${number}.`);
  return version.exportItems;
}

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description("write a dataset, or an experiment's outputs or results, to a file")
    .addArgument(new Argument('<what>').choices(['dataset', 'outputs', 'results']))
    .argument('<name>', 'the dataset or the experiment')
    .option('-o, --output <file>', 'standard output unless given')
    .option(
      '--format <format>',
      "csv, tsv, xlsx, json, jsonl or yaml; from the file's name, or else csv",
      oneOf(FILE_FORMATS),
    )
    .option('--dataset-version <n>', 'the latest unless given', wholeNumber(1));
  withConnection(command)
    .addHelpText('after', examples('export results rerank-v2 -o results.xlsx'))
    .action((what: What, name: string, options: ExportOptions) => {
      const { output } = options;
      const format = options.format ?? (output ? formatOf(output) : options.json ? 'JSON' : 'CSV');
      if (!format) throw badInput(`${output}: its ending names no format. Give one with --format.`);
      if (format === 'XLSX' && !output && process.stdout.isTTY)
        throw badInput('A workbook cannot be shown on a terminal. Name a file with -o.');
      return inSession(options, async (session) => {
        const content = session.api.download(await linkTo(session, what, name, format, options.datasetVersion));
        if (output) return writeWhole(output, content).then(() => show(options, { file: output }, `Wrote ${output}.`));
        await pipeline(content, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
          if (error.code !== 'EPIPE') throw error;
        });
      });
    });
}

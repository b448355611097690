import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Argument, type Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { FILE_FORMATS, type FileFormat, formatOf, isGzipName } from '../../formats/format.ts';
import { type Exported, exportFile } from '../../sdk/files.ts';
import { writeWhole } from '../files.ts';
import { type ClientOptions, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

interface ExportOptions extends ClientOptions {
  output?: string;
  format?: FileFormat;
  datasetVersion?: number;
}

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description("write a dataset, or an experiment's outputs or results, to a file")
    .addArgument(new Argument('<what>').choices(['dataset', 'outputs', 'results']))
    .argument('<name>', 'the dataset or the experiment')
    .option('-o, --output <file>', 'standard output unless given; gzipped if it ends in .gz')
    .option(
      '--format <format>',
      "csv, tsv, xlsx, json, jsonl, yaml or parquet; from the file's name, or else csv",
      oneOf(FILE_FORMATS),
    )
    .option('--dataset-version <n>', 'the latest unless given', wholeNumber(1));
  withConnection(command)
    .addHelpText('after', examples('export results rerank-v2 -o results.xlsx'))
    .action((what: Exported, name: string, options: ExportOptions) => {
      const { output } = options;
      const format = options.format ?? (output ? formatOf(output) : options.json ? 'JSON' : 'CSV');
      if (!format) throw badInput(`${output}: its ending names no format. Give one with --format.`);
      if ((format === 'XLSX' || format === 'PARQUET') && !output && process.stdout.isTTY)
        throw badInput(
          `${format === 'XLSX' ? 'A workbook' : 'Parquet'} cannot be shown on a terminal. Name a file with -o.`,
        );
      return inSession(options, async (session) => {
        const content = await exportFile(session, what, name, { format, datasetVersion: options.datasetVersion });
        if (output) {
          await writeWhole(output, isGzipName(output) ? Readable.from(content).compose(createGzip()) : content);
          return show(options, { file: output }, `Wrote ${output}.`);
        }
        await pipeline(content, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
          if (error.code !== 'EPIPE') throw error;
        });
      });
    });
}

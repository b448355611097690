import { type Command, InvalidArgumentError } from 'commander';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { FILE_FORMATS, type FileFormat } from '../../formats/format.ts';
import { excerpt } from '../../reports/blocks.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { formatToWrite, writeDownload } from '../downloads.ts';
import {
  cost,
  type FindOptions,
  filterOf,
  questionOf,
  scoresText,
  seconds,
  warnOfGaps,
  withFinding,
} from '../finding.ts';
import { examples, oneOf, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession } from '../session.ts';

const Traces = graphql(`
  query ListTraces($slug: String!, $filter: TraceFilter, $orderBy: TraceOrder, $first: Int!) {
    project(slug: $slug) {
      searchIndex { pendingTraces }
      traces(filter: $filter, orderBy: $orderBy, first: $first) {
        pageInfo { hasNextPage }
        nodes {
          traceId name status startTime durationMs costUsd unpricedCalls userId sessionId input output
          scores { name value label passed }
        }
      }
    }
  }
`);
const Link = graphql(`
  query TracesLink($slug: String!, $format: FileFormat!, $filter: TraceFilter, $orderBy: TraceOrder) {
    project(slug: $slug) { searchIndex { pendingTraces } exportTraces(format: $format, filter: $filter, orderBy: $orderBy) { url } }
  }
`);

type Order = SchemaType<'TraceOrder'>;
type TracesOptions = FindOptions & { sort: string; ascending?: boolean; output?: string; format?: FileFormat };

const SORTS = new Map<string, Order['field']>([
  ['time', 'START_TIME'],
  ['latency', 'DURATION'],
  ['cost', 'COST'],
]);

function orderOf({ sort, ascending }: TracesOptions): Order {
  const direction = ascending ? 'ASC' : 'DESC';
  const field = SORTS.get(sort);
  return field ? { field, direction } : { field: 'SCORE', score: sort.slice('score.'.length), direction };
}

function sortName(text: string): string {
  if (SORTS.has(text) || /^score\../.test(text)) return text;
  throw new InvalidArgumentError('It must be time, latency, cost or score.NAME.');
}

async function listTraces({ api, slug }: Session, search: string | undefined, options: TracesOptions): Promise<void> {
  const filter = filterOf(search, options);
  const orderBy = orderOf(options);
  const { project } = await api.request(Traces, { slug, filter, orderBy, first: options.limit });
  if (!project) throw notFound(`There is no project ${quoted(slug)}.`);
  const { nodes, pageInfo } = project.traces;
  warnOfGaps(filter, project.searchIndex, pageInfo);
  // Traces that lack the score come last, so the first one tells.
  if (orderBy.score && nodes[0]?.scores.every(({ name, value }) => name !== orderBy.score || value === null))
    notice(`None of these traces has a number for ${quoted(orderBy.score)}, so they are not sorted by it.`);
  const rows = nodes.map(({ startTime, traceId, name, status, input, durationMs, costUsd, unpricedCalls, scores }) => [
    when(startTime),
    traceId,
    `${excerpt(name, 30)}${status === 'ERROR' ? ' (error)' : ''}`,
    seconds(durationMs),
    cost(costUsd, unpricedCalls > 0),
    scoresText(scores),
    questionOf(input),
  ]);
  await show(options, nodes, table(['started (UTC)', 'trace', 'name', 'latency', 'cost', 'scores', 'input'], rows));
}

async function exportTraces(session: Session, search: string | undefined, options: TracesOptions): Promise<void> {
  const { api, slug } = session;
  const filter = filterOf(search, options);
  const format = formatToWrite(options);
  const { project } = await api.request(Link, { slug, format, filter, orderBy: orderOf(options) });
  if (!project) throw notFound(`There is no project ${quoted(slug)}.`);
  warnOfGaps(filter, project.searchIndex);
  await writeDownload(await api.download(project.exportTraces), options);
}

export function tracesCommand(program: Command): void {
  const command = program.command('traces').description('list, search or export traces');
  withFinding(command)
    .option('--sort <order>', 'time, latency, cost or score.NAME, highest first', sortName, 'time')
    .option('--ascending', 'lowest first')
    .option('-o, --output <file>', 'write all that are found to this file, whose ending names its format')
    .option(
      '--format <format>',
      'write them in this format, to standard output unless -o is given',
      oneOf(FILE_FORMATS),
    );
  withConnection(command)
    .addHelpText(
      'after',
      examples(
        'traces "blue kettle" --from 7d',
        'traces --where model=gpt-4o --where metadata.plan=pro --sort cost',
        'traces --sort score.helpful --ascending -o worst.csv',
      ),
    )
    .action((search: string | undefined, options: TracesOptions) =>
      inSession(options, (session) =>
        (options.output || options.format ? exportTraces : listTraces)(session, search, options),
      ),
    );
}

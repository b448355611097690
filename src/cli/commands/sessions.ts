import type { Command } from 'commander';
import { notFound } from '../../base/errors.ts';
import { counted, fixed, quoted } from '../../base/words.ts';
import { type Block, excerpt } from '../../reports/blocks.ts';
import { TranscriptFields, transcriptBlock } from '../../reports/transcript.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { cost, type FindOptions, filterOf, scoresText, seconds, warnOfGaps, withFinding } from '../finding.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession } from '../session.ts';

const Totals = graphql(`
  fragment SessionTotals on Session {
    sessionId userIds startTime endTime traceCount errors durationMs totalLatencyMs inputTokens outputTokens
    costUsd costIsPartial incomplete scores { name value label passed explanation }
  }
`);
const Whole = graphql(
  `fragment WholeSession on Session {
    ...SessionTotals turnScores { name count mean passed failed } transcript { ...TranscriptFields }
    liveInteraction { results { name status explanation } }
  }`,
  [Totals, TranscriptFields],
);
const Sessions = graphql(
  `query ListSessions($slug: String!, $filter: TraceFilter, $first: Int!) {
    project(slug: $slug) {
      searchIndex { pendingTraces }
      sessions(filter: $filter, first: $first) { pageInfo { hasNextPage } nodes { ...SessionTotals } }
    }
  }`,
  [Totals],
);
const OneSession = graphql(
  `query ShowSession($slug: String!, $sessionId: String!) { project(slug: $slug) { session(sessionId: $sessionId) { ...WholeSession } } }`,
  [Whole],
);

function sessionBlocks(session: ResultOf<typeof Whole>, full: boolean): Block[] {
  const { traceCount, errors, inputTokens, outputTokens, scores, turnScores, liveInteraction } = session;
  const lengths = full ? { words: Infinity, tools: Infinity } : { words: 2_000, tools: 200 };
  const fields = [
    ['note', session.incomplete && 'Retention has removed some of its traces. All that follows is of those that stay.'],
    ['user', session.userIds.join(', ')],
    ['time', `${when(session.startTime)} to ${when(session.endTime)} UTC`],
    ['turns', `${traceCount}${errors > 0 ? `, with ${counted(errors, 'error')}` : ''}`],
    ['latency', `${seconds(session.totalLatencyMs)} in all`],
    ['tokens', inputTokens !== null && `${inputTokens} in, ${outputTokens ?? 'unknown'} out`],
    ['cost', cost(session.costUsd, session.costIsPartial)],
  ].flatMap(([label, text]): [string, string][] => (label && text ? [[label, text]] : []));
  const unscored = liveInteraction?.results.filter(({ status }) => status !== 'SCORED') ?? [];
  const rows = [
    ...scores.map(({ name, value, label, passed, explanation }) => [
      ...[name, 'session', value === null ? label : fixed(value)],
      passed === null ? '' : passed ? 'passed' : 'failed',
      excerpt(explanation ?? '', lengths.words),
    ]),
    ...unscored.map(({ name, status, explanation }) => [name, 'session', '', status.toLowerCase(), explanation]),
    ...turnScores.map(({ name, count, mean, passed, failed }) => [
      ...[name, `turns, ${counted(count, 'score')}`, mean === null ? '' : fixed(mean)],
      passed + failed > 0 ? `${passed} passed, ${failed} failed` : '',
      '',
    ]),
  ];
  return [
    { kind: 'case', title: `Session ${session.sessionId}`, fields },
    transcriptBlock('Conversation', session.transcript, lengths),
    ...table(['metric', 'of', 'score', 'verdict', 'why'], rows, 'It has not been scored.'),
  ];
}

export function sessionsCommand(program: Command): void {
  const command = program.command('sessions').description('list or search sessions, by their traces');
  withConnection(withFinding(command))
    .addHelpText('after', examples('sessions refund --where user=ada'))
    .action((search: string | undefined, options: FindOptions) =>
      inSession(options, async ({ api, slug }) => {
        const filter = filterOf(search, options);
        const { project } = await api.request(Sessions, { slug, filter, first: options.limit });
        if (!project) throw notFound(`There is no project ${quoted(slug)}.`);
        const { nodes, pageInfo } = project.sessions;
        warnOfGaps(filter, project.searchIndex, pageInfo);
        const rows = nodes.map(
          ({ endTime, sessionId, userIds, traceCount, errors, costUsd, costIsPartial, scores }) => [
            ...[when(endTime), sessionId, excerpt(userIds.join(', '), 40), traceCount, errors],
            ...[cost(costUsd, costIsPartial), scoresText(scores)],
          ],
        );
        const header = ['last turn (UTC)', 'session', 'user', 'turns', 'errors', 'cost', 'scores'];
        await show(options, nodes, table(header, rows));
      }),
    );
}

export function sessionCommand(program: Command): void {
  const command = program
    .command('session')
    .description('show one session: its totals, its conversation and its scores')
    .argument('<id>', 'the id that its traces name')
    .option('--full', 'do not shorten long messages and results');
  withConnection(command)
    .addHelpText('after', examples('session chat-7'))
    .action((sessionId: string, options: ClientOptions & { full?: boolean }) =>
      inSession(options, async ({ api, slug }) => {
        const session = (await api.request(OneSession, { slug, sessionId })).project?.session;
        if (!session) throw notFound(`The project ${quoted(slug)} has no session ${quoted(sessionId)}.`);
        await show(options, session, sessionBlocks(session, options.full ?? false));
      }),
    );
}

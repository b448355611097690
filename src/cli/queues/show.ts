import { counted, fixed } from '../../base/words.ts';
import { type Block, figure } from '../../reports/blocks.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import type { ClientOptions } from '../options.ts';
import { show, table, when } from '../output.ts';
import type { Queue } from './queue.ts';
import { describeQueue } from './set.ts';

const PeopleFields = graphql('fragment PeopleFields on PeopleAgreement { subjects rate alpha interval { low high } }');
const FindingsFields = graphql(
  `
  fragment FindingsFields on QuestionFindings {
    question { name } resolved tied mean counts { answer count } positions { answer count }
    people { ...PeopleFields }
    judge { metric compared unjudged tied rate kappa interval { low high } cells { people judge count } people { ...PeopleFields } }
    reviewers { name compared rate }
  }
`,
  [PeopleFields],
);
const Findings = graphql(
  `query QueueFindings($id: ID!) {
    node(id: $id) { __typename ... on ReviewQueue { reviewers { name reviews lastReviewAt } findings { ...FindingsFields } } }
  }`,
  [FindingsFields],
);

type Findings = ResultOf<typeof FindingsFields>;

export function progressText({ progress: { items, finished, disputed, reviewsNeeded } }: Queue): string {
  const parts = [
    `${finished} of ${counted(items, 'item')} finished`,
    reviewsNeeded > 0 && `${counted(reviewsNeeded, 'review')} to go`,
    disputed && `${disputed} to settle`,
  ];
  return parts.filter(Boolean).join(', ');
}

const range = (interval: { low: number; high: number } | null): string =>
  interval ? ` [${fixed(interval.low)}, ${fixed(interval.high)}]` : '';

const tally = (counts: Findings['counts']): string =>
  counts.map(({ answer, count }) => `${answer}: ${count}`).join(', ');

const between = (who: string, { subjects, rate, alpha, interval }: Findings['people']): string | false =>
  subjects > 0 &&
  `${who}, on ${counted(subjects, 'item')}: agreement ${figure(rate)}, alpha ${figure(alpha) || 'undefined'}${range(interval)}`;

function blocksOf({ question, counts, positions, tied, mean, people, judge }: Findings): Block[] {
  const lines = [
    `Answers: ${tally(counts)}${tied > 0 ? `, no majority: ${tied}` : ''}${mean === null ? '' : `; mean ${fixed(mean, 2)}`}`,
    positions && `Votes by position: ${tally(positions)}`,
    between('Between people', people),
    judge && judge.people.rate !== people.rate && between('Between their passes and fails', judge.people),
    judge?.compared &&
      `With ${judge.metric}, on ${counted(judge.compared, 'item')}: agreement ${figure(judge.rate)}${range(judge.interval)}, kappa ${figure(judge.kappa) || 'undefined'}`,
    judge?.tied && `That leaves out ${counted(judge.tied, 'item')} on which people are tied.`,
    judge?.unjudged && `${judge.metric} gave no verdict on ${counted(judge.unjudged, 'item')}.`,
  ];
  return [
    { kind: 'heading', text: question.name },
    { kind: 'list', items: lines.filter((line) => typeof line === 'string') },
  ];
}

export async function showQueue({ api }: Session, queue: Queue, options: ClientOptions): Promise<void> {
  const { node } = await api.request(Findings, { id: queue.id });
  const { reviewers = [], findings = null } = node?.__typename === 'ReviewQueue' ? node : {};
  const rows = reviewers.map(({ name, reviews, lastReviewAt }) => [name ?? '(unnamed)', reviews, when(lastReviewAt)]);
  const withheld: Block = { kind: 'text', text: 'The queue is blind, so only an editor sees its answers.' };
  await show(options, { ...queue, reviewers, findings }, [
    { kind: 'text', text: describeQueue(queue) },
    { kind: 'text', text: `${progressText(queue)}.` },
    ...table(['reviewer', 'reviews', 'latest (UTC)'], rows, 'Nobody has reviewed yet.'),
    ...(queue.progress.finished === 0 ? [] : (findings?.flatMap(blocksOf) ?? [withheld])),
  ]);
}

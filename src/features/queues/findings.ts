// What a queue's finished items show: the answers, and how well people agree with each other and with the judge.
import { groupBy } from '../../base/lists.ts';
import type { Db, Review, ReviewQueue } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Interval } from '../../stats/interval.ts';
import { cohensKappa } from '../../stats/kappa.ts';
import { krippendorffAlpha, type Reliability } from '../../stats/krippendorff.ts';
import { meanInterval } from '../../stats/mean-interval.ts';
import type { Resolution } from '../reviews/resolution.ts';
import { type Answer, PREFERENCES, type Question, questionsOf } from './form.ts';
import { type Item, resolveQuestion, resolveVerdict, statusColumn, type Verdict } from './items.ts';
import { judgeVerdictOf } from './verdicts.ts';

export interface JudgeAgreement {
  metric: string;
  compared: number;
  /** The items with a verdict of people's and none of the judge's. */
  unjudged: number;
  tied: number;
  rate: number | null;
  interval: Interval | null;
  kappa: number | null;
  cells: { people: Verdict; judge: Verdict; count: number }[];
  people: Reliability;
}

export type AnswerCount = { answer: string; count: number };

export interface QuestionFindings {
  question: Question;
  resolved: number;
  tied: number;
  counts: AnswerCount[];
  positions: AnswerCount[] | null;
  mean: number | null;
  people: Reliability;
  judge: JudgeAgreement | null;
  reviewers: { name: string | null; compared: number; rate: number }[];
}

type Judged = Pick<Item, 'swapped' | 'verdicts'>;
type Finished = { item: Judged; reviews: Review[] };

const countsOf = (possible: Answer[], given: unknown[]): AnswerCount[] =>
  possible.map((answer) => ({ answer: String(answer), count: given.filter((one) => one === answer).length }));

const verdictsFor = ({ type }: Question): Verdict[] =>
  type === 'PREFERENCE' ? ['candidate', 'tie', 'baseline'] : ['pass', 'fail'];

const answersOf = <Given>({ votes }: { votes: { answer: Given }[] }): Given[] => votes.map(({ answer }) => answer);

function againstJudge(question: Question, metric: string, finished: Finished[]): JudgeAgreement {
  const all = finished.map(({ item, reviews }) => ({
    people: resolveVerdict(question, item, reviews),
    judge: judgeVerdictOf(question, item)?.verdict,
  }));
  const resolved = all.filter(({ people }) => people.answer !== null);
  const compared = resolved.filter(({ judge }) => judge !== undefined);
  const n = compared.length;
  const rate = n > 0 ? compared.filter(({ people, judge }) => people.answer === judge).length / n : null;
  const verdicts = verdictsFor(question);
  const cells = verdicts.map((people) =>
    verdicts.map((judge) => {
      const count = compared.filter((one) => one.people.answer === people && one.judge === judge).length;
      return { people, judge, count };
    }),
  );
  return {
    metric,
    compared: n,
    unjudged: resolved.length - n,
    tied: all.filter(({ people }) => people.status === 'TIED').length,
    rate,
    interval: rate === null ? null : meanInterval({ n, mean: rate, variance: 0, binary: true }),
    kappa: cohensKappa(cells.map((row) => row.map(({ count }) => count))),
    cells: cells.flat(),
    people: krippendorffAlpha(all.map(({ people }) => answersOf(people))),
  };
}

/** For each reviewer: on the items that they share, how many of the others' answers were the same as theirs. */
function byReviewer(ballots: { review: Review; answer: Answer }[][]): QuestionFindings['reviewers'] {
  const shares = ballots
    .filter((votes) => votes.length > 1)
    .flatMap((votes) =>
      votes.map(({ review, answer }) => ({
        review,
        share: (votes.filter((other) => other.answer === answer).length - 1) / (votes.length - 1),
      })),
    );
  return [...groupBy(shares, ({ review }) => review.reviewerKey).values()].map((own) => ({
    name: own.at(-1)?.review.reviewer ?? null,
    compared: own.length,
    rate: own.reduce((sum, { share }) => sum + share, 0) / own.length,
  }));
}

function findingsFor(question: Question, finished: Finished[]): QuestionFindings {
  const { type, options, min = 0, max = 0, judge } = question;
  const isPair = type === 'PREFERENCE';
  const asShown = finished.map(({ reviews }) => resolveQuestion(question, reviews));
  // Which side was A is chance, so an alpha of A and B would change with the seed.
  const all: Resolution<Review, Answer>[] = isPair
    ? finished.map(({ item, reviews }) => resolveVerdict(question, item, reviews))
    : asShown;
  const answers = all.flatMap(({ answer }) => answer ?? []);
  const points = Array.from({ length: max - min + 1 }, (_, at) => min + at);
  const ratings = all.map(answersOf);
  // The mean goes by every vote, since leaving out the items whose votes differ would bias it.
  const levels = all.flatMap(({ status, answer }, at) => {
    const counted = status === 'SETTLED' ? [answer] : (ratings[at] ?? []);
    return counted.length > 0 ? counted.reduce<number>((sum, one) => sum + Number(one), 0) / counted.length : [];
  });
  return {
    question,
    resolved: answers.length,
    tied: all.filter(({ status }) => status === 'TIED').length,
    counts: countsOf(isPair ? verdictsFor(question) : (options ?? points), answers),
    positions: isPair ? countsOf(PREFERENCES, asShown.flatMap(answersOf)) : null,
    mean: type === 'SCALE' && levels.length > 0 ? levels.reduce((sum, level) => sum + level) / levels.length : null,
    people: krippendorffAlpha(ratings, type === 'SCALE' ? 'ordinal' : 'nominal'),
    judge: judge === undefined ? null : againstJudge(question, judge, finished),
    reviewers: byReviewer(all.map(({ votes }) => votes)),
  };
}

/** Open items are left out, so that the figures of a blind queue tell nothing about them. */
export async function findingsOf(db: Db, queue: ReviewQueue): Promise<QuestionFindings[]> {
  const questions = questionsOf(queue).filter(({ type }) => type !== 'TEXT');
  const names = questions.map(({ name }) => name);
  // One statement, so that items and reviews are of the same moment. Texts and explanations stay in the database.
  const found = await rows<Review & Judged>(
    db,
    sql`select review.*, item.swapped,
          (select jsonb_object_agg(key, value - 'explanation') from jsonb_each(item.verdicts)) as verdicts
        from review_queue_item item cross join lateral (
          select id, queue_item_id, reviewer, reviewer_key, settles, created_at,
            (select json_object_agg(key, value) from json_each(answers) where key = any (${names}::text[])) as answers
          from review where queue_item_id = item.id offset 0) review
        where item.queue_id = ${queue.id} and ${statusColumn(queue)} <> 'OPEN' order by item.id, review.id`,
  );
  const finished = [...groupBy(found, ({ queueItemId }) => queueItemId).values()].map((reviews) => ({
    item: reviews[0] as Judged,
    reviews,
  }));
  return questions.map((question) => findingsFor(question, finished));
}

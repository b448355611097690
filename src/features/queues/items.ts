// An item, its status, and what people made of it.
import type { Json, JsonObject } from '../../base/json.ts';
import type { Db, Review, ReviewQueue, ReviewQueueItem } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { meteredRows, rowsForEach, type Sql, sql } from '../../db/sql.ts';
import type { ChatMessage, Document, ToolCall } from '../../plugin/index.ts';
import { type Resolution, resolve } from '../reviews/resolution.ts';
import { type Answer, answerTo, givesVerdict, type Question } from './form.ts';

/** An item's own copy of its subject, which outlasts the subject. In a pair, `output` is the candidate's. */
export interface Copy {
  input?: Json;
  expectedOutput?: Json;
  context?: Json;
  metadata?: JsonObject;
  output?: Json;
  baselineOutput?: Json;
  /** Kept apart from `toolCalls`, which would tell a blind reviewer which side is the candidate. */
  pairCalls?: { candidate?: ToolCall[]; baseline?: ToolCall[] };
  error?: string;
  documents?: Document[];
  toolCalls?: ToolCall[];
  transcript?: ChatMessage[];
}

/** An item without its copy, which can be large. */
export type Item = Omit<ReviewQueueItem, 'copy'>;

export type Source = Partial<
  Pick<Item, 'traceId' | 'spanId' | 'sessionId' | 'experimentId' | 'baselineId' | 'runId' | 'position' | 'trial'>
> &
  Pick<Item, 'key'>;

export const itemColumns = sql`item.id, item.project_id, item.queue_id, item.key, item.trace_id, item.span_id,
  item.session_id, item.experiment_id, item.baseline_id, item.run_id, item.position, item.trial, item.case_key, item.swapped,
  item.excerpt, item.verdicts, item.review_count, item.disagreed, item.disputed, item.settled, item.created_at`;

export const itemById = (id: number): Sql => sql`select ${itemColumns} from review_queue_item item where id = ${id}`;

export type ItemStatus = 'OPEN' | 'REVIEWED' | 'DISPUTED' | 'SETTLED';

export function statusOf({ reviewsPerItem }: ReviewQueue, { settled, reviewCount, disputed }: Item): ItemStatus {
  if (settled) return 'SETTLED';
  return reviewCount < reviewsPerItem ? 'OPEN' : disputed ? 'DISPUTED' : 'REVIEWED';
}

/** The SQL form of `statusOf`, for the row known as `item`. */
export const statusColumn = ({ reviewsPerItem }: ReviewQueue): Sql =>
  sql`case when item.settled then 'SETTLED' when item.review_count < ${reviewsPerItem} then 'OPEN'
        when item.disputed then 'DISPUTED' else 'REVIEWED' end`;

export const resolveQuestion = <Row extends Review>(question: Question, reviews: Row[]): Resolution<Row, Answer> =>
  resolve(reviews, ({ answers }) => answerTo(question, answers));

export type Verdict = 'pass' | 'fail' | 'candidate' | 'baseline' | 'tie';

/** What an answer means in a judge's terms. A preference is stored as it was shown, so here it gets its side back. */
export function verdictOf(
  question: Question,
  { swapped }: Pick<Item, 'swapped'>,
  answer: Answer | null | undefined,
): Verdict | undefined {
  if (answer == null || !givesVerdict(question)) return undefined;
  const { type, passing, passFrom = 0 } = question;
  if (type === 'PREFERENCE') return answer === 'tie' ? 'tie' : (answer === 'A') === swapped ? 'candidate' : 'baseline';
  return (passing ? passing.includes(String(answer)) : Number(answer) >= passFrom) ? 'pass' : 'fail';
}

/** What people say in a judge's terms. Answers that differ can agree on it, as a 4 and a 5 that both pass. */
export const resolveVerdict = (
  question: Question,
  item: Pick<Item, 'swapped'>,
  reviews: Review[],
): Resolution<Review, Verdict> =>
  resolve(reviews, ({ answers }) => verdictOf(question, item, answerTo(question, answers)));

export type ReviewedItem = Item & { copy: Copy; reviews: Review[] };

const ITEMS_AT_ONCE = 500;

/** A queue's items that meet a condition, in order, each with its copy and its reviews. */
export async function* reviewedItems(db: Db, queueId: number, condition: Sql): AsyncGenerator<ReviewedItem[]> {
  yield* inSizedBatches<ReviewedItem>(db, ITEMS_AT_ONCE, async (sized, last, size) => {
    const items = await meteredRows<ReviewedItem>(
      sized,
      sql`select * from review_queue_item item where queue_id = ${queueId} and id > ${last?.id ?? 0} and ${condition}
          order by id limit ${size}`,
    );
    const reviews = await rowsForEach<Review>(
      sized,
      items.map(({ id }) => ({ id })),
      'id int',
      sql`select * from review where queue_item_id = k.id order by id`,
    );
    return items.map((item, at) => ({ ...item, reviews: reviews[at] ?? [] }));
  });
}

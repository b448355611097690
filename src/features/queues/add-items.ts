import { badInput, found, limitExceeded } from '../../base/errors.ts';
import { piecesOf } from '../../base/lists.ts';
import { checkName } from '../../base/names.ts';
import type { Db, ReviewQueue } from '../../db/client.ts';
import { recordSet } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { seededRandom } from '../../stats/random.ts';
import { questionIn } from '../traces/conversation.ts';
import { readCopies } from './copies.ts';
import type { Copy, Source } from './items.ts';
import { type LeftOut, Omissions } from './left-out.ts';
import { lockQueue } from './queues.ts';
import { PLURALS, type Selection, selectSources } from './selection.ts';
import { copyVerdicts } from './verdicts.ts';

export const MAX_ITEMS = 20_000;
export const MAX_ADDED = 5_000;
const ITEMS_AT_ONCE = 25;
const EXCERPT_LENGTH = 200;

export interface Addition {
  queue: ReviewQueue;
  matched: number;
  added: number;
  alreadyThere: number;
  leftOut: LeftOut[];
}

const COLUMNS = `key text, "traceId" text, "spanId" text, "sessionId" text, "experimentId" int, "baselineId" int,
  "runId" int, position int, trial int, "caseKey" text, swapped bool, excerpt text, copy text, at int`;

const excerptOf = ({ input }: Copy): string =>
  questionIn(input).question.slice(0, EXCERPT_LENGTH).replace(/\s+/g, ' ').toWellFormed();

async function insertItems(tx: Db, { traces }: Services, queue: ReviewQueue, sources: Source[], omissions: Omissions) {
  const records = (await readCopies(tx, traces, queue, sources)).flatMap((reading, at) => {
    const { source, caseKey } = reading;
    if ('problem' in reading) {
      omissions.add(reading.problem, caseKey ?? source.key);
      return [];
    }
    const swapped = queue.subject === 'PAIR' && seededRandom(`${queue.seed} ${caseKey} ${source.trial}`)() < 0.5;
    return { ...source, at, caseKey, swapped, excerpt: excerptOf(reading.copy), copy: JSON.stringify(reading.copy) };
  });
  return tx.$executeRaw`
    insert into review_queue_item (project_id, queue_id, key, trace_id, span_id, session_id, experiment_id, baseline_id,
                                   run_id, position, trial, case_key, swapped, excerpt, copy)
    select ${queue.projectId}, ${queue.id}, key, "traceId", "spanId", "sessionId", "experimentId", "baselineId",
           "runId", position, trial, "caseKey", swapped, excerpt, copy::json
    from ${recordSet(records, 'added', COLUMNS)} order by at`;
}

const figure = (count: number): string => count.toLocaleString('en-US');

/** Adds all or none, and is safe to repeat: what the queue already has stays as it is. */
export async function addItems(
  services: Services,
  queueId: number,
  selection: Selection,
  { sample, seed }: { sample?: number | null; seed?: string | null },
): Promise<Addition> {
  if (sample != null && (sample < 1 || sample > MAX_ITEMS))
    throw badInput(`sample is ${sample}. It must be from 1 to ${figure(MAX_ITEMS)}.`);
  const known = found(await services.db.reviewQueue.findUnique({ where: { id: queueId } }), 'review queue');
  const draw = { count: sample ?? MAX_ITEMS + 1, seed: seed == null ? known.seed : checkName(seed, 'seed') };
  const { sources, matched } = await selectSources(services, known, selection, draw);

  return services.db.$transaction(async (tx) => {
    const queue = await lockQueue(tx, queueId);
    const present = await tx.reviewQueueItem.findMany({ where: { queueId }, select: { key: true } });
    const keys = new Set(present.map(({ key }) => key));
    const fresh = sources.filter(({ key }) => !keys.has(key));
    if (fresh.length > MAX_ADDED)
      throw limitExceeded(
        `${figure(sample == null ? matched : sources.length)} ${PLURALS[queue.subject]} were chosen, and at most ${figure(MAX_ADDED)} can be added at once. Take a smaller sample, or narrow the filter.`,
      );
    if (keys.size + fresh.length > MAX_ITEMS)
      throw limitExceeded(`A queue holds at most ${figure(MAX_ITEMS)} items, and this has ${figure(keys.size)}.`);
    const omissions = new Omissions();
    let added = 0;
    for (const some of piecesOf(fresh, ITEMS_AT_ONCE)) added += await insertItems(tx, services, queue, some, omissions);
    await copyVerdicts(tx, queue);
    return { queue, matched, added, alreadyThere: sources.length - fresh.length, leftOut: omissions.all };
  });
}

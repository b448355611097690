// Reads a subject as evaluators are given it, so that people and the judge look at the same thing.
import { ExpectedError, found, orRefusal } from '../../base/errors.ts';
import type { Db, ReviewQueue } from '../../db/client.ts';
import type { OutputTraces, Subject } from '../../evaluation/sample.ts';
import { wholeConversation } from '../../formats/messages/exchange.ts';
import { loadBaselineSides, type PairKey } from '../experiments/baselines.ts';
import { readCasesAt, subjectOfCase } from '../experiments/outputs.ts';
import { loadTranscript } from '../experiments/stored-subjects.ts';
import { readSubjects } from '../live/subjects.ts';
import type { Copy, Source } from './items.ts';

export const MAX_COPY_MIB = 2;

/** `problem` says why there is no copy. */
export type Reading = { source: Source; caseKey?: string } & ({ copy: Copy } | { problem: string });

async function copyOf({ sample, failure, error, baseline, loadTranscript: load }: Subject): Promise<Copy | string> {
  if (error !== undefined) return error;
  const { input, expectedOutput, context, metadata, output, documents, toolCalls } = sample;
  const asked = { input, expectedOutput, context, metadata };
  if (baseline) {
    const isWhole = output !== undefined && baseline.answer !== undefined;
    return isWhole ? { ...asked, output, baselineOutput: baseline.answer } : 'One side gave no answer.';
  }
  if ([input, output, failure, documents, toolCalls].every((part) => part === undefined))
    return 'It recorded no input and no output, or it has just been deleted.';
  const recorded = await orRefusal(async () => load?.());
  if (recorded instanceof ExpectedError) return recorded.message;
  const transcript = recorded?.length ? (wholeConversation(sample, recorded) ?? recorded) : undefined;
  return { ...asked, output, error: failure, documents, toolCalls, transcript };
}

async function ofTraffic(db: Db, queue: ReviewQueue, sources: Source[]): Promise<Subject[]> {
  const { projectId } = queue;
  const subject = queue.subject as 'TRACE' | 'SPAN' | 'SESSION';
  const readable = sources.map(({ key, traceId = null, spanId = null, sessionId = null }) => ({
    ...{ projectId, key, subject, traceId, spanId, sessionId },
    question: '',
    answer: '',
  }));
  return (await readSubjects(db, readable)).map((reading) => reading.subject);
}

/** The sources are all of one experiment. */
async function ofExperiment(db: Db, traces: OutputTraces, queue: ReviewQueue, sources: Source[]): Promise<Subject[]> {
  const keys = sources as (Source & PairKey)[];
  const experiment = found(await db.experiment.findUnique({ where: { id: keys[0]?.experimentId } }), 'experiment');
  const places = { positions: keys.map(({ position }) => position), trials: keys.map(({ trial }) => trial) };
  const cases = await readCasesAt(db, experiment, places, { after: 0, count: keys.length });
  const isPair = queue.subject === 'PAIR';
  const baselines = isPair ? await loadBaselineSides(db, keys, { answers: true }) : [];
  const stores = { db, traces, projectId: queue.projectId };
  return keys.map((_, at) => {
    const row = found(cases[at], 'experiment');
    return {
      ...subjectOfCase(row),
      baseline: isPair ? (baselines[at] ?? {}) : undefined,
      loadTranscript: () => loadTranscript(stores, row, { wait: false }),
    };
  });
}

export async function readCopies(
  db: Db,
  traces: OutputTraces,
  queue: ReviewQueue,
  sources: Source[],
): Promise<Reading[]> {
  const isStored = queue.subject === 'RESULT' || queue.subject === 'PAIR';
  const subjects = await (isStored ? ofExperiment(db, traces, queue, sources) : ofTraffic(db, queue, sources));
  const readings: Reading[] = [];
  for (const [at, source] of sources.entries()) {
    const subject = subjects[at] as Subject;
    const known = { source, caseKey: isStored ? subject.sample.key : undefined };
    const copy = await copyOf(subject);
    if (typeof copy === 'string') readings.push({ ...known, problem: copy });
    else if (Buffer.byteLength(JSON.stringify(copy)) > MAX_COPY_MIB * 2 ** 20)
      readings.push({ ...known, problem: `It holds more than ${MAX_COPY_MIB} MiB, which is the most for an item.` });
    else readings.push({ ...known, copy });
  }
  return readings;
}

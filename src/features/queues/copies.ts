// Reads a subject as evaluators are given it, so that people and the judge look at the same thing.
import { ExpectedError, found, orRefusal } from '../../base/errors.ts';
import type { Db, ReviewQueue } from '../../db/client.ts';
import { baselineSideOf } from '../../evaluation/pairwise.ts';
import type { OutputTraces, Subject } from '../../evaluation/sample.ts';
import { wholeConversation } from '../../formats/messages/exchange.ts';
import type { ToolCall } from '../../plugin/index.ts';
import { loadBaselineSlots, type PairKey } from '../experiments/baselines.ts';
import { readCasesAt, statusOf, subjectOfCase } from '../experiments/outputs.ts';
import { loadTranscript } from '../experiments/stored-subjects.ts';
import { readSubjects } from '../live/subjects.ts';
import type { Copy, Source } from './items.ts';

export const MAX_COPY_MIB = 2;

/** `problem` says why there is no copy. */
export type Reading = { source: Source; caseKey?: string } & ({ copy: Copy } | { problem: string });

type Reviewable = Subject & { baselineCalls?: ToolCall[] };

async function copyOf(subject: Reviewable): Promise<Copy | string> {
  const { sample, failure, error, baseline, baselineCalls, loadTranscript: load } = subject;
  if (error !== undefined) return error;
  const { input, expectedOutput, context, metadata, output, documents, toolCalls } = sample;
  const asked = { input, expectedOutput, context, metadata };
  if (baseline) {
    if (output === undefined || baseline.answer === undefined) return 'One side gave no answer.';
    const lacksText = output === '' || baseline.answer === '';
    const pairCalls = lacksText ? { candidate: toolCalls, baseline: baselineCalls } : undefined;
    return { ...asked, output, baselineOutput: baseline.answer, pairCalls };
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
async function ofExperiment(
  db: Db,
  traces: OutputTraces,
  queue: ReviewQueue,
  sources: Source[],
): Promise<Reviewable[]> {
  const keys = sources as (Source & PairKey)[];
  const experiment = found(await db.experiment.findUnique({ where: { id: keys[0]?.experimentId } }), 'experiment');
  const places = { positions: keys.map(({ position }) => position), trials: keys.map(({ trial }) => trial) };
  const cases = await readCasesAt(db, experiment, places, { after: 0, count: keys.length });
  const isPair = queue.subject === 'PAIR';
  const baselines = isPair ? await loadBaselineSlots(db, keys) : [];
  const stores = { db, traces, projectId: queue.projectId };
  return keys.map((_, at) => {
    const row = found(cases[at], 'experiment');
    const other = baselines[at];
    const side = other ? baselineSideOf(statusOf(other), other.output) : {};
    return {
      ...subjectOfCase(row),
      baseline: isPair ? side : undefined,
      baselineCalls: other?.toolCalls ?? undefined,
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
    const subject = subjects[at] as Reviewable;
    const known = { source, caseKey: isStored ? subject.sample.key : undefined };
    const copy = await copyOf(subject);
    if (typeof copy === 'string') readings.push({ ...known, problem: copy });
    else if (Buffer.byteLength(JSON.stringify(copy)) > MAX_COPY_MIB * 2 ** 20)
      readings.push({ ...known, problem: `It holds more than ${MAX_COPY_MIB} MiB, which is the most for an item.` });
    else readings.push({ ...known, copy });
  }
  return readings;
}

// What an evaluator can be tried on. Each subject is read as a scoring or live scoring would read it.
import { badInput, found, notFound } from '../../base/errors.ts';
import { checkObject, type Json } from '../../base/json.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';
import { baselineSideOf } from '../../evaluation/pairwise.ts';
import {
  type OutputContent,
  type Subject,
  subjectOf,
  type TestCase,
  withTranscriptRead,
} from '../../evaluation/sample.ts';
import { withOwnCalls } from '../../formats/messages/history.ts';
import { BadValue } from '../../formats/record.ts';
import type { Services } from '../../graphql/context.ts';
import { positionOfKey } from '../datasets/revisions.ts';
import { findBaseline, loadBaselineSides } from '../experiments/baselines.ts';
import { readCases } from '../experiments/outputs.ts';
import { storedSubject } from '../experiments/stored-subjects.ts';
import { checkPresent, keyOf, type Requested } from '../live/requests.ts';
import { readSubjects } from '../live/subjects.ts';
import { pairingOf } from '../scoring/pairwise-runs.ts';

export type TypedSample = Omit<TestCase, 'key'> &
  Omit<OutputContent, 'metadata'> & { key?: string; outputMetadata?: Json; baselineOutput?: Json };

export interface StoredOutput {
  experimentId: number;
  itemKey: string;
  trial?: number | null;
  baselineId?: number;
}

export interface StoredTrace {
  traceId?: string | null;
  spanId?: string | null;
  sessionId?: string | null;
}

export type Target = { sample: TypedSample } | { output: StoredOutput } | { trace: StoredTrace };

const AMOUNTS = ['latencyMs', 'inputTokens', 'outputTokens', 'totalTokens', 'costUsd'] as const;

function typedSubject(sample: TypedSample): Subject {
  const { key = 'sample', metadata, outputMetadata, baselineOutput, ...rest } = sample;
  const negative = AMOUNTS.find((field) => Number(sample[field]) < 0);
  if (negative) throw badInput(`sample.${negative} is ${sample[negative]}. It cannot be negative.`);
  const testCase = { ...rest, key, metadata: checkObject(metadata, 'sample.metadata') };
  const output = { ...rest, error: rest.error || null, metadata: checkObject(outputMetadata, 'sample.outputMetadata') };
  try {
    const baseline = baselineOutput === undefined ? undefined : baselineSideOf('OK', baselineOutput);
    return { ...subjectOf(testCase, withOwnCalls(withTranscriptRead(output), testCase.input)), baseline };
  } catch (error) {
    throw error instanceof BadValue ? badInput(`sample.transcript ${error.message}`) : error;
  }
}

async function outputSubject(
  { db, traces }: Services,
  projectId: number,
  output: StoredOutput,
  pairwise: boolean,
): Promise<Subject> {
  const { experimentId, itemKey, baselineId } = output;
  const trial = output.trial ?? 1;
  const experiment = found(await db.experiment.findUnique({ where: { id: experimentId, projectId } }), 'experiment');
  const name = quoted(experiment.name);
  const item = await firstRow<{ position: number }>(
    db,
    sql`select position from experiment_item
        where experiment_id = ${experimentId} and position = ${positionOfKey(experiment.datasetId, itemKey)}`,
  );
  if (!item) throw notFound(`The experiment ${name} has no item ${quoted(itemKey)}.`);
  const { position } = item;
  const row = (await readCases(db, experiment, { after: position - 1, items: 1 })).find((one) => one.trial === trial);
  if (!row)
    throw notFound(`There is no trial ${trial}: the experiment ${name} has ${counted(experiment.trials, 'trial')}.`);
  const subject = storedSubject({ db, traces, projectId }, row);
  if (!pairwise) return subject;
  const pairing = await pairingOf(db, experiment, await findBaseline(db, experiment, { baselineId }));
  if ('skipReason' in pairing) throw badInput(pairing.skipReason);
  const [baseline] = await loadBaselineSides(db, [{ experimentId, position, trial, ...pairing }], { answers: true });
  return { ...subject, baseline };
}

async function traceSubject(db: Db, projectId: number, trace: StoredTrace): Promise<Subject> {
  const traceId = trace.traceId?.toLowerCase();
  const spanId = trace.spanId?.toLowerCase();
  const sessionId = trace.sessionId ?? undefined;
  if (Boolean(traceId) === Boolean(sessionId) || (spanId && !traceId))
    throw badInput('trace: give a traceId, alone or with a spanId, or else a sessionId.');
  const kind = sessionId ? 'SESSION' : spanId ? 'SPAN' : 'TRACE';
  const requested: Requested = { place: 'trace', subject: kind, traceId, spanId, sessionId };
  await checkPresent(db, projectId, [requested]);
  const ids = { traceId: traceId ?? null, spanId: spanId ?? null, sessionId: sessionId ?? null };
  const unsaved = { ...ids, subject: requested.subject, projectId, key: keyOf(requested), question: '', answer: '' };
  return found((await readSubjects(db, [unsaved]))[0], 'trace').subject;
}

export async function subjectOfTarget(
  services: Services,
  projectId: number | undefined,
  target: Target,
  pairwise: boolean,
): Promise<Subject> {
  if ('sample' in target) {
    if (pairwise && target.sample.baselineOutput === undefined)
      throw badInput('It compares with a baseline. Give the sample a baselineOutput.');
    return typedSubject(target.sample);
  }
  if (projectId === undefined) throw badInput('Give projectId, to say whose output or trace is meant.');
  if ('output' in target) return outputSubject(services, projectId, target.output, pairwise);
  if (pairwise) throw badInput('It compares with a baseline, which live traffic lacks.');
  return traceSubject(services.db, projectId, target.trace);
}

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { badInput, ExpectedError } from '../../base/errors.ts';
import { checkBatch } from '../../graphql/batch-input.ts';
import { faultOfScore, recordScores, type ScoreDraft } from '../scores/scores.ts';
import { asMetadata, type Call, type Reply, read } from './call.ts';
import { queueSync } from './sync.ts';

const optional = z.string().nullish();
const SCORE = z.object({
  id: optional,
  traceId: optional,
  observationId: optional,
  sessionId: optional,
  datasetRunId: optional,
  comment: optional,
  configId: optional,
  name: z.string(),
  value: z.union([z.number(), z.string(), z.boolean()], 'must be a number, a label, or true or false.'),
  dataType: z.enum(['NUMERIC', 'BOOLEAN', 'CATEGORICAL', 'TEXT', 'CORRECTION']).nullish(),
  metadata: z.json().optional(),
});
const BATCH = z.object({ batch: z.array(z.object({ id: z.string(), type: z.string(), body: z.unknown() })) });

function valueFields({
  value,
  dataType,
}: z.output<typeof SCORE>): Pick<ScoreDraft, 'type' | 'value' | 'label' | 'passed'> {
  if (typeof value === 'boolean' || dataType === 'BOOLEAN') {
    if (![0, 1, true, false].includes(value as number)) throw badInput('A BOOLEAN score must be 0 or 1.');
    return { type: 'BOOLEAN', value: Number(value), passed: Boolean(value) };
  }
  if (typeof value === 'number' ? dataType && dataType !== 'NUMERIC' : dataType === 'NUMERIC')
    throw badInput(`A ${dataType} score cannot have the value ${JSON.stringify(value)}.`);
  return typeof value === 'number'
    ? { type: 'NUMERIC', value }
    : { type: (dataType ?? 'CATEGORICAL') === 'CATEGORICAL' ? 'CATEGORICAL' : 'TEXT', label: value };
}

/** Gives the draft, or an error message. It does not throw, so one bad score does not reject the others. */
function draftOf(body: unknown): ScoreDraft | string {
  try {
    const score = read(SCORE, body);
    if (score.configId) return 'Evalgraph has no score configs. Leave configId out.';
    const draft: ScoreDraft = {
      place: score.name,
      source: 'API',
      externalId: score.id ?? randomUUID(),
      name: score.name,
      traceId: score.traceId,
      spanId: score.observationId,
      sessionId: score.sessionId,
      runKey: score.datasetRunId,
      explanation: score.comment,
      metadata: asMetadata(score.metadata),
      ...valueFields(score),
    };
    return faultOfScore(draft) ?? draft;
  } catch (error) {
    if (error instanceof ExpectedError) return error.message;
    throw error;
  }
}

async function store({ db, project }: Call, drafts: (ScoreDraft | string)[]): Promise<void> {
  const valid = drafts.filter((draft) => typeof draft !== 'string');
  await db.$transaction(async (tx) => {
    const scores = await recordScores(tx, project.id, valid);
    await queueSync(tx, {
      projectId: project.id,
      traceIds: scores.flatMap(({ traceId }) => traceId ?? []),
      runKeys: scores.flatMap(({ runKey }) => runKey ?? []),
    });
  });
}

export async function saveScores(call: Call): Promise<Reply> {
  const drafts = checkBatch([call.body].flat(), 'The request').map(draftOf);
  await store(call, drafts);
  const [only] = drafts;
  if (only && !Array.isArray(call.body))
    return typeof only === 'string' ? [400, { message: only }] : [200, { id: only.externalId }];
  const errors = drafts.flatMap((draft) => (typeof draft === 'string' ? { message: draft } : []));
  return errors.length > 0
    ? [207, { accepted: drafts.length - errors.length, rejected: errors.length, errors }]
    : [202, { message: 'Accepted' }];
}

export async function ingestEvents(call: Call): Promise<Reply> {
  const events = checkBatch(read(BATCH, call.body).batch, 'batch');
  const drafts = events.map(({ type, body }) =>
    type === 'score-create' ? draftOf(body) : 'Only score-create events are supported. Send traces with OpenTelemetry.',
  );
  await store(call, drafts);
  const successes = events.flatMap(({ id }, at) => (typeof drafts[at] === 'string' ? [] : { id, status: 201 }));
  const errors = events.flatMap(({ id }, at) =>
    typeof drafts[at] === 'string' ? { id, status: 400, message: drafts[at] } : [],
  );
  return [207, { successes, errors }];
}

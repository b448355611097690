import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { badInput, ExpectedError } from '../../base/errors.ts';
import { checkBatch } from '../../graphql/batch-input.ts';
import { faultOfScore, recordScores, type ScoreDraft } from '../scores/scores.ts';
import { asMetadata, type Call, type Route, read } from './call.ts';
import { queueSync } from './sync.ts';

const optional = z.string().nullish();
const SCORE = z.object({
  ...{
    id: optional,
    traceId: optional,
    observationId: optional,
    sessionId: optional,
    datasetRunId: optional,
    comment: optional,
    configId: optional,
  },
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

/** The draft, or why there is none: one bad score costs no other. */
function draftOf(body: unknown): ScoreDraft | string {
  try {
    const score = read(SCORE, body);
    const {
      id,
      name,
      traceId,
      observationId: spanId,
      sessionId,
      datasetRunId: runKey,
      comment: explanation,
      metadata,
      configId,
    } = score;
    if (configId) return 'Evalgraph has no score configs. Leave configId out.';
    const draft: ScoreDraft = {
      place: name,
      source: 'API',
      externalId: id ?? randomUUID(),
      name,
      traceId,
      spanId,
      sessionId,
      runKey,
      explanation,
      metadata: asMetadata(metadata),
      ...valueFields(score),
    };
    return faultOfScore(draft) ?? draft;
  } catch (error) {
    if (error instanceof ExpectedError) return error.message;
    throw error;
  }
}

async function store({ db, project }: Call, drafts: (ScoreDraft | string)[]): Promise<void> {
  const sound = drafts.filter((draft) => typeof draft !== 'string');
  await db.$transaction(async (tx) => {
    const scores = await recordScores(tx, project.id, sound);
    await queueSync(tx, {
      projectId: project.id,
      traceIds: scores.flatMap(({ traceId }) => traceId ?? []),
      runKeys: scores.flatMap(({ runKey }) => runKey ?? []),
    });
  });
}

export const SCORE_ROUTES: Route[] = [
  [
    'POST',
    '/scores',
    'INGEST',
    async (call) => {
      const drafts = checkBatch([call.body].flat(), 'The request').map(draftOf);
      await store(call, drafts);
      const [only] = drafts;
      if (only && !Array.isArray(call.body))
        return typeof only === 'string' ? [400, { message: only }] : [200, { id: only.externalId }];
      const errors = drafts.flatMap((draft) => (typeof draft === 'string' ? { message: draft } : []));
      return errors.length > 0
        ? [207, { accepted: drafts.length - errors.length, rejected: errors.length, errors }]
        : [202, { message: 'Accepted' }];
    },
  ],
  [
    'POST',
    '/ingestion',
    'INGEST',
    async (call) => {
      const events = checkBatch(read(BATCH, call.body).batch, 'batch').map(({ id, type, body }) => ({
        id,
        draft:
          type === 'score-create'
            ? draftOf(body)
            : 'Only score-create events are supported. Send traces with OpenTelemetry.',
      }));
      await store(
        call,
        events.map(({ draft }) => draft),
      );
      const successes = events.flatMap(({ id, draft }) => (typeof draft === 'string' ? [] : { id, status: 201 }));
      return [
        207,
        {
          successes,
          errors: events.flatMap(({ id, draft }) =>
            typeof draft === 'string' ? { id, status: 400, message: draft } : [],
          ),
        },
      ];
    },
  ],
];

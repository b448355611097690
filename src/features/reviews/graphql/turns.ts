import { badInput } from '../../../base/errors.ts';
import type { Audit as AuditRow, Score as ScoreRow } from '../../../db/client.ts';
import { holdRow } from '../../../db/references.ts';
import { onlyRow, sql } from '../../../db/sql.ts';
import { scopesIn } from '../../../graphql/access.ts';
import { checkBatch } from '../../../graphql/batch-input.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { LEASE_SECONDS } from '../../leases/leases.ts';
import { Project } from '../../projects/graphql.ts';
import { Score, ScoreFilter } from '../../scores/graphql.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import { reviewerOf } from '../reviewers.ts';
import { type TurnRequest, takeTurn, waitingFor } from '../turns.ts';
import { Audit } from './calibration.ts';
import { resultAt, TYPED_NAME } from './review.ts';

const ReviewNeed = builder.enumType('ReviewNeed', {
  description: 'What a score or a result waits for.',
  values: {
    FIRST: { description: 'Nobody has given a verdict on it.' },
    SECOND: { description: 'One other reviewer has. Second opinions show how well people agree.' },
    TIE: { description: 'Its reviewers are tied. Only one who may settle is given a tie that they are a party to.' },
  },
});

/** The numbers in a subject's key, if it is of this kind. */
const partsOf = (subject: string | undefined, kind: string): number[] =>
  subject?.startsWith(`${kind}:`) ? subject.split(':').slice(1).map(Number) : [];

const ReviewTurn = builder
  .objectRef<{ request: TurnRequest; subject?: string; keep?: string | null }>('ReviewTurn')
  .implement({
    description: 'The score or the result that is now kept for the caller, if any.',
    fields: (t) => ({
      key: t.exposeString('subject', {
        nullable: true,
        description: 'Names it for `keep` and `skip`. Null if nothing waits, or if others hold all that does.',
      }),
      score: t.field({
        type: Score,
        nullable: true,
        async resolve({ subject }, _, { batch }) {
          const [id] = partsOf(subject, 'score');
          return id === undefined ? null : (await batch<ScoreRow>(sql`select * from score where id = ${id}`))[0];
        },
      }),
      result: t.field({
        type: EvaluationResult,
        nullable: true,
        description: 'Set in place of `score` in an audit of a run.',
        resolve({ subject }, _, context) {
          const [runId = null, position = null, trial = null] = partsOf(subject, 'result');
          return resultAt(context, { runId, position, trial });
        },
      }),
      others: t.int({
        description: 'How many wait besides this one and the skipped ones. Those that others hold are among them.',
        async resolve({ request, subject, keep }, _, { db }) {
          const count = sql`select count(*)::int from (${waitingFor(request)}) waiting where subject <> ${subject ?? keep ?? ''}`;
          return (await onlyRow<{ count: number }>(db, count)).count;
        },
      }),
    }),
  });

const TakeReviewTurnInput = builder.inputType('TakeReviewTurnInput', {
  description: 'Which scores to take one of. Give `filter` or `auditId`, or neither for any pass or fail.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    filter: t.field({ type: ScoreFilter, description: 'Live scores, newest first.' }),
    auditId: t.globalID({ for: Audit, description: "An audit's items, in the order of their draw." }),
    need: t.field({ type: ReviewNeed, required: true, defaultValue: 'FIRST' }),
    keep: t.string({ description: 'The key of an earlier turn. Renews that one, and takes no other.' }),
    skip: t.stringList({ description: 'The keys of earlier turns, at most 5,000. They go to other reviewers.' }),
    reviewer: t.string({ description: TYPED_NAME }),
  }),
});

builder.mutationField('takeReviewTurn', (t) =>
  t.field({
    type: ReviewTurn,
    description: `Keeps the next score or result that waits for a verdict from other reviewers, until you review it or ${LEASE_SECONDS} seconds pass. Calling it again gives the same one and renews it.`,
    extensions: { scope: 'REVIEW' },
    args: { input: t.arg({ type: TakeReviewTurnInput, required: true }) },
    resolve: (_, { input: { filter, auditId, need, keep, skip, reviewer, ...input } }, { db, caller }) =>
      db.$transaction(async (tx) => {
        if (filter && auditId) throw badInput('Give filter or auditId, and not both.');
        const projectId = idOf(input.projectId);
        const request: TurnRequest = {
          projectId,
          holder: reviewerOf(caller, reviewer).key,
          audit: auditId ? await holdRow<AuditRow>(tx, 'audit', idOf(auditId), projectId) : undefined,
          filter: filter ?? {},
          need,
          maySettle: scopesIn(caller, projectId).has('WRITE'),
          skip: checkBatch(skip ?? [], 'skip'),
        };
        return { request, keep, subject: await takeTurn(tx, request, keep) };
      }),
  }),
);

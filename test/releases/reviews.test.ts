import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { groupBy } from '../../src/base/lists.ts';
import { packagePath } from '../../src/base/package.ts';
import { resolve } from '../../src/features/reviews/resolution.ts';
import { reviewerOf } from '../../src/features/reviews/reviewers.ts';
import { subjectKey } from '../../src/features/reviews/write-review.ts';
import { OWNER } from '../../src/graphql/access.ts';
import { encodeGlobalID } from '../../src/graphql/global-id.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { createTestDatabase } from '../support/database.ts';
import { range } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { restore, withPool } from './dump.ts';

const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');

const COLUMNS = `id, project_id, score_id::int, trace_id, span_id, run_id, position, trial, verdict, corrected_explanation,
  label, score, comment, reviewer, created_at`;

/** Every kind of review that 0.1.0 stored. Results have many, with repeats, ties and notes among them. */
function releasedReviews() {
  const random = seededRandom('released reviews');
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const reviewers = [null, 'reviewer-a@example.com', 'Åsa 李', 'long '.repeat(2_000)];
  const subjects = [{ trace_id: 'a'.repeat(32) }, { trace_id: 'a'.repeat(32), span_id: 'b'.repeat(16) }];
  return range(200).map((at) => ({
    ...(subjects[at] ?? { run_id: 3, position: pick(range(40)), trial: 1, verdict: pick(['AGREE', 'DISAGREE', null]) }),
    ...{ reviewer: pick(reviewers), label: 'odd', score: at, comment: `Note ${at}`, corrected_explanation: 'Rather…' },
  }));
}

test('the reviews of 0.1.0 migrate whole, stay their reviewers’ own, and resolve by today’s rule', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const read = async (pool) => (await pool.query(`SELECT ${COLUMNS} FROM review ORDER BY id`)).rows;
  const before = await withPool(database, async (pool) => {
    await restore(pool, JSON.parse(kept('migrations.json')), kept('rows.sql'));
    const given =
      'trace_id, span_id, run_id, position, trial, verdict, corrected_explanation, label, score, comment, reviewer';
    await pool.query(
      `INSERT INTO review (project_id, ${given}) SELECT 1, ${given} FROM json_populate_recordset(null::review, $1)`,
      [JSON.stringify(releasedReviews())],
    );
    return read(pool);
  });

  const { api, db, close } = await startTestServer({ database, threads: 1, apiKey: 'the-operators-key' });
  onTestFinished(close);

  expect(await db.$queryRawUnsafe(`SELECT ${COLUMNS} FROM review ORDER BY id`)).toEqual(before);
  const reviews = await db.review.findMany();
  for (const { subject, reviewerKey, reviewer, scoreId, traceId, spanId, runId, position, trial } of reviews) {
    const named = scoreId ? { scoreId } : runId ? { runId, position, trial } : { traceId, spanId: spanId ?? undefined };
    expect([subject, reviewerKey]).toEqual([subjectKey(named), reviewerOf(OWNER, reviewer).key]);
  }
  const resolutions = [...groupBy(reviews, ({ subject }) => subject).values()].map((some) =>
    resolve(some, ({ verdict }) => verdict),
  );
  expect(new Set(resolutions.map(({ status }) => status)).size).toBe(5);
  expect(new Set(reviews.filter(({ counts }) => counts))).toEqual(
    new Set(resolutions.flatMap(({ review }) => review ?? [])),
  );

  const scoreId = encodeGlobalID('Score', '1');
  await api.mutate('reviewScore', { scoreId, verdict: 'AGREE', reviewer: 'reviewer-b@example.com' });
  expect(await api.node(scoreId, 'resolution { status }')).toEqual({ resolution: { status: 'AGREED' } });
});

import type { LiveInteraction as InteractionRow, Score as ScoreRow } from '../../../db/client.ts';
import { rowForEach, rowsForEach, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { SCORES_SHOWN, Score } from '../../scores/graphql.ts';
import { Session } from '../../traces/graphql/session.ts';
import { keyOf } from '../requests.ts';
import { LiveInteraction } from './interaction.ts';
import { UNSCORED_SHOWN, unscoredAmong } from './results.ts';

type Key = { projectId: number; sessionId: string; key: string };

const KEY_COLUMNS = '"projectId" int, "sessionId" text, key text';

const keyOfSession = ({ projectId, sessionId }: Omit<Key, 'key'>): Key => ({
  projectId,
  sessionId,
  key: keyOf({ subject: 'SESSION', sessionId }),
});

builder.objectFields(Session, (t) => ({
  scores: t.loadableList({
    type: Score,
    description: 'The current scores of the session as a whole, by name. Those of its traces are in `turnScores`.',
    loaderOptions,
    // A score of live scoring has no session id if that is very long, but always has the interaction's key.
    load: (keys: Key[], { db }) =>
      rowsForEach<ScoreRow>(
        db,
        keys,
        KEY_COLUMNS,
        sql`select * from score where current_key is not null and id = any (array(
              select id from score where (project_id, session_id) = (k."projectId", k."sessionId") and trace_id is null
              union select id from score where (project_id, interaction_key) = (k."projectId", k.key)))
            order by name, id limit ${SCORES_SHOWN}`,
      ),
    resolve: keyOfSession,
  }),
  liveInteraction: t.loadable({
    type: LiveInteraction,
    nullable: true,
    description: 'Holds the status, skips and errors of its scoring as a whole. Null if that was never asked for.',
    loaderOptions,
    load: (keys: Key[], { db }) =>
      rowForEach<InteractionRow>(
        db,
        keys,
        KEY_COLUMNS,
        sql`select * from live_interaction where (project_id, key) = (k."projectId", k.key)`,
      ),
    resolve: keyOfSession,
  }),
  unscoredInteractions: t.loadableList({
    type: LiveInteraction,
    description: `Those of the session, its traces and their spans that are waiting, or have an error or a skip. At most ${UNSCORED_SHOWN}, those with errors first.`,
    loaderOptions,
    load: (keys: Key[], { db }) =>
      rowsForEach<InteractionRow>(
        db,
        keys,
        KEY_COLUMNS,
        unscoredAmong(sql`live.id = any (array(
          select id from live_interaction where (project_id, key) = (k."projectId", k.key)
          union select turn.id from trace join live_interaction turn using (project_id, trace_id)
          where (trace.project_id, trace.session_id) = (k."projectId", k."sessionId")))`),
      ),
    resolve: keyOfSession,
  }),
  dueAt: t.field({
    type: 'DateTime',
    nullable: true,
    description: 'When a live rule will score it, unless it goes on. Null if no rule is waiting for it.',
    async resolve({ projectId, sessionId }, _, { batch }) {
      const [waiting] = await batch<{ dueAt: Date }>(
        sql`select due_at from waiting_session where project_id = ${projectId} and session_id = ${sessionId}`,
      );
      return waiting?.dueAt;
    },
  }),
}));

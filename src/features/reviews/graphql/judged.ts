// What a score is about, when that is a span or a session, so that its reviewer sees what was judged.
import { sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { Score } from '../../scores/graphql.ts';
import { Session } from '../../traces/graphql/session.ts';
import { headColumns, Span, type SpanHead } from '../../traces/graphql/span.ts';
import { loadSessions, type SessionKey } from '../../traces/sessions.ts';

builder.prismaObjectFields(Score, (t) => ({
  span: t.field({
    type: Span,
    nullable: true,
    description: 'Null unless it names a span that is stored.',
    async resolve({ id, spanId }, _, { batch }) {
      if (spanId === null) return null;
      const [span] = await batch<SpanHead>(sql`
        select ${headColumns} from span where (trace_row_id, span_id) = (
          select trace.id, score.span_id from score join trace using (project_id, trace_id) where score.id = ${id})`);
      return span;
    },
  }),
  session: t.loadable({
    type: Session,
    nullable: true,
    description: 'Null unless it names a session that has traces.',
    loaderOptions,
    load: (keys: SessionKey[], { db }) => loadSessions(db, keys),
    resolve: ({ projectId, sessionId }): SessionKey => ({ projectId, sessionId }),
  }),
}));

// Finds the turns that came before a trace, for an application that records only the latest question as its input.
import { isObject, type Json } from '../../base/json.ts';
import { piecesOf } from '../../base/lists.ts';
import type { Db, Trace } from '../../db/client.ts';
import { rowsForEach, sql } from '../../db/sql.ts';
import { conversationIn } from '../../formats/messages/read.ts';
import type { Turn } from '../live/interactions.ts';
import { readTurns } from '../live/subjects.ts';
import { findTraces, loadContents } from '../traces/contents.ts';
import { questionIn } from '../traces/conversation.ts';
import { loadWork } from '../traces/sources.ts';
import { conversationOfTrace } from '../traces/transcript.ts';

const MAX_EARLIER_TRACES = 50;
const TRACES_AT_ONCE = 20;

/** The system prompt belongs to the application, which a test must be free to change. */
const spoken = (messages: { role: string; content: string }[]): Turn[] =>
  messages.flatMap(({ role, content }) =>
    (role === 'user' || role === 'assistant') && content.trim() ? { role, content } : [],
  );

async function historiesOf(db: Db, traces: Trace[]): Promise<Turn[][]> {
  const earlier = await rowsForEach<Trace>(
    db,
    traces.map(({ id }) => ({ id })),
    'id bigint',
    sql`select earlier.* from trace own join trace earlier using (project_id, session_id)
        where own.id = k.id and earlier.span_count > 0 and (earlier.start_time, earlier.id) < (own.start_time, own.id)
        order by earlier.start_time desc, earlier.id desc limit ${MAX_EARLIER_TRACES}`,
  );
  const distinct = [...new Map([...traces, ...earlier.flat()].map((trace) => [trace.id, trace])).values()];
  const contents = new Map((await loadContents(db, distinct)).map((content, at) => [distinct[at]?.id, content]));
  const turnOf = (trace: Trace) => ({ trace, content: contents.get(trace.id) ?? {} });
  const work = await loadWork(db, traces);
  return traces.map((trace, at) => {
    const own = turnOf(trace);
    const before = (earlier[at] ?? []).map(turnOf).filter(({ content }) => content.input != null);
    const ofSession = spoken(readTurns('', before.reverse(), own).content.history ?? []);
    return ofSession.length > 0 ? ofSession : spoken(conversationOfTrace(work[at] ?? [], own.content).history);
  });
}

/** By trace id: the earlier turns of its session or, if there are none, those that its model was sent. */
export async function loadHistories(db: Db, projectId: number, traceIds: string[]): Promise<Map<string, Turn[]>> {
  const histories = new Map<string, Turn[]>();
  for (const some of piecesOf([...new Set(traceIds)], TRACES_AT_ONCE)) {
    const keys = some.map((traceId) => ({ projectId, traceId }));
    const traces = (await findTraces(db, keys)).filter((trace) => trace !== null);
    const found = await historiesOf(db, traces);
    for (const [at, { traceId }] of traces.entries()) histories.set(traceId, found[at] ?? []);
  }
  return histories;
}

export const hasHistory = (input: Json | undefined): boolean => questionIn(input).history !== undefined;

/** Judges, tasks and rag_chat datasets all read `{history, question}`. The input's other fields stay beside them. */
export function addHistory(input: Json | undefined, history: Turn[] | undefined): Json | undefined {
  if (input == null || !history?.length || hasHistory(input)) return input;
  const others = isObject(input) && !conversationIn(input) ? input : {};
  return { ...others, history, question: questionIn(input).question };
}

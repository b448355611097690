// What live rules of every kind share: matching traces, and drawing a sample.
import { createHash } from 'node:crypto';
import { quoted } from '../../base/words.ts';
import type { Db, LiveRule } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import { type TraceTraits, tracesWith } from '../traces/filter.ts';

/** In the order in which they are tried. */
export const enabledRules = (db: Db, projectId: number): Promise<LiveRule[]> =>
  db.liveRule.findMany({ where: { projectId, enabled: true }, orderBy: { id: 'asc' } });

/** A condition on the table `trace`. */
export const meetsFilterOf = (rule: LiveRule): Sql => tracesWith(rule.filter as TraceTraits);

/** Gives a function from one of these traces to the rules whose filter it meets. */
export async function matchTraces(db: Db, rules: LiveRule[], ids: number[]): Promise<(id: number) => LiveRule[]> {
  const matching = new Map<LiveRule, Set<number>>();
  for (const rule of rules) {
    const found = await rows<{ id: number }>(
      db,
      sql`select id from trace where id = any (${ids}::bigint[]) and ${meetsFilterOf(rule)}`,
    );
    matching.set(rule, new Set(found.map(({ id }) => id)));
  }
  return (id) => rules.filter((rule) => matching.get(rule)?.has(id));
}

/** The id of the trace or session decides, so that every process agrees and raising a rate only adds to the sample. */
export const isInSample = ({ samplingRate }: LiveRule, id: string): boolean =>
  createHash('sha256').update(id).digest().readUInt32BE() / 2 ** 32 < samplingRate;

export const outsideSample = (subject: string, { name, samplingRate }: LiveRule): string =>
  `${subject} matches the rule ${quoted(name)}, but is outside its sample of ${samplingRate}.`;

/** Why the rules passed over a trace, or a part of it. */
export type Note = { trace: { id: number }; text: string };

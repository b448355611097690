// Says in SQL which traces a search finds.
import type { Db, Trace } from '../../../db/client.ts';
import { recordSet, rows, type Sql, sql } from '../../../db/sql.ts';
import { holdsPhrase } from '../../../db/text-search.ts';
import { loadEnds } from '../contents.ts';
import { MAX_LABEL_LENGTH } from '../conventions/describe.ts';
import { queryOf, termsOf } from './terms.ts';
import { distinctValues, MAX_DISTINCT } from './values.ts';

/** One search in one project. Its conditions are on the table `trace`, and differ only in how Postgres reads them. */
export class TraceSearch {
  readonly #projectId: number;
  readonly #inWords: Sql;
  /** These two need no index, so they hold from the moment that a trace arrives. */
  readonly #inName: Sql;
  readonly #isId: Sql;

  constructor(projectId: number, search: string) {
    const text = search.trim() || search;
    this.#projectId = projectId;
    // The subquery hides the words from the planner, which would otherwise guess by them whether to use the index.
    this.#inWords = sql`words @@ (select ${queryOf(projectId, search)}::text::tsquery)`;
    this.#inName = text.length > MAX_LABEL_LENGTH ? sql`false` : holdsPhrase(sql`trace.name`, text);
    this.#isId = /^[\da-f]{32}$/i.test(text) ? sql`trace.trace_id = ${text.toLowerCase()}` : sql`false`;
  }

  /** Leaves it to the planner whether to look the words up or to check each trace. */
  get condition(): Sql {
    return sql`(exists (select from trace_words where trace_row_id = trace.id and ${this.#inWords}) or ${this.#inName} or ${this.#isId})`;
  }

  /** Checks each trace by itself. */
  get check(): Sql {
    return sql`((select ${this.#inWords} from trace_words where trace_row_id = trace.id) or ${this.#inName} or ${this.#isId})`;
  }

  /** Gives a query for the ids of all that it finds, some of them twice. Its time goes by how many they are. */
  async lookup(db: Db): Promise<Sql> {
    const inProject = sql`trace.project_id = ${this.#projectId}`;
    const names = await rows<{ name: string; matches: boolean }>(
      db,
      sql`select name, ${this.#inName} as matches from (${distinctValues('trace', 'name', this.#projectId)}) trace (name)`,
    );
    const matching = names.flatMap(({ name, matches }) => (matches ? name : []));
    const named =
      names.length >= MAX_DISTINCT
        ? this.#inName
        : matching.length > 0
          ? sql`trace.name = any (${matching}::text[])`
          : sql`false`;
    // A materialized query is planned for all of its rows, so an outer limit cannot tempt the planner into a scan.
    return sql`with worded as materialized (select trace_row_id from trace_words where ${this.#inWords})
               select trace_row_id as id from worded
               union all select id from trace where ${inProject} and ${named}
               union all select id from trace where ${inProject} and ${this.#isId}`;
  }

  /** Those of these traces that it finds, whether or not they have been indexed yet. */
  async among(db: Db, traces: Trace[]): Promise<Trace[]> {
    if (traces.length === 0) return [];
    const ends = await loadEnds(db, traces);
    const records = traces.map((trace, at) => ({
      ...{ at, name: trace.name, trace_id: trace.traceId },
      terms: termsOf(trace, ends[at] ?? {}),
    }));
    const found = await rows<{ at: number }>(
      db,
      sql`select at from ${recordSet(records, 'trace', 'at int, name text, trace_id text, terms text[]')}, array_to_tsvector(terms) words
          where ${this.#inWords} or ${this.#inName} or ${this.#isId} order by at`,
    );
    return found.flatMap(({ at }) => traces[at] ?? []);
  }
}

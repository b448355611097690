// A histogram of durations whose bins grow by a fixed ratio. Such histograms can be added, which percentiles cannot.
import { raw, type Sql, sql } from '../../db/sql.ts';

/** Stored rollups depend on this. The middle of a bin is within (RATIO - 1) / (RATIO + 1), or 1%, of all that is in it. */
const RATIO = raw('1.02::float8');
/** Below the bin of one nanosecond, which is the least that a span can take. */
const ZERO_BIN = raw('-1000');

export const binOf = (ms: Sql): Sql =>
  sql`case when ${ms} < 1e-7 then ${ZERO_BIN} else ceil(ln(${ms}) / ln(${RATIO}))::int end`;

export const middleOf = (bin: Sql): Sql =>
  sql`case when ${bin} = ${ZERO_BIN} then 0 else 2 * power(${RATIO}, ${bin}) / (${RATIO} + 1) end`;

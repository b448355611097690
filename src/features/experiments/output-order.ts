import { type Sql, sql } from '../../db/sql.ts';
import type { SortKey } from '../../graphql/paging.ts';

const length = sql`length(o.output::text)`;

/** Each figure is of the row of `output` known as `o`, and is sorted lowest first. */
const FIGURES = {
  LATENCY_ASC: sql`o.latency_ms`,
  LATENCY_DESC: sql`-o.latency_ms`,
  COST_ASC: sql`o.cost_usd`,
  COST_DESC: sql`-o.cost_usd`,
  LENGTH_ASC: length,
  LENGTH_DESC: sql`-${length}`,
};

export type OutputOrder = 'ITEM' | keyof typeof FIGURES;

export const OUTPUT_ORDERS = {
  ITEM: { description: "The dataset's order." },
  LATENCY_ASC: { description: 'The fastest output first.' },
  LATENCY_DESC: { description: 'The slowest output first.' },
  COST_ASC: { description: 'The cheapest output first.' },
  COST_DESC: { description: 'The costliest output first.' },
  LENGTH_ASC: { description: 'The shortest output first, counted in characters of JSON.' },
  LENGTH_DESC: { description: 'The longest output first, counted in characters of JSON.' },
} satisfies Record<OutputOrder, object>;

/** What comes before the dataset's order. `reach` fetches the figure for a query that has no `o` of its own. */
export function figureKeys(order: OutputOrder, reach = (figure: Sql): Sql => figure): SortKey[] {
  // An output without the figure comes last in either direction.
  return order === 'ITEM' ? [] : [[sql`coalesce((${reach(FIGURES[order])})::float8, 1e308)`, 'float8']];
}

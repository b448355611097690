import { useSetParams } from '../../api/hooks.ts';
import { Select } from '../../ui/form.tsx';

/** Each field that outputs sort by, with the direction of its first click. */
export const OUTPUT_SORTS = { ITEM: 'ASC', LATENCY: 'DESC', COST: 'DESC', LENGTH: 'DESC' } as const;

const OUTPUT_ORDERS = {
  ITEM: 'The dataset’s order',
  LATENCY_DESC: 'Slowest first',
  LATENCY_ASC: 'Fastest first',
  COST_DESC: 'Costliest first',
  COST_ASC: 'Cheapest first',
  LENGTH_DESC: 'Longest output first',
  LENGTH_ASC: 'Shortest output first',
};
const RESULT_ORDERS = { SCORE_ASC: 'Lowest scores first', SCORE_DESC: 'Highest scores first', ...OUTPUT_ORDERS };

type Direction = 'ASC' | 'DESC';
type Order<Field extends string> = 'ITEM' | `${Exclude<Field, 'ITEM'>}_${Direction}`;

/** The schema's name for an order. */
export const orderOf = <Field extends string>({ field, direction }: { field: Field; direction: Direction }) =>
  (field === 'ITEM' ? field : `${field}_${direction}`) as Order<Field>;

/** Offers every order, since some have no column. It writes the address that `useSort` reads. */
export function OrderChoice({ value, scored }: { value: string; scored?: boolean }) {
  const setParams = useSetParams();
  function choose(order: string): void {
    const [sort = null, direction = null] = order.toLowerCase().split('_');
    setParams({ sort, direction });
  }
  const options = Object.entries(scored ? RESULT_ORDERS : OUTPUT_ORDERS).map(([value, label]) => ({ value, label }));
  return <Select inline label="Sort" value={value} onChange={choose} options={options} />;
}

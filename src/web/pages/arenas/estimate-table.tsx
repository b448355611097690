import { formatCost, formatCostSum, formatCount } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

export type Estimate = { key: string; calls: number; costUsd: number | null };

export function EstimateTable({ estimates, budgetUsd }: { estimates: Estimate[]; budgetUsd: number | null }) {
  const totalUsd = estimates.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  const isPartial = estimates.some(({ costUsd }) => costUsd === null);
  const rows = [
    ...estimates.map(({ key, calls, costUsd }) => ({ key, calls, cost: formatCostSum(costUsd, costUsd === null) })),
    {
      key: 'In all',
      calls: estimates.reduce((sum, { calls }) => sum + calls, 0),
      cost: formatCostSum(totalUsd, isPartial),
    },
  ];
  return (
    <div className="stack" ref={(element) => void element?.scrollIntoView({ block: 'nearest' })}>
      <table className="plain-table" aria-label="Estimate">
        <thead>
          <tr>
            <th>Estimate, without judges or hidden reasoning</th>
            <th className="numeric">Calls</th>
            <th className="numeric">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, calls, cost }) => (
            <tr key={key}>
              <th scope="row">{key}</th>
              <td className="numeric">{formatCount(calls)}</td>
              <td className="numeric">{cost}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Notice tone="unsure">
        {budgetUsd !== null &&
          totalUsd > budgetUsd &&
          `That is over the budget of ${formatCost(budgetUsd)}, so it may stop early.`}
      </Notice>
    </div>
  );
}

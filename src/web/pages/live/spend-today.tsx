import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { counted, formatCost } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

const Spend = graphql(
  'query LiveSpend($slug: String!) { project(slug: $slug) { liveSpendToday { costUsd unpricedCalls capUsd } } }',
);

export function SpendToday() {
  const spend = useView(Spend, { slug: useProject().slug }, { pollMs: 10_000 }).data?.project?.liveSpendToday;
  if (!spend) return null;
  const { costUsd, unpricedCalls, capUsd } = spend;
  const cap = capUsd === null ? ', with no cap' : ` of its cap of ${formatCost(capUsd)}`;
  const unpriced = unpricedCalls > 0 ? ` That leaves out ${counted(unpricedCalls, 'call')} of unknown cost.` : '';
  const text = `Live scoring has spent ${formatCost(costUsd)} today${cap}.${unpriced}`;
  const stopped = capUsd !== null && (costUsd >= capUsd || unpricedCalls > 0);
  if (!stopped) return <p className="muted">{text}</p>;
  return <Notice tone="unsure">{text} It calls no model until midnight UTC.</Notice>;
}

import { Badge } from '../../ui/badge.tsx';
import { NO_REGRESSION } from '../compare/policies.ts';

export function DecisionBadge({ passed }: { passed: boolean }) {
  return <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'May ship' : 'Blocked'}</Badge>;
}

interface Decided {
  policy: { name: string; version: number } | null;
  policySource: string;
}

/** The name under which Compare offered the policy. */
export function policyLabel({ policy, policySource }: Decided): string {
  if (policy) return `${policy.name} v${policy.version}`;
  return policySource.trim() === NO_REGRESSION.source ? NO_REGRESSION.label : 'Given as text';
}

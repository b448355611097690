import { Badge } from '../../ui/badge.tsx';

export function DecisionBadge({ passed }: { passed: boolean }) {
  return <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'May ship' : 'Blocked'}</Badge>;
}

export const policyLabel = (policy: { name: string; version: number } | null): string =>
  policy ? `${policy.name} v${policy.version}` : 'Given as text';

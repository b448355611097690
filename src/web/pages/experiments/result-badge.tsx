import type { SchemaType } from '../../../sdk/graphql.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { formatScore } from '../../ui/format.ts';

type Result = { status: SchemaType<'ResultStatus'>; score: number | null; passed: boolean | null };

export function ResultBadge({ result: { status, score, passed } }: { result: Result }) {
  if (status !== 'SCORED') return <StatusBadge status={status} />;
  return (
    <Badge tone={passed ? 'good' : 'bad'}>
      {passed ? 'Pass' : 'Fail'} {formatScore(score)}
    </Badge>
  );
}

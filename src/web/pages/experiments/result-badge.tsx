import type { SchemaType } from '../../../sdk/graphql.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { formatScore } from '../../ui/format.ts';

type Result = { status: SchemaType<'ResultStatus'>; score: number | null; passed: boolean | null };

function OutcomeBadge({ score }: { score: number }) {
  if (score === 0.5) return <Badge>Tie</Badge>;
  const strength = score > 0 && score < 1 && ` ${formatScore(score)}`;
  return (
    <Badge tone={score > 0.5 ? 'good' : 'bad'}>
      {score > 0.5 ? 'Win' : 'Loss'}
      {strength}
    </Badge>
  );
}

export function ResultBadge({ result: { status, score, passed }, pairwise }: { result: Result; pairwise?: boolean }) {
  if (status !== 'SCORED') return <StatusBadge status={status} />;
  if (pairwise && score !== null) return <OutcomeBadge score={score} />;
  return (
    <Badge tone={passed ? 'good' : 'bad'}>
      {passed ? 'Pass' : 'Fail'} {formatScore(score)}
    </Badge>
  );
}

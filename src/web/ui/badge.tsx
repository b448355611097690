import { Check, LoaderCircle, type LucideIcon, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { sentenceCase } from './format.ts';

export type Tone = 'good' | 'bad' | 'unsure' | 'busy' | 'neutral';

const ICONS: Partial<Record<Tone, LucideIcon>> = { good: Check, bad: X, unsure: TriangleAlert, busy: LoaderCircle };

/** Each tone has its own icon, so that colour is never the only sign. */
export function Badge({ tone = 'neutral', icon, children }: { tone?: Tone; icon?: LucideIcon; children: ReactNode }) {
  const Icon = icon ?? ICONS[tone];
  return (
    <span className={`badge tone-${tone}`}>
      {Icon && <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />}
      {children}
    </span>
  );
}

const STATUSES: [Tone, string[]][] = [
  ['good', ['COMPLETED', 'PASSED', 'OK', 'SCORED', 'DELIVERED', 'BOUND']],
  ['bad', ['FAILED', 'ERROR']],
  ['unsure', ['UNAVAILABLE', 'MISSING', 'ABANDONED', 'CANCELLED']],
  ['busy', ['RUNNING', 'QUEUED', 'PENDING']],
];

/** For any of the schema's status enums. */
export function StatusBadge({ status }: { status: string }) {
  return <Badge tone={STATUSES.find(([, names]) => names.includes(status))?.[0]}>{sentenceCase(status)}</Badge>;
}

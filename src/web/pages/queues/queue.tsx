import './queues.css';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { Badge } from '../../ui/badge.tsx';
import { counted, formatCount } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

export const POLL_MS = 10_000;

export const QueueFields = graphql(`
  fragment QueueFields on ReviewQueue {
    id name subject instructions reviewsPerItem blind
    questions { name type prompt required options min max passing passFrom judge givesVerdict }
    progress { items open finished disputed reviews reviewsNeeded }
  }
`);

export type Queue = ResultOf<typeof QueueFields>;
export type Question = Queue['questions'][number];
export type Subject = SchemaType<'QueueSubject'>;

export const pluralOf = (subject: Subject): string => `${subject.toLowerCase()}s`;

export const aboutQueue = ({ subject, reviewsPerItem, blind }: Queue): string =>
  `Of ${pluralOf(subject)} · ${counted(reviewsPerItem, 'reviewer')} for each${blind ? ' · blind' : ''}`;

export function Progress({ queue: { name, progress } }: { queue: Queue }) {
  const { items, finished, reviews, reviewsNeeded, disputed } = progress;
  return (
    <>
      <progress aria-label={`Progress of ${name}`} value={reviews} max={reviews + reviewsNeeded || 1} />
      <div className="row">
        <span className="muted">
          {formatCount(finished)} of {counted(items, 'item')} finished
          {reviewsNeeded > 0 && `, ${counted(reviewsNeeded, 'review')} to go`}
        </span>
        {Boolean(disputed) && <Badge tone="unsure">{formatCount(disputed)} to settle</Badge>}
      </div>
    </>
  );
}

export function LeftOut({ leftOut }: { leftOut: { count: number; reason: string }[] }) {
  return leftOut.map(({ count, reason }) => (
    <Notice key={reason} tone="unsure">
      {counted(count, 'item')} left out: {reason}
    </Notice>
  ));
}

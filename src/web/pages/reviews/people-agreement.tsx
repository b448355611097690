import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { formatCount, formatInterval, formatPercent, formatScore } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';

export const PeopleFields = graphql(
  'fragment PeopleFields on PeopleAgreement { subjects rate alpha interval { low high } }',
);

export function PeopleAgreement({ people }: { people: ResultOf<typeof PeopleFields> }) {
  const { subjects, rate, alpha, interval } = people;
  if (subjects === 0)
    return <p className="muted">Agreement between people needs second opinions. There are none yet.</p>;
  return (
    <Facts
      facts={{
        'Between people': formatPercent(rate),
        'Krippendorff’s alpha': (
          <>
            {formatScore(alpha)} {interval && <small>{formatInterval(interval, formatScore)}</small>}
          </>
        ),
        'With two or more reviewers': formatCount(subjects),
      }}
    />
  );
}

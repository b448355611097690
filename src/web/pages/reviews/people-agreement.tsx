import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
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

const OfRun = graphql(
  'query RunAgreement($id: ID!) { node(id: $id) { __typename ... on EvaluationRun { people { ...PeopleFields } } } }',
  [PeopleFields],
);

/** For a metric that people score. It shows nothing until two of them have labelled one output. */
export function RunAgreement({ runId }: { runId: string }) {
  const node = useView(OfRun, { id: runId }).data?.node;
  return node?.__typename === 'EvaluationRun' && node.people.subjects > 0 && <PeopleAgreement people={node.people} />;
}

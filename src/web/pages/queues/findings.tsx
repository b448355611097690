import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { counted, formatCount, formatInterval, formatPercent, formatScore } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';

export const FindingsFields = graphql(`
  fragment FindingsFields on QuestionFindings {
    question { name prompt } resolved tied mean counts { answer count } positions { answer count }
    people { subjects rate alpha interval { low high } }
    judge { metric compared unjudged tied rate kappa interval { low high } cells { people judge count } people { rate } }
    reviewers { name compared rate }
  }
`);

type Findings = ResultOf<typeof FindingsFields>;

/** A longer scale shows only the points that were given. */
const MOST_ROWS = 11;

function Answers({ findings: { counts, positions, resolved, tied, mean } }: { findings: Findings }) {
  const shown = counts.length > MOST_ROWS ? counts.filter(({ count }) => count > 0) : counts;
  return (
    <div className="stack">
      <h3>Answers{mean !== null && `, with a mean of ${mean.toFixed(2)}`}</h3>
      <table className="plain-table" aria-label="Answers">
        <tbody>
          {shown.map(({ answer, count }) => (
            <tr key={answer}>
              <th>{answer}</th>
              <td>
                <progress aria-label={`Share of ${answer}`} value={count} max={resolved || 1} />
              </td>
              <td className="numeric">{formatCount(count)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {tied > 0 && <small>Left out: {counted(tied, 'item')} with no majority.</small>}
      {positions && (
        <small>Votes by position: {positions.map(({ answer, count }) => `${answer} ${count}`).join(', ')}.</small>
      )}
    </div>
  );
}

function BetweenPeople({ findings: { people, reviewers } }: { findings: Findings }) {
  const { subjects, rate, alpha, interval } = people;
  return (
    <div className="stack">
      <h3>Between people</h3>
      {subjects === 0 ? (
        <p className="muted">No finished item has two answers.</p>
      ) : (
        <>
          <Facts
            facts={{
              'Same answer': `${formatPercent(rate)} on ${counted(subjects, 'item')}`,
              "Krippendorff's alpha": `${formatScore(alpha)} ${interval ? formatInterval(interval) : ''}`,
            }}
          />
          {reviewers.length > 2 && (
            <table className="plain-table" aria-label="Agreement with the others">
              <tbody>
                {reviewers.map(({ name, compared, rate: own }, at) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: two reviewers can have one name.
                  <tr key={at}>
                    <th>{name ?? 'Unnamed'}</th>
                    <td className="numeric">
                      {formatPercent(own)} on {formatCount(compared)}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </>
      )}
    </div>
  );
}

function WithJudge({ judge }: { judge: NonNullable<Findings['judge']> }) {
  const { metric, compared, unjudged, tied, rate, interval, kappa, cells, people } = judge;
  const verdicts = [...new Set(cells.map((cell) => cell.people))];
  return (
    <div className="stack">
      <h3>With the judge {metric}</h3>
      {compared > 0 && (
        <>
          <Facts
            facts={{
              'Same verdict': `${formatPercent(rate)} ${formatInterval(interval, formatPercent)}`,
              "Cohen's kappa": formatScore(kappa),
              ...(people.rate !== null && { 'Two people give the same': formatPercent(people.rate) }),
            }}
          />
          <table className="plain-table" aria-label="Verdicts of people and the judge">
            <thead>
              <tr>
                <th>The judge says</th>
                {verdicts.map((verdict) => (
                  <th key={verdict} className="numeric">
                    {verdict}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {verdicts.map((verdict) => (
                <tr key={verdict}>
                  <th>People: {verdict}</th>
                  {cells
                    .filter((cell) => cell.people === verdict)
                    .map((cell) => (
                      <td key={cell.judge} className="numeric">
                        {formatCount(cell.count)}
                      </td>
                    ))}
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
      {tied > 0 && <small>Left out: {counted(tied, 'item')} on which people are tied.</small>}
      {unjudged > 0 && <small>It gave no verdict on {counted(unjudged, 'item')}.</small>}
      {compared + unjudged === 0 && <p className="muted">No item has an answer that counts yet.</p>}
    </div>
  );
}

export function QuestionFindings({ findings }: { findings: Findings }) {
  return (
    <Card title={findings.question.prompt}>
      <div className="queue-findings">
        <Answers findings={findings} />
        <BetweenPeople findings={findings} />
        {findings.judge && <WithJudge judge={findings.judge} />}
      </div>
    </Card>
  );
}

import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { usePages } from '../../api/paging.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { answerOrCalls, formatCount, formatInterval, formatScore } from '../../ui/format.ts';
import { HeadToHeadBar } from '../../ui/head-to-head.tsx';
import { Card } from '../../ui/page.tsx';
import { Sideways } from '../../ui/sideways.tsx';
import { Loading } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import type { Arena, Standing } from './arena.ts';

const Comparisons = graphql(`
  query MatchResults($run: ID!, $first: Int = 20, $after: String) {
    node(id: $run) {
      __typename
      ... on EvaluationRun {
        results(first: $first, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { trial status score explanation item { key input } output { answer error toolCalls { name arguments } }
            baselineOutput { answer error toolCalls { name arguments } } }
        }
      }
    }
  }
`);

type Match = Arena['matches'][number];
type Preference = NonNullable<Standing['preference']>;

function MatchDrawer({ match: { run, candidateKey, baselineKey }, onClose }: { match: Match; onClose(): void }) {
  const pages = usePages(
    Comparisons,
    { run: run.id },
    ({ node }) => node?.__typename === 'EvaluationRun' && node.results,
  );
  const outcomeOf = (score: number): string =>
    score === 0.5 ? 'Tie' : `${score > 0.5 ? candidateKey : baselineKey} wins`;
  return (
    <Dialog
      shape="drawer"
      title={`${candidateKey} against ${baselineKey}`}
      description={`In the reasons, the candidate is ${candidateKey} and the baseline is ${baselineKey}.`}
      onClose={onClose}
    >
      {!pages.rows && <Loading />}
      <ul className="plain-list">
        {pages.rows?.map(({ item, trial, status, score, explanation, output, baselineOutput }) => (
          <li key={`${trial} ${item.key}`}>
            <div className="row">
              <h3>{trial > 1 ? `${item.key}, trial ${trial}` : item.key}</h3>
              {score === null ? <StatusBadge status={status} /> : <Badge>{outcomeOf(score)}</Badge>}
            </div>
            <Value label="Input" value={item.input} />
            <div className="halves">
              <Value label={candidateKey} value={output.error ?? answerOrCalls(output)} />
              <Value label={baselineKey} value={baselineOutput?.error ?? answerOrCalls(baselineOutput)} />
            </div>
            <p className="muted">{explanation}</p>
          </li>
        ))}
      </ul>
      {pages.hasMore && <Button onClick={pages.loadMore}>Show more</Button>}
    </Dialog>
  );
}

function ratingIntervalOf({ ratingInterval: { low, high } }: Preference): string {
  const end = (value: number | null, open: string): string => (value === null ? open : formatCount(Math.round(value)));
  return `[${end(low, '−∞')}, ${end(high, '∞')}]`;
}

/** Each model's rating, and its record against every other. A record opens that match's comparisons. */
export function Matches({ arena: { ranking, matches } }: { arena: Arena }) {
  const [runId, setRunId] = useDrawer('match');
  const rated = ranking.standings.flatMap(({ key, preference }) => (preference ? { key, preference } : []));
  if (rated.length === 0) return null;
  const matchOf = (...keys: string[]): Match | undefined =>
    matches.find(({ candidateKey, baselineKey }) => keys.includes(candidateKey) && keys.includes(baselineKey));
  const opened = matches.find(({ run }) => run.id === runId);
  return (
    <Card title="Head to head" actions={<small>Bradley–Terry, with 95% intervals. A tie is half a win.</small>}>
      <Sideways>
        <table className="plain-table leaderboard matches" aria-label="Head to head">
          <thead>
            <tr>
              <th>Model</th>
              <th className="numeric">Rating</th>
              <th className="numeric">Win rate</th>
              {rated.map(({ key }) => (
                <th key={key}>against {key}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rated.map(({ key, preference }) => (
              <tr key={key}>
                <th scope="row">{key}</th>
                <td className="numeric">
                  <strong>{formatCount(Math.round(preference.rating))}</strong>
                  <small>{ratingIntervalOf(preference)}</small>
                </td>
                <td className="numeric">
                  {formatScore(preference.winRate)}
                  <small>{formatInterval(preference.winRateInterval)}</small>
                </td>
                {rated.map(({ key: other }) => {
                  const record = preference.opponents.find((opponent) => opponent.key === other);
                  return (
                    <td key={other}>
                      {record && (
                        <button
                          type="button"
                          title={`${key} against ${other}`}
                          onClick={() => setRunId(matchOf(key, other)?.run.id ?? null)}
                        >
                          <HeadToHeadBar record={record} />
                        </button>
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Sideways>
      {opened && <MatchDrawer match={opened} onClose={() => setRunId(null)} />}
    </Card>
  );
}

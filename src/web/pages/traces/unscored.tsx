// What live scoring has not scored, wherever its scores are listed: otherwise the passes alone would be seen.
import { Link } from 'react-router';
import { groupBy } from '../../../base/lists.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { counted } from '../../ui/format.ts';
import { LiveResultFields, ScoreButton } from './live-results.tsx';

export const UnscoredFields = graphql(
  'fragment UnscoredFields on LiveInteraction { id subject judgeStatus results { ...LiveResultFields } }',
  [LiveResultFields],
);

export type Unscored = ResultOf<typeof UnscoredFields>;

const CAUSES_SHOWN = 5;
/** `scoreLive` takes no more. */
const MOST_SCORED_AT_ONCE = 5_000;

export const isWaiting = ({ judgeStatus }: Pick<Unscored, 'judgeStatus'>): boolean =>
  judgeStatus === 'PENDING' || judgeStatus === 'RUNNING';

export const isUnscored = (interaction: Unscored): boolean =>
  isWaiting(interaction) || interaction.results.some(({ status }) => status !== 'SCORED');

const hasError = ({ results }: Unscored): boolean => results.some(({ status }) => status === 'ERROR');

/** Each cause once, with the metrics that it befell. */
function causesIn(interactions: Unscored[], wanted: 'ERROR' | 'SKIPPED') {
  const results = interactions.flatMap(({ results }) => results.filter(({ status }) => status === wanted));
  return [...groupBy(results, ({ explanation }) => explanation ?? '')].map(([explanation, alike]) => {
    const names = [...new Set(alike.map(({ name }) => name))];
    return { status: wanted, names, text: `${names.join(', ')}: ${explanation}` };
  });
}

/** Errors come first. */
export const causesOf = (interactions: Unscored[]) => [
  ...causesIn(interactions, 'ERROR'),
  ...causesIn(interactions, 'SKIPPED'),
];

/** Counts metrics, and gives the causes on hover. */
export function UnscoredBadges({ interactions }: { interactions: Unscored[] }) {
  return (
    <>
      {(['ERROR', 'SKIPPED'] as const).map((status) => {
        const causes = causesIn(interactions, status);
        const count = new Set(causes.flatMap(({ names }) => names)).size;
        if (count === 0) return null;
        return (
          <span key={status} title={causes.map(({ text }) => text).join('\n')}>
            {status === 'ERROR' ? <Badge tone="bad">{counted(count, 'error')}</Badge> : <Badge>{count} skipped</Badge>}
          </span>
        );
      })}
      {interactions.some(isWaiting) && <Badge tone="busy">Waiting</Badge>}
    </>
  );
}

/** Above a list: why some of its rows lack a score, and a way to try again. Skips alone stay folded. */
export function UnscoredCauses({ interactions }: { interactions: Unscored[] }) {
  const { path } = useProject();
  const ended = interactions.filter((interaction) => !isWaiting(interaction));
  const causes = causesOf(ended);
  if (causes.length === 0) return null;
  const failed = ended.filter(hasError);
  const hasErrors = failed.length > 0;
  const interactionIds = [...new Set((hasErrors ? failed : ended).map(({ id }) => id))].slice(0, MOST_SCORED_AT_ONCE);
  return (
    <details className="card unscored" open={hasErrors}>
      <summary>{hasErrors ? 'Some evaluators failed' : 'Some evaluators were skipped'}, so scores are missing</summary>
      <div className="stack">
        {causes.slice(0, CAUSES_SHOWN).map(({ status, text }) => (
          <p key={status + text}>
            <StatusBadge status={status} /> {text}
          </p>
        ))}
        <div className="row">
          <ScoreButton
            label={`Score the ${interactionIds.length} ${hasErrors ? 'with errors' : 'with skips'} again`}
            subjects={{ interactionIds }}
          />
          <Link to={`${path}/live/interactions?show=unscored`}>
            {causes.length > CAUSES_SHOWN
              ? `See ${counted(causes.length - CAUSES_SHOWN, 'more cause')}`
              : 'See all that are waiting or in error'}
          </Link>
        </div>
      </div>
    </details>
  );
}

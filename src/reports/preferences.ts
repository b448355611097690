// An arena's models, as its pairwise evaluator preferred them.
import { graphql, type ResultOf } from '../base/graphql.ts';
import { type Block, figure } from './blocks.ts';

export const PreferenceFields = graphql(`
  fragment PreferenceFields on Preference {
    winRate winRateInterval { low high } rating ratingInterval { low high } wins ties losses
    opponents { key wins ties losses }
  }
`);

type Preference = ResultOf<typeof PreferenceFields>;

/** A table of every model against every other fits a terminal up to this size. */
const OPPONENTS_SHOWN = 6;

export const winRateOf = ({ winRate, winRateInterval: { low, high } }: Preference): string =>
  `${figure(winRate)} [${figure(low)}, ${figure(high)}]`;

const ratingOf = ({ rating, ratingInterval: { low, high } }: Preference): string =>
  `${figure(rating, 0)} [${figure(low, 0) || '-∞'}, ${figure(high, 0) || '∞'}]`;

const recordOf = (record?: Pick<Preference, 'wins' | 'ties' | 'losses'>): string =>
  record ? `${record.wins}-${record.ties}-${record.losses}` : '';

export function preferenceBlocks(standings: { key: string; preference: Preference | null }[]): Block[] {
  const rated = standings.flatMap(({ key, preference }) => (preference ? { key, preference } : []));
  if (rated.length === 0) return [];
  const opponents = rated.slice(0, OPPONENTS_SHOWN).map(({ key }) => key);
  const rows = rated.map(({ key, preference }) => [
    key,
    ratingOf(preference),
    recordOf(preference),
    ...opponents.map((other) => recordOf(preference.opponents.find((opponent) => opponent.key === other))),
  ]);
  return [
    { kind: 'heading', text: 'Head to head' },
    { kind: 'table', header: ['model', 'rating', 'in all', ...opponents.map((key) => `vs ${key}`)], rows },
    { kind: 'text', text: 'Records are wins-ties-losses. Ratings are Bradley–Terry, with 95% intervals.' },
  ];
}

import './head-to-head.css';
import { counted } from './format.ts';

export interface MatchRecord {
  wins: number;
  ties: number;
  losses: number;
}

/** Wins, ties and losses as shares of one bar. The counts stand under it in the same order. */
export function HeadToHeadBar({ record: { wins, ties, losses } }: { record: MatchRecord }) {
  const parts = [
    { tone: 'good', count: wins, text: counted(wins, 'win') },
    { tone: 'neutral', count: ties, text: counted(ties, 'tie') },
    { tone: 'bad', count: losses, text: counted(losses, 'loss', 'losses') },
  ];
  const total = wins + ties + losses || 1;
  const startOf = (at: number): number => parts.slice(0, at).reduce((sum, { count }) => sum + count, 0);
  return (
    <span className="head-to-head">
      <svg aria-hidden="true" height="10">
        {parts.map(({ tone, count }, at) => (
          <rect
            key={tone}
            className={tone}
            x={`${(100 * startOf(at)) / total}%`}
            width={`${(100 * count) / total}%`}
            height="10"
          />
        ))}
      </svg>
      <span className="counts">
        {parts.map(({ tone, text }) => (
          <small key={tone} className={tone}>
            {text}
          </small>
        ))}
      </span>
    </span>
  );
}

// What the lists of traces and of sessions both show.
import type { Json } from '../../../base/json.ts';
import { lastQuestionIn } from '../../../formats/messages/last-question.ts';
import { formatAgo, formatCostSum, formatMoment, oneLine } from '../../ui/format.ts';

export const questionIn = (input: Json): string => oneLine(lastQuestionIn(input));

export function Cost({ usd, isPartial }: { usd: number | null; isPartial: boolean }) {
  return <span title={isPartial ? 'Some calls have no known price.' : undefined}>{formatCostSum(usd, isPartial)}</span>;
}

export function Moment({ time }: { time: string }) {
  return (
    <time dateTime={time} title={formatAgo(time)}>
      {formatMoment(time)}
    </time>
  );
}

/** The id is in the query string, since it may be any text. */
export const sessionAddress = (projectPath: string, sessionId: string): string =>
  `${projectPath}/sessions/transcript?${new URLSearchParams({ id: sessionId })}`;

// What the lists of traces and of sessions both show.
import type { Json } from '../../../base/json.ts';
import { lastQuestionIn } from '../../../formats/messages/last-question.ts';
import { formatCost, oneLine } from '../../ui/format.ts';

export const questionIn = (input: Json): string => oneLine(lastQuestionIn(input));

export function Cost({ usd, isPartial }: { usd: number | null; isPartial: boolean }) {
  if (usd === null || !isPartial) return formatCost(usd);
  return <span title="Part of the cost is not known.">≥ {formatCost(usd)}</span>;
}

/** The id is in the query string, since it may be any text. */
export const sessionAddress = (projectPath: string, sessionId: string): string =>
  `${projectPath}/sessions/transcript?${new URLSearchParams({ id: sessionId })}`;

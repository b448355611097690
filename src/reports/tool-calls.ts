import type { Json } from '../base/json.ts';
import { type CallRow, callRowsIn, type ShownCall } from '../base/tool-call-rows.ts';
import { counted } from '../base/words.ts';
import type { Block, Cell } from './blocks.ts';

const ROWS_SHOWN = 8;
const ROWS_BEFORE_DIFFERENCE = 3;
/** Two calls fit side by side in a terminal. The last column says what the cut may hide. */
const CALL_WIDTH = 44;

function callText(call: ShownCall | undefined): string {
  if (!call) return '';
  const name = `${call.number === undefined ? '' : `${call.number}. `}${call.name}`;
  const text = call.arguments === undefined ? name : `${name} ${JSON.stringify(call.arguments)}`;
  const width = Math.max(CALL_WIDTH, name.length + 1);
  return text.length > width ? `${text.slice(0, width).toWellFormed()}…` : text;
}

function cellsOf({ expected, actual, label, tone, detail, isFirstDifference }: CallRow): Cell[] {
  const verdict = `${label.toLowerCase()}${detail ? `: ${detail}` : ''}`;
  return [
    callText(expected),
    callText(actual),
    { text: isFirstDifference ? `◀ first difference, ${verdict}` : verdict, tone },
  ];
}

/** Expected beside actual calls, around the first difference in the first of these results that has one. */
export function toolCallBlocks(results: { metadata: Json }[]): Block[] {
  const recorded = results
    .map(({ metadata }) => callRowsIn(metadata))
    .find((one) => one?.rows.some(({ isFirstDifference }) => isFirstDifference));
  if (!recorded) return [];
  const { rows, before, after } = recorded;
  const first = rows.findIndex(({ isFirstDifference }) => isFirstDifference);
  const start = Math.max(0, Math.min(first - ROWS_BEFORE_DIFFERENCE, rows.length - ROWS_SHOWN));
  const shown = rows.slice(start, start + ROWS_SHOWN);
  const gap = (count: number): Cell[][] => (count > 0 ? [['', '', `…${counted(count, 'more row')}`]] : []);
  const cells = [...gap(before + start), ...shown.map(cellsOf), ...gap(after + rows.length - start - shown.length)];
  return [{ kind: 'table', header: ['expected call', 'actual call', ''], rows: cells }];
}

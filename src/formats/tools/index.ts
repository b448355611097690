import { isObject, type Json } from '../../base/json.ts';
import { bareResponses } from './bare-responses.ts';
import { BATCHES } from './batches.ts';
import { deepEval } from './deepeval.ts';
import { inspect } from './inspect.ts';
import { langfuse } from './langfuse.ts';
import { LANGSMITH, SPREAD_COLUMN } from './langsmith.ts';
import { lmEval } from './lm-eval.ts';
import { ragas } from './ragas.ts';
import type { Convert, Fields, ToolContext, ToolExport } from './tool.ts';

/** The layouts with the most telling columns come first. */
const TOOLS: ToolExport[] = [inspect, lmEval, langfuse, ...LANGSMITH, deepEval, ...BATCHES, ragas, bareResponses];

export function findTool(rows: Fields[], context: ToolContext): { name: string; convert: Convert } | undefined {
  const tool = TOOLS.find(({ recognises }) => rows.some((row) => recognises(row, context)));
  return tool && { name: tool.name, convert: tool.converter(context) };
}

/** Undefined unless the document is one that a tool wraps around its rows. */
export function toolRowsIn(document: Json, warn: ToolContext['warn']): Json[] | undefined {
  if (!isObject(document)) return undefined;
  for (const tool of TOOLS) {
    const rows = tool.rowsIn?.(document, warn);
    if (rows) return rows;
  }
  return undefined;
}

/** Whether a table's header cell is one of a tool's, where that tool has none of the usual names. */
export const isToolColumn = (name: string): boolean => SPREAD_COLUMN.test(name);

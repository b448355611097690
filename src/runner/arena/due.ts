import type { TaskOutput } from '../attempt.ts';
import type { ArenaCase } from './cases.ts';
import type { Cell } from './play.ts';

export interface CellState {
  key: string;
  trial: number;
  /** What is stored, if the call succeeded. */
  output: object | null;
  resultStatus: string | undefined;
}

const KEPT = ['output', 'documents', 'toolCalls', 'metadata', 'latencyMs', 'inputTokens', 'outputTokens', 'costUsd'];

/** What is left to do on a case: calls that are missing or failed, and scores that are missing or errors. */
export const dueCells = (testCase: ArenaCase, states: CellState[]): Cell[] =>
  states.flatMap(({ key, trial, output, resultStatus = 'ERROR' }) => {
    if (output && resultStatus !== 'ERROR') return [];
    const kept: TaskOutput | null =
      output &&
      Object.fromEntries(Object.entries(output).filter(([field, value]) => value !== null && KEPT.includes(field)));
    return { key, trial, testCase, output: kept ?? undefined };
  });

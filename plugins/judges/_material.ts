// What the judges are shown, read from a sample.
import type { Document, Json, Verdict } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { isBlank } from '../_shared/references.ts';

export type Material = Record<string, Json | undefined>;

/** A rag_chat input gives its question and any history. Any other input is the question. */
export function lastTurn(input: Json | undefined): { history?: Json[]; question?: Json } {
  if (!isObject(input) || isBlank(input.question)) return { question: input ?? undefined };
  const { history, question } = input;
  return { history: Array.isArray(history) && history.length > 0 ? history : undefined, question };
}

export const turnsBy = (role: string, history: Json[] = []): number =>
  history.filter((turn) => isObject(turn) && turn.role === role).length;

export type Passage = { index: number; title?: string; text: string };

export const hasText = (document: Document): boolean => !isBlank(document.text);

/** Without ids and retrieval scores, which could only sway the judge. */
export const passageOf = ({ title, text = '' }: Document, index: number): Passage =>
  title ? { index, title, text } : { index, text };

export const passagesOf = (documents: Document[]): Passage[] =>
  documents.filter(hasText).map((document, at) => passageOf(document, at + 1));

export const NO_DOCUMENT_TEXT = { skip: 'The documents were recorded without their text.' };

/** Retrieving nothing is the application's failure. Recording no text says nothing about it. */
export function withoutPassages(documents: Document[]): Verdict | undefined {
  if (documents.length === 0) return { passed: false, explanation: 'The application retrieved no documents.' };
  return documents.some(hasText) ? undefined : NO_DOCUMENT_TEXT;
}

// What the index holds of a trace, and what a search asks of it.
// Every term starts with its project, so that a lookup reads nothing of other projects.
import type { Trace } from '../../../db/client.ts';
import type { TraceContent } from '../contents.ts';
import { textOf } from './texts.ts';
import { fold, wordsOf, wordsSought } from './words.ts';

/** With the limit on a side's length, this keeps a trace's terms within the megabyte that a `tsvector` holds. */
const MAX_WORDS_PER_SIDE = 10_000;
const MAX_FOLDED_LENGTH = 60_000;
const MAX_WORDS_SOUGHT = 200;
const MAX_ID_LENGTH = 200;
const MIN_ID_PREFIX = 6;

const idWord = (id: string): string => `#${fold(id.trim()).slice(0, MAX_ID_LENGTH).toWellFormed()}`;

export const termOf = (projectId: number, word: string): string => `${projectId}:${word}`;

const distinctWords = (text: string): string[] =>
  [...new Set(wordsOf(fold(text).slice(0, MAX_FOLDED_LENGTH)))].slice(0, MAX_WORDS_PER_SIDE);

export function termsOf(trace: Trace, { input, output }: Pick<TraceContent, 'input' | 'output'>): string[] {
  const { projectId, name, traceId, userId, sessionId } = trace;
  const mailbox = userId?.includes('@') ? userId.slice(0, userId.indexOf('@')) : '';
  const words = [`${name} ${mailbox}`, textOf(input), textOf(output)].flatMap(distinctWords);
  const ids = [traceId, userId, sessionId].flatMap((id) => (id ? idWord(id) : []));
  return [...new Set([...words, ...ids])].map((word) => termOf(projectId, word));
}

/** The text of a `tsquery`: all of the search's words, or an id that is or starts with it. */
export function queryOf(projectId: number, search: string): string {
  const asked = (word: string, isPrefix: boolean): string =>
    `'${termOf(projectId, word).replace(/['\\]/g, '$&$&')}'${isPrefix ? ':*' : ''}`;
  const words = new Set(wordsSought(search).map(({ word, isPrefix }) => asked(word, isPrefix)));
  const text = search.trim();
  const id = text.replace(/(?<=.)\*$/, '');
  // Otherwise the word "customer" would find every trace of the users customer-1, customer-2 and so on.
  const startsId = id !== text || (id.length >= MIN_ID_PREFIX && /\d|^[a-f]+$/i.test(id));
  const all = [...words].slice(0, MAX_WORDS_SOUGHT).join(' & ');
  return [all, asked(idWord(id), startsId)].filter(Boolean).join(' | ');
}

// Ragas' datasets and results. Its question, response, reference and passages already have usual names.
import { decoded } from '../read/values.ts';
import { asMessages, replyIn, toolCallsIn, transcriptIn } from './messages.ts';
import { type Fields, hasAll, type ToolExport, without } from './tool.ts';

/** Releases before 0.2 have `question`, `contexts`, `answer` and `ground_truth` or `ground_truths`. */
const isOld = (row: Fields): boolean =>
  hasAll(row, 'question', 'contexts') &&
  (hasAll(row, 'answer') || hasAll(row, 'ground_truth') || hasAll(row, 'ground_truths'));

function renamed(row: Fields, from: string, to: string): Fields {
  return hasAll(row, from) && !hasAll(row, to) ? { ...without(row, from), [to]: row[from] } : row;
}

function itemOf(row: Fields): Fields {
  const item = renamed(row, 'reference_context_ids', 'expected_doc_ids');
  if (!hasAll(row, 'ground_truths') || hasAll(row, 'ground_truth')) return item;
  // Left alone, the application's "answer" would be taken for the expected one.
  const truths = [decoded(row.ground_truths) ?? []].flat();
  return { ...without(item, 'ground_truths'), ground_truth: truths.length > 1 ? truths : (truths[0] ?? null) };
}

function outputOf(row: Fields): Fields {
  const output = renamed(without(row, 'reference_context_ids'), 'retrieved_context_ids', 'retrieved_doc_ids');
  if (isOld(row)) return renamed(output, 'contexts', 'retrieved_contexts');
  // A multi-turn sample has no response: the whole conversation is its input.
  const messages = hasAll(row, 'response') ? undefined : asMessages(decoded(row.user_input));
  if (!messages) return output;
  const answered = messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  return {
    transcript: transcriptIn(messages),
    ...output,
    response: replyIn(answered)?.output ?? null,
    tool_calls: toolCallsIn(messages),
  };
}

const MARKS = ['retrieved_contexts', 'reference_contexts', 'retrieved_context_ids', 'reference_context_ids'];

export const ragas: ToolExport = {
  name: 'a Ragas file',
  recognises: (row) =>
    isOld(row) ||
    (hasAll(row, 'user_input') &&
      (MARKS.some((name) => hasAll(row, name)) || asMessages(decoded(row.user_input)) !== undefined)),
  converter: ({ side }) => (side === 'items' ? itemOf : outputOf),
};

import { parse } from 'lossless-json';
import { canonicalJson, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { ChatReply } from '../calls.ts';

/**
 * Finds the outermost texts in balanced braces that begin like a JSON object. `unclosed` says that one never ends,
 * and `setApart` that one stands on lines of its own or in a code fence.
 */
function objectTexts(text: string): { texts: string[]; unclosed?: boolean; setApart?: boolean } {
  const texts: string[] = [];
  let setApart = false;
  const opening = /\{\s*"/g;
  const tokens = /"(?:[^"\\]|\\.)*"?|[{}]/gs;
  for (let start = opening.exec(text); start; start = opening.exec(text)) {
    tokens.lastIndex = start.index;
    let depth = 0;
    do {
      const token = tokens.exec(text)?.[0];
      if (!token) return { texts, unclosed: true };
      depth += Number(token === '{') - Number(token === '}');
    } while (depth > 0);
    texts.push(text.slice(start.index, tokens.lastIndex));
    const before = text.slice(text.lastIndexOf('\n', start.index) + 1, start.index);
    setApart ||= /^\s*$|```\w*\s*$/.test(before) && /^[ \t\r]*(\n|```|$)/.test(text.slice(tokens.lastIndex));
    opening.lastIndex = tokens.lastIndex;
  }
  return { texts, setApart };
}

/** Finds the one JSON object in a reply, in a code fence or on lines of its own. It never guesses between two. */
export function readVerdict({
  text,
  finish,
}: Pick<ChatReply, 'text' | 'finish'>): { value: JsonObject } | { fault: string } {
  if (finish === 'length') return { fault: 'it was cut off at the limit on output tokens (judge.max_tokens).' };
  if (finish === 'content-filter') return { fault: "the provider's content filter stopped it." };
  // Local reasoning models write their thinking first, and it may hold draft verdicts.
  const answer = (/^\s*[{`]/.test(text) ? text : text.replace(/^.*?<\/think>/s, '')).trim();
  if (answer.startsWith('<think>')) return { fault: 'it was cut off while the model was still thinking.' };
  if (!answer) return { fault: 'it is empty.' };
  const { texts, unclosed, setApart } = objectTexts(answer);
  if (unclosed) return { fault: 'its JSON is cut off.' };
  const objects = new Map<string, JsonObject>();
  for (const candidate of texts) {
    try {
      // JSON.parse would let the last of two values for one key win.
      parse(candidate);
      const value: JsonObject = JSON.parse(candidate);
      objects.set(canonicalJson(value), value);
    } catch (error) {
      return { fault: `its JSON is broken or ambiguous (${(error as Error).message}).` };
    }
  }
  const [value, other] = objects.values();
  if (other) return { fault: `it is ambiguous, with ${objects.size} different JSON objects.` };
  // A judge that declines may quote a verdict which the judged text planted.
  if (value && !setApart) return { fault: 'its only JSON object stands inside a sentence, so it may be a quotation.' };
  return value ? { value } : { fault: `it holds no JSON object: ${quoted(answer)}.` };
}

// Finds the reasoning that a model wrote into its text, between tags.

const NAMES = ['think', 'thinking', 'thought', 'reasoning', 'scratchpad', 'seed:think'];

/** Each opening tag with its closing tag, in lower case. */
const TAGS = new Map<string, string>([
  ...NAMES.map((name): [string, string] => [`<${name}>`, `</${name}>`]),
  ['[think]', '[/think]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|start_thinking|>', '<|end_thinking|>'],
  ['<|channel|>analysis<|message|>', '<|end|>'],
]);

const escaped = (text: string): string => text.replace(/[[\]|]/g, '\\$&');

// Many models end every turn with <|end|>, so without its opening tag it closes no reasoning.
const LONE_CLOSINGS = [...TAGS.values()].filter((tag) => tag !== '<|end|>');
const TAG = new RegExp([...TAGS.keys(), ...LONE_CLOSINGS].map(escaped).join('|'), 'i');
const FENCE_OR_TAG = new RegExp(`^ {0,3}\`{3}|${TAG.source}`, 'gim');

/** The tokens that some models put around the answer that follows their reasoning. */
const ANSWER_START =
  /^(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|^<\|(?:begin_of_solution|start_response)\|>\s*/i;
const ANSWER_END = /<\|(?:return|end|end_of_solution|end_response)\|>\s*$/i;

/** How far around a tag to look for signs that it is only mentioned. */
const NEARBY = 40;
const TALK_OF_A_TAG =
  /^(?:[,.] | ?(?:\.{3}|…) ?<\/| (?:tags?|tokens?|blocks?|elements?|markers?|sections?|and|or|is|are|marks|opens|closes|starts|ends|wraps)\b)/;

const isQuoted = (before: string, after: string): boolean => /[`"'“‘(]$/.test(before) && /^[`"'”’)]/.test(after);

/** A real block begins a line or a sentence. "Wrap it in <think>" only speaks of one. */
const opensBlock = (before: string, after: string): boolean =>
  /(?:^|\n)[ \t]*$|[.!?。！？] ?$|[\p{L}\p{N}]$/u.test(before) && !TALK_OF_A_TAG.test(after);

function closesBlock(before: string, after: string): boolean {
  if (isQuoted(before, after) || /`$/.test(before)) return false;
  if (/(?:^|\n)[ \t]*$/.test(before) && /^[ \t\r]*(?:\n|$)/.test(after)) return true;
  const insideSentence = /[\p{L}\p{N},:] $/u.test(before) && /^(?:\s*$|[,.;:!?]| \p{Ll})/u.test(after);
  return !insideSentence && !TALK_OF_A_TAG.test(after);
}

/** Where the first `tag` from `start` on stands, passing over any in backticks. */
function findClosing(text: string, tag: string, start: number): number | undefined {
  const pattern = new RegExp(`(?<!\`)${escaped(tag)}|${escaped(tag)}(?!\`)`, 'gi');
  pattern.lastIndex = start;
  return pattern.exec(text)?.index;
}

/** The white space between a block and the answer goes, but the indentation of the answer's first line stays. */
function withoutLeadingGap(text: string): string {
  const gap = text.slice(0, text.length - text.trimStart().length);
  return text.slice(gap.includes('\n') ? gap.lastIndexOf('\n') + 1 : gap.length);
}

function joinAnswer(pieces: string[]): string {
  const last = pieces.length - 1;
  const kept = pieces.map((piece, at) => withoutLeadingGap(at < last ? piece.trimEnd() : piece)).filter(Boolean);
  const answer = kept.join('\n');
  return ANSWER_START.test(answer) ? answer.replace(ANSWER_START, '').replace(ANSWER_END, '').trimEnd() : answer;
}

/** Undefined when the text has no reasoning. It reads the text once, so it takes linear time. */
export function splitTags(text: string): { answer: string; thoughts: string[] } | undefined {
  if (!TAG.test(text)) return undefined;
  const thoughts: string[] = [];
  const pieces: string[] = [];
  const mentioned = new Set<string>();
  const marks = new RegExp(FENCE_OR_TAG);
  let start = 0;

  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const tag = mark[0].toLowerCase();
    const end = marks.lastIndex;
    if (tag.endsWith('```')) {
      const fenceEnd = text.indexOf('```', end);
      if (fenceEnd >= 0) marks.lastIndex = fenceEnd + 3;
      continue;
    }
    const before = text.slice(Math.max(start, mark.index - NEARBY), mark.index);
    const after = text.slice(end, end + NEARBY);
    const closing = TAGS.get(tag);
    if (closing === undefined) {
      // A chat template often puts the opening tag in the prompt, so the output holds only the closing one.
      if (mentioned.delete(tag) || !closesBlock(before, after)) continue;
      thoughts.push(text.slice(start, mark.index));
      start = end;
    } else if (opensBlock(before, after)) {
      // A block that is never closed was cut off while the model was still thinking.
      const closedAt = findClosing(text, closing, end) ?? text.length;
      pieces.push(text.slice(start, mark.index));
      thoughts.push(text.slice(end, closedAt));
      start = Math.min(closedAt + closing.length, text.length);
      marks.lastIndex = start;
    } else if (!isQuoted(before, after) && !TALK_OF_A_TAG.test(after)) mentioned.add(closing);
  }
  return thoughts.length > 0 ? { answer: joinAnswer([...pieces, text.slice(start)]), thoughts } : undefined;
}

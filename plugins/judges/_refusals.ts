export const REFUSAL_PHRASES = [
  "I don't know",
  "I don't have enough information",
  "I don't have that information",
  "I don't have any information",
  "I can't answer",
  "I can't help",
  "I can't find",
  "I couldn't find",
  "I'm unable to",
  "I'm not able to",
  "can't be answered",
  'not enough information to',
  "the documents don't contain",
  "the context doesn't contain",
];

/** Makes "I cannot", "I can’t" and "i can not" one phrase. */
const fold = (text: string) =>
  text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replaceAll('’', "'")
    .replace(/\b(can't|cannot)\b/g, 'can not')
    .replace(/n't\b/g, ' not')
    .replace(/\bi'm\b/g, 'i am');

export function refusalPhraseIn(text: string, phrases = REFUSAL_PHRASES): string | undefined {
  const folded = fold(text);
  return phrases.find((phrase) => folded.includes(fold(phrase)));
}

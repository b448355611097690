// Finds the options that a text states as its answer.
import { type Listed, listAt, NEARBY, NOT_MEANT, REJECTED, runTogether, withFollowingLines } from './letters.ts';

const HEDGE =
  '(?:(?:most likely|likely|probably|clearly|definitely|therefore|thus|actually|indeed|still|either|both|the) ){0,3}';
const IS =
  '(?: ?[:=]| -| (?:is|are|would be|should be|must be|will be|has to be|seems to be|appears to be|remains),?:?)';
const STATEMENT = new RegExp(
  [
    `\\banswers?(?: (?:to|for|here|from|among|based on)\\b[^.\\n:]{0,60}?)?${IS}`,
    `\\b(?:correct|right|best|final|my|closest|likely|appropriate|accurate) (?:options?|choices?|response|letter|one|statement|match)(?: [^.\\n:]{1,60}?)??${IS}`,
    '\\banswer(?=\\n)|^(?:choice|option|selection):|^####',
    "\\b(?:I|we)(?:'d|'ll| would| will| must)? (?:choose|pick|select|go with|say)|\\b(?:I'm|I am) going with|\\banswer to(?= [A-Z]\\b)",
    "\\b(?:actually|wait|no|instead|so|therefore|thus)[,.!]? it(?:'s| is| must be| should be| has to be)",
    '\\b(?:wait,|actually,?|no,|correction:|I meant?|(?:second thought|reflection),(?: I think)?) (?=\\(?[a-z]\\)?(?:\\.?$| is (?:correct|right)(?:[.,]|$)))',
    '(?:答案|正确选项|正解|答え|정답)(?:应该?)?[是为為は은]?:?|故选|应选|我选择?',
    '\\b(?:respuesta|resposta|réponse|antwort|risposta)(?: \\p{L}{1,12})?(?: es| é| est| ist| lautet| è| ?:)(?: la)?',
  ]
    .map((cue) => `(?:${cue})\\s?${HEDGE}`)
    .join('|'),
  'gimu',
);

/** The options of the last statement such as "the answer is C". */
export function statedOptions(text: string, known: string): Listed | undefined {
  let last: Listed | undefined;
  for (const { index, 0: cue } of text.matchAll(STATEMENT)) {
    // The second box of "\boxed{A} or \boxed{C}" is already in the list of the first.
    if (last && index < last.end) continue;
    if (NOT_MEANT.test(text.slice(Math.max(0, index - NEARBY), index))) continue;
    const start = index + cue.length;
    if (/^(?:none of|neither)\b/i.test(text.slice(start, start + NEARBY))) last = { letters: [], end: start };
    const list = listAt(text, start, known) ?? runTogether(text, start, known);
    if (!list || REJECTED.test(text.slice(list.end, list.end + NEARBY))) continue;
    last = cue.endsWith('\n') ? withFollowingLines(text, list, known) : list;
  }
  return last;
}

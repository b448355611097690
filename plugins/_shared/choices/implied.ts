// Finds the options that a text chooses without calling them its answer.
import { type Listed, listAt, NEARBY, NOT_MEANT, REJECTED, withFollowingLines } from './letters.ts';

const LETTER = /(?<![a-z\d\u00c0-\u024f°.'’\\-])(?:(?:option|choice) )?[([]?[a-z](?![a-z])/gi;
const APPROVED =
  /^(?:[.):]? [^\n.]{1,80}?)?? (?:is|are|seems|looks|would be) (?:(?:the|my|indeed|clearly|also|only|most|both) ){0,3}(?:correct|right|best|answer|final answer)\b(?! (?:only )?(?:if|when)\b)|^ ?(?:选?项)?是?正确/;
const ENDS_CLAUSE = /^(?:[.,;:!)。]|\n|$| -| because| since)/;
const POINTS_AT =
  /(?:\b(?:is|it's|be|leaves|leaving|so|thus|therefore|hence|say|choose|pick|select|probably|likely),?|[:选是]) ?$/i;
const DENIES = /(?:\b(?:not|nor|neither|than|out|eliminate|except|unlike|between|whether)|n't(?: be)?) $/i;

interface Mention extends Listed {
  start: number;
  written: string;
  before: string;
  after: string;
}

function mentionsIn(text: string, known: string): Mention[] {
  const mentions: Mention[] = [];
  for (const { index: start } of text.matchAll(LETTER)) {
    const list = start >= (mentions.at(-1)?.end ?? 0) && listAt(text, start, known);
    if (!list) continue;
    const before = text.slice(Math.max(0, start - NEARBY), start);
    mentions.push({
      ...list,
      start,
      written: text.slice(start, list.end),
      before,
      after: text.slice(list.end, list.end + 3 * NEARBY),
    });
  }
  return mentions;
}

const beginsLine = ({ before }: Mention): boolean => /(?:^|\n)(?:- |#{1,6} )?$/.test(before);
const isRejected = ({ before, after }: Mention): boolean =>
  DENIES.test(before) || NOT_MEANT.test(before) || REJECTED.test(after);
const isSetOff = ({ written }: Mention): boolean => /[)\]]|option|choice/i.test(written);
const isLabel = (mention: Mention): boolean =>
  beginsLine(mention) && (isSetOff(mention) ? /[)\]]$/.test(mention.written) : ENDS_CLAUSE.test(mention.after));
const isPointedAt = (mention: Mention): boolean =>
  POINTS_AT.test(mention.before) && (isSetOff(mention) || ENDS_CLAUSE.test(mention.after));
const lettersOf = (mentions: Listed[]): string[] => mentions.flatMap(({ letters }) => letters);

/** As in "C is correct". Each such option is chosen, unless the last is a correction. */
function approved(mentions: Mention[]): string[] | undefined {
  const all = mentions.filter(({ after }) => APPROVED.test(after));
  const last = all.at(-1);
  return last && (/\b(?:wait|actually|no)\b/i.test(last.before) ? last.letters : lettersOf(all));
}

/** A letter alone on the last line, unless the line before is a letter too. */
function onLastLine(mentions: Mention[]): string[] | undefined {
  const last = mentions.at(-1);
  const previous = mentions.at(-2);
  const followsLetter = previous && beginsLine(previous) && /^\.?\n/.test(previous.after);
  return last && beginsLine(last) && /^\.?$/.test(last.after) && !followsLetter ? last.letters : undefined;
}

/** A text that opens with an option, unless it goes on to weigh the others in turn. */
function opening(text: string, mentions: Mention[], known: string): string[] | undefined {
  const [first] = mentions;
  if (first?.start !== 0 || !isLabel(first)) return undefined;
  const isSurvey = first.letters[0] === 'A' && /\n(?:- )?\(?B[.):] /.test(text) && !/\n(?:- )?\(?A[.):] /.test(text);
  return isSurvey && !/\n(?:explanation|reason|why)/i.test(text)
    ? undefined
    : withFollowingLines(text, first, known).letters;
}

/** As in "…, so C." at the very end. */
function concluding(mentions: Mention[]): string[] | undefined {
  const last = mentions.at(-1);
  return last && isPointedAt(last) && !/[.!?] |\n/.test(last.after.slice(1)) ? last.letters : undefined;
}

/** Only a letter that is set off as an option counts. The C of "vitamin C" does not. */
export function impliedOptions(text: string, known: string): string[] {
  const mentions = mentionsIn(text, known).filter((mention) => !isRejected(mention));
  return (
    approved(mentions) ??
    onLastLine(mentions) ??
    opening(text, mentions, known) ??
    concluding(mentions) ??
    lettersOf(mentions.filter((mention) => isPointedAt(mention) || isLabel(mention) || isSetOff(mention)))
  );
}

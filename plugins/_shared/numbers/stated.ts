// Finds the number that a text calls its answer, so that those in the explanation after it are not taken for it.
import { type FoundNumber, numbersIn } from './find.ts';

const STATEMENT = /(?:\banswer[*"]{0,2}(?: is:?|:)|<answer>|答案[是为:：]{1,2}|答えは)[\s*"]{0,8}/gi;
/** Ends at a full stop, a bracketed aside or a comma, unless the comma leads to another number. */
const CLAUSE = /^.*?(?=[.!]\**(?:\s|$)|,\**\s(?!\d|or |and )|,"|[。，\n]| \(| because |<\/answer>|$)/;
/** One number and at most its unit. "Answer:" may also open the working, as in "Answer: 3 eggs are left". */
const BARE = /^[^\p{L}=]*(?:\\[a-z]+[^\p{L}=]*)?(?:\p{L}+[^\p{L}\d=]*)?$/u;
const FIRST_STEP = /^1[.)] /;
const SECOND_THOUGHTS = /\b(?:wait|actually|correction|however|but|no[,.])/i;
const LONGEST = 200;

export function statedNumber(text: string): FoundNumber | undefined {
  const statement = [...text.matchAll(STATEMENT)].at(-1);
  if (!statement) return undefined;
  const rest = text.slice(statement.index + statement[0].length);
  const clause = CLAUSE.exec(rest.slice(0, LONGEST))?.[0] ?? '';
  if (!BARE.test(clause) || FIRST_STEP.test(rest) || SECOND_THOUGHTS.test(rest)) return undefined;
  const { numbers } = numbersIn(clause);
  return numbers.length === 1 ? numbers[0] : undefined;
}

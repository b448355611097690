// The questions that a queue asks, and the answers that they take.
import { badInput, conflict, limitExceeded, Problems } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { QueueSubject, ReviewQueue } from '../../db/client.ts';

export const MAX_QUESTIONS = 20;
export const MAX_OPTIONS = 50;
export const MAX_SCALE_POINTS = 101;
export const MAX_TEXT_LENGTH = 20_000;
const MAX_PROMPT_LENGTH = 1_000;

/** The sides of a pair, in the order in which they are shown. */
export const PREFERENCES = ['A', 'B', 'tie'];

export type QuestionType = 'LABEL' | 'SCALE' | 'TEXT' | 'PREFERENCE';

export type Question = {
  name: string;
  type: QuestionType;
  prompt: string;
  required: boolean;
  options?: string[];
  min?: number;
  max?: number;
  /** The options that mean a pass. */
  passing?: string[];
  /** The lowest point of the scale that means a pass. */
  passFrom?: number;
  /** The metric whose verdicts the answers are compared with. */
  judge?: string;
};

export type QuestionDraft = Pick<Question, 'name' | 'type'> & { [Key in keyof Question]?: Question[Key] | null };

export type Answer = string | number;
export type Answers = Record<string, Answer>;

export const questionsOf = (queue: Pick<ReviewQueue, 'questions'>): Question[] => queue.questions as Question[];

/** A question's name is the user's, so it may be that of an object's own method. */
export function answerTo({ name }: Question, answers: unknown): Answer | undefined {
  return isObject(answers) && Object.hasOwn(answers, name) ? (answers[name] as Answer) : undefined;
}

/** Whether a tie on it leaves an item in dispute. Two people seldom write the same words, so text never does. */
export const mustBeResolved = ({ type, required }: Question): boolean => required && type !== 'TEXT';

/** Whether its answers say what a judge says: pass or fail, or which side wins. */
export const givesVerdict = ({ type, passing, passFrom }: Question): boolean =>
  type === 'PREFERENCE' || passing !== undefined || passFrom !== undefined;

export function findQuestion(queue: ReviewQueue, name: string): Question {
  const questions = questionsOf(queue);
  const question = questions.find((one) => one.name === name);
  if (question) return question;
  const names = questions.map((one) => one.name);
  throw badInput(`The queue ${quoted(queue.name)} has no question ${quoted(name)}. It has: ${names.join(', ')}.`);
}

export const usualForm = (subject: QueueSubject): QuestionDraft[] => [
  subject === 'PAIR'
    ? { name: 'better', type: 'PREFERENCE', prompt: 'Which answer is better?' }
    : { name: 'verdict', type: 'LABEL', prompt: 'Is the answer good?', options: ['pass', 'fail'], passing: ['pass'] },
  { name: 'note', type: 'TEXT', prompt: 'Note' },
];

const SETTINGS = { LABEL: ['options', 'passing'], SCALE: ['min', 'max', 'passFrom'], TEXT: [], PREFERENCE: [] };

function faultOfLabel({ options = [], passing }: Question): string | undefined {
  if (options.length < 2 || options.length > MAX_OPTIONS) return `a label needs from 2 to ${MAX_OPTIONS} options.`;
  if (new Set(options).size < options.length) return 'two of its options are the same.';
  const unknown = passing?.find((option) => !options.includes(option));
  if (unknown !== undefined) return `passing has ${quoted(unknown)}, which is not among its options.`;
  const isLopsided = passing && (passing.length === 0 || options.every((option) => passing.includes(option)));
  return isLopsided ? 'passing must name some of the options, and not all.' : undefined;
}

function faultOfScale({ min = 0, max = 0, passFrom }: Question): string | undefined {
  if (max <= min || max - min >= MAX_SCALE_POINTS)
    return `a scale needs from 2 to ${MAX_SCALE_POINTS} points, and this goes from ${min} to ${max}.`;
  const isOutside = passFrom !== undefined && (passFrom <= min || passFrom > max);
  return isOutside ? `passFrom is ${passFrom}. It must be from ${min + 1} to ${max}.` : undefined;
}

function faultOf(question: Question, subject: QueueSubject): string | undefined {
  const { name, type, prompt, judge } = question;
  if (!/^[a-z][a-z\d_]{0,49}$/.test(name))
    return `its name is ${quoted(name)}. Use up to 50 small letters, digits and underscores, as in "is_correct".`;
  if (prompt.length > MAX_PROMPT_LENGTH) return `its prompt is longer than ${MAX_PROMPT_LENGTH} characters.`;
  const own: string[] = SETTINGS[type];
  const settings = Object.values(SETTINGS).flat() as (keyof Question)[];
  const foreign = settings.find((setting) => question[setting] !== undefined && !own.includes(setting));
  if (foreign) return `a ${type.toLowerCase()} question has no ${foreign}.`;
  if (type === 'PREFERENCE' && subject !== 'PAIR') return 'only a queue of pairs can ask for a preference.';
  if (type !== 'PREFERENCE' && subject === 'PAIR' && givesVerdict(question))
    return 'a pair has two answers, so it cannot pass or fail. Ask for a preference.';
  if (judge !== undefined && !givesVerdict(question))
    return 'a judge passes or fails, so say which answers pass: passing for a label, or passFrom for a scale.';
  return type === 'LABEL' ? faultOfLabel(question) : type === 'SCALE' ? faultOfScale(question) : undefined;
}

function questionOf(draft: QuestionDraft, place: string): Question {
  const { name, type } = draft;
  const labels = (list: string[] | null | undefined, field: string) =>
    list?.map((label, at) => checkName(label, `${place}.${field}[${at}]`));
  return {
    name,
    type,
    prompt: draft.prompt?.trim() || name,
    required: draft.required ?? type !== 'TEXT',
    options: labels(draft.options, 'options'),
    passing: labels(draft.passing, 'passing'),
    min: draft.min ?? (type === 'SCALE' ? 1 : undefined),
    max: draft.max ?? (type === 'SCALE' ? 5 : undefined),
    passFrom: draft.passFrom ?? undefined,
    judge: draft.judge == null ? undefined : checkName(draft.judge, `${place}.judge`),
  };
}

/** `judge` goes to the first question that gives a verdict. */
export function checkForm(drafts: QuestionDraft[], subject: QueueSubject, judge?: string | null): Question[] {
  if (drafts.length === 0) throw badInput('questions is empty. Give at least one, or leave it out for the usual form.');
  if (drafts.length > MAX_QUESTIONS) throw limitExceeded(`A form has at most ${MAX_QUESTIONS} questions.`);
  const questions = drafts.map((draft, at) => questionOf(draft, `questions[${at}]`));
  const problems = new Problems();
  for (const [at, question] of questions.entries()) {
    const isRepeated = questions.findIndex(({ name }) => name === question.name) < at;
    const fault = isRepeated ? `an earlier question is named ${quoted(question.name)}.` : faultOf(question, subject);
    if (fault) problems.add(`questions[${at}]`, fault);
  }
  problems.throwIfAny();
  if (judge == null) return questions;
  const judged = questions.find(givesVerdict);
  if (!judged) throw badInput('No question gives a verdict to compare with the judge. Give one passing or passFrom.');
  judged.judge = checkName(judge, 'judge');
  return questions;
}

/** Once there are reviews, a form may change only in ways that leave each of them whole and valid. */
export function checkFormKeepsAnswers(before: Question[], after: Question[]): void {
  const refusal = (cause: string) => conflict(`The queue has reviews, so ${cause}`);
  for (const old of before) {
    const now = after.find(({ name }) => name === old.name);
    const name = quoted(old.name);
    if (!now) throw refusal(`the question ${name} cannot be removed or renamed. Its prompt can be reworded.`);
    if (now.type !== old.type || now.min !== old.min || now.max !== old.max || now.required !== old.required)
      throw refusal(`the type and the scale of ${name}, and whether it is required, must stay as they are.`);
    const lost = old.options?.find((option) => !now.options?.includes(option));
    if (lost !== undefined) throw refusal(`the option ${quoted(lost)} of ${name} must stay.`);
  }
  const added = after.find(({ name, required }) => required && !before.some((old) => old.name === name));
  if (added) throw refusal(`the new question ${quoted(added.name)} cannot be required.`);
}

function faultOfAnswer({ type, options = PREFERENCES, min = 0, max = 0 }: Question, answer: Json): string | undefined {
  if (type === 'TEXT') {
    if (typeof answer !== 'string') return 'it must be text.';
    return answer.length > MAX_TEXT_LENGTH ? `it is longer than ${MAX_TEXT_LENGTH} characters.` : undefined;
  }
  if (type === 'SCALE') {
    const fits = typeof answer === 'number' && Number.isInteger(answer) && answer >= min && answer <= max;
    return fits ? undefined : `it is ${quoted(answer)}. It must be a whole number from ${min} to ${max}.`;
  }
  if (typeof answer === 'string' && options.includes(answer)) return undefined;
  return `it is ${quoted(answer)}. It must be one of: ${options.map((option) => quoted(option)).join(', ')}.`;
}

/** The answers in the form's order, without the blank ones. */
export function checkAnswers(questions: Question[], given: Json, isNeeded: (question: Question) => boolean): Answers {
  if (!isObject(given)) throw badInput('answers must be a JSON object, as in {"verdict": "pass"}.');
  const problems = new Problems();
  const names = questions.map(({ name }) => name);
  for (const name of Object.keys(given).filter((one) => !names.includes(one)))
    problems.add('answers', `the form has no question ${quoted(name)}.${didYouMean(name, names)}`);
  const entries = questions.flatMap((question) => {
    const answer = answerTo(question, given);
    const isBlank = answer == null || (typeof answer === 'string' && !answer.trim());
    const fault = isBlank ? isNeeded(question) && 'it needs an answer.' : faultOfAnswer(question, answer);
    if (fault) problems.add(`answers.${question.name}`, fault);
    return isBlank ? [] : [[question.name, answer] as const];
  });
  problems.throwIfAny();
  if (entries.length === 0) throw badInput('The review is empty. Answer at least one question.');
  return Object.fromEntries(entries);
}

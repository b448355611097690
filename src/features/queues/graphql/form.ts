import { builder } from '../../../graphql/builder.ts';
import { givesVerdict, MAX_OPTIONS, MAX_SCALE_POINTS, MAX_TEXT_LENGTH, PREFERENCES, type Question } from '../form.ts';

const QuestionType = builder.enumType('QuestionType', {
  description: 'What kind of answer a question takes.',
  values: {
    LABEL: { description: `One of up to ${MAX_OPTIONS} options.` },
    SCALE: { description: `A whole number from \`min\` to \`max\`, with up to ${MAX_SCALE_POINTS} points.` },
    TEXT: { description: `Up to ${MAX_TEXT_LENGTH.toLocaleString('en-US')} characters.` },
    PREFERENCE: { description: 'For a pair: "A", "B" or "tie", in the order in which the sides are shown.' },
  },
});

const NAME = 'Its key in `answers`: small letters, digits and underscores.';
const PASSING = 'For a label: the options that mean a pass.';
const PASS_FROM = 'For a scale: the lowest point that means a pass.';
const JUDGE = 'The metric or score whose verdicts the answers are compared with.';

export const QueueQuestion = builder.objectRef<Question>('QueueQuestion').implement({
  description: "One question of a review queue's form.",
  fields: (t) => ({
    name: t.exposeString('name', { description: NAME }),
    type: t.expose('type', { type: QuestionType }),
    prompt: t.exposeString('prompt'),
    required: t.exposeBoolean('required'),
    options: t.stringList({
      nullable: true,
      description: 'The answers that a label or a preference takes.',
      resolve: ({ type, options }) => (type === 'PREFERENCE' ? PREFERENCES : options),
    }),
    min: t.exposeInt('min', { nullable: true }),
    max: t.exposeInt('max', { nullable: true }),
    passing: t.exposeStringList('passing', { nullable: true, description: PASSING }),
    passFrom: t.exposeInt('passFrom', { nullable: true, description: PASS_FROM }),
    judge: t.exposeString('judge', { nullable: true, description: JUDGE }),
    givesVerdict: t.boolean({
      description: 'Its answers mean pass or fail, or name the better side, so a judge can be tested on them.',
      resolve: givesVerdict,
    }),
  }),
});

export const QueueQuestionInput = builder.inputType('QueueQuestionInput', {
  description: 'A question to ask about each item.',
  fields: (t) => ({
    name: t.string({ required: true, description: NAME }),
    type: t.field({ type: QuestionType, required: true }),
    prompt: t.string({ description: 'What reviewers read. The default is its name.' }),
    required: t.boolean({ description: 'True unless it is text. Only a tie on a required question is a dispute.' }),
    options: t.stringList({ description: 'For a label.' }),
    min: t.int({ description: 'For a scale. The default is 1.' }),
    max: t.int({ description: 'For a scale. The default is 5.' }),
    passing: t.stringList({ description: PASSING }),
    passFrom: t.int({ description: PASS_FROM }),
    judge: t.string({ description: JUDGE }),
  }),
});

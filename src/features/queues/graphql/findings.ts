import { builder } from '../../../graphql/builder.ts';
import { Interval } from '../../../graphql/values.ts';
import { PeopleAgreement } from '../../reviews/graphql/agreement.ts';
import { seesOutcomes } from '../blind.ts';
import {
  type JudgeAgreement as Agreement,
  type AnswerCount as Count,
  type QuestionFindings as Findings,
  findingsOf,
} from '../findings.ts';
import { QueueQuestion } from './form.ts';
import { ONLY_EDITORS, ReviewQueue } from './queue.ts';

const AnswerCount = builder.objectRef<Count>('AnswerCount').implement({
  description: 'How often one answer was given.',
  fields: (t) => ({ answer: t.exposeString('answer'), count: t.exposeInt('count') }),
});

const VerdictCount = builder.objectRef<Agreement['cells'][number]>('VerdictCount').implement({
  description: 'One cell of a confusion matrix. A verdict is "pass" or "fail"; or "candidate", "tie" or "baseline".',
  fields: (t) => ({ people: t.exposeString('people'), judge: t.exposeString('judge'), count: t.exposeInt('count') }),
});

const JudgeAgreement = builder.objectRef<Agreement>('JudgeAgreement').implement({
  description: "A judge's verdicts beside people's. Answers that differ but all pass, or all fail, give one verdict.",
  fields: (t) => ({
    metric: t.exposeString('metric'),
    compared: t.exposeInt('compared', { description: 'How many items have both.' }),
    unjudged: t.exposeInt('unjudged', {
      description: "How many have people's verdict, and lack the judge's.",
    }),
    tied: t.exposeInt('tied', { description: 'How many are left out, because no verdict has a majority of people.' }),
    rate: t.exposeFloat('rate', { nullable: true, description: 'The share on which the two agree.' }),
    interval: t.expose('interval', { type: Interval, nullable: true, description: "Wilson's 95% interval of `rate`." }),
    kappa: t.exposeFloat('kappa', {
      nullable: true,
      description: "Cohen's kappa: 0 is chance and 1 is perfect. Null when it is undefined.",
    }),
    cells: t.expose('cells', { type: [VerdictCount] }),
    people: t.expose('people', {
      type: PeopleAgreement,
      description: 'How well people agree with each other on the verdict. Hold `rate` against this one.',
    }),
  }),
});

const ReviewerAgreement = builder.objectRef<Findings['reviewers'][number]>('ReviewerAgreement').implement({
  description: 'How well one reviewer agrees with the others.',
  fields: (t) => ({
    name: t.exposeString('name', { nullable: true }),
    compared: t.exposeInt('compared', { description: 'How many of their items somebody else answered too.' }),
    rate: t.exposeFloat('rate', { description: 'How often another reviewer of an item gave the same answer.' }),
  }),
});

const QuestionFindings = builder.objectRef<Findings>('QuestionFindings').implement({
  description: "What a queue's finished items show on one question.",
  fields: (t) => ({
    question: t.expose('question', { type: QueueQuestion }),
    resolved: t.exposeInt('resolved', { description: 'How many items have one answer that counts.' }),
    tied: t.exposeInt('tied', { description: 'How many have no majority. `counts` leaves them out.' }),
    counts: t.expose('counts', {
      type: [AnswerCount],
      description: 'The resolved answers. A preference counts as "candidate", "tie" or "baseline".',
    }),
    positions: t.expose('positions', {
      type: [AnswerCount],
      nullable: true,
      description: 'For a preference, every vote by the side that it went to. With no bias, A and B get about as many.',
    }),
    mean: t.exposeFloat('mean', {
      nullable: true,
      description: 'For a scale. Each item counts once: with its settlement, or else with the mean of its votes.',
    }),
    people: t.expose('people', {
      type: PeopleAgreement,
      description: 'A scale is taken as ordinal, and a preference as "candidate", "tie" or "baseline".',
    }),
    judge: t.expose('judge', { type: JudgeAgreement, nullable: true, description: 'Null unless it names a judge.' }),
    reviewers: t.expose('reviewers', { type: [ReviewerAgreement] }),
  }),
});

builder.prismaObjectField(ReviewQueue, 'findings', (t) =>
  t.field({
    type: [QuestionFindings],
    nullable: true,
    description: `One for each question that is not text. ${ONLY_EDITORS}`,
    resolve: (queue, _, { db, caller }) => (seesOutcomes(queue, caller) ? findingsOf(db, queue) : null),
  }),
);

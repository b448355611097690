import { badInput } from '../../../base/errors.ts';
import type { Audit as AuditRow, Score as ScoreRow } from '../../../db/client.ts';
import { allOf, type Sql, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, type PageArgs, page } from '../../../graphql/paging.ts';
import { Interval } from '../../../graphql/values.ts';
import { type Confusion, kappaOf, sizeOf } from '../../../stats/agreement.ts';
import { Project } from '../../projects/graphql.ts';
import { JudgeInput, ScoreConnection } from '../../scores/graphql.ts';
import { EvaluationResultConnection } from '../../scoring/graphql/result.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import type { StoredResult } from '../../scoring/results.ts';
import {
  type AuditTally,
  auditJudge,
  auditRun,
  drawnResults,
  drawnScores,
  type AuditFindings as Findings,
  findingsOf,
  resultVerdict,
  scoreVerdict,
  tallyOf,
  verdictsOf,
} from '../audits.ts';
import { type Calibration, calibrations, usualSince, verdictsOnJudge } from '../calibration.ts';
import { agreementAmong } from '../people.ts';
import { PeopleAgreement } from './agreement.ts';

const Agreement = builder.objectRef<Confusion>('Agreement').implement({
  description:
    "A judge's passes and fails beside people's verdicts on them. Each counts once, by its resolved verdict.",
  fields: (t) => ({
    reviewed: t.int({ resolve: sizeOf }),
    rate: t.float({
      nullable: true,
      description: 'The share that people agreed with.',
      resolve: (c) => (sizeOf(c) > 0 ? (c.truePositives + c.trueNegatives) / sizeOf(c) : null),
    }),
    kappa: t.float({
      nullable: true,
      description: "Cohen's kappa: 0 is chance and 1 is perfect. Null when it is undefined.",
      resolve: kappaOf,
    }),
    truePositives: t.exposeInt('truePositives', { description: 'The judge passed it, and a person agreed.' }),
    falsePositives: t.exposeInt('falsePositives', { description: 'The judge passed it, and a person disagreed.' }),
    falseNegatives: t.exposeInt('falseNegatives', { description: 'The judge failed it, and a person disagreed.' }),
    trueNegatives: t.exposeInt('trueNegatives', { description: 'The judge failed it, and a person agreed.' }),
  }),
});

const AuditFindings = builder.objectRef<Findings>('AuditFindings').implement({
  description: 'What the reviews of an audit show so far. They count up to the first score with no resolved verdict.',
  fields: (t) => ({
    size: t.exposeInt('size', { description: 'How many scores or results were drawn.' }),
    agreement: t.expose('confusion', { type: Agreement }),
    people: t.field({
      type: PeopleAgreement,
      description: "How well the reviewers agree with each other on whether the audit's items should pass.",
      resolve: ({ audit }, _, { db }) => agreementAmong(db, verdictsOf(audit)),
    }),
    tied: t.exposeInt('tied', { description: 'On how many of its items the reviewers are tied.' }),
    judgePassRate: t.exposeFloat('judgePassRate', {
      description: 'The share of the whole population that the judge passed.',
    }),
    correctedPassRate: t.float({
      nullable: true,
      description: 'The share of the whole population that people would pass, estimated by PPI++.',
      resolve: ({ corrected }) => corrected?.rate,
    }),
    interval: t.field({
      type: Interval,
      nullable: true,
      description: 'The 95% interval of `correctedPassRate`. It has no width once the whole population is reviewed.',
      resolve: ({ corrected }) => corrected?.interval,
    }),
    warnings: t.exposeStringList('warnings', { description: 'Reasons not to trust the interval yet.' }),
  }),
});

const drawnPage = <Row>(
  context: Context,
  id: number,
  args: PageArgs & { reviewed?: boolean | null },
  select: Sql,
  from: Sql,
  verdict: Sql,
) =>
  page<Row>(context, args, {
    select,
    from,
    where: allOf(sql`audit_id = ${id}`, args.reviewed != null && sql`(${verdict} is not null) = ${args.reviewed}`),
    parent: id,
    orderBy: [[sql`audit_item.position`, 'int']],
  });

export const Audit = builder.prismaNode('Audit', {
  ...nodeById,
  description: "A random sample of one judge's live scores, or of one run's results, for people to review in order.",
  fields: (t) => ({
    kind: t.exposeString('kind'),
    judgeModel: t.exposeString('judgeModel', { description: 'Empty for a run that records no judge.' }),
    promptVersion: t.exposeString('promptVersion'),
    metrics: t.stringList({
      description: 'The names of the metrics whose scores it drew.',
      async resolve({ id, runId }, _, { batch }) {
        const names =
          runId === null
            ? sql`select distinct name from ${drawnScores} where audit_id = ${id} order by name`
            : sql`select name from evaluation_run where id = ${runId}`;
        return (await batch<{ name: string }>(names)).map(({ name }) => name);
      },
    }),
    run: t.relation('run', { nullable: true, description: 'Null for an audit of live scores.' }),
    population: t.exposeInt('population', {
      description:
        "How many it was drawn from: the run's scored results, or the scores given from `since` on and current at `createdAt`.",
    }),
    since: t.expose('since', { type: 'DateTime' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    findings: t.field({
      type: AuditFindings,
      resolve: async (audit, _, { batch }) =>
        findingsOf(audit, (await batch<AuditTally>(tallyOf(audit)))[0] as AuditTally),
    }),
    scores: t.field({
      type: ScoreConnection,
      description:
        'The drawn scores, in order. `reviewed: false` gives those with no resolved verdict. An audit of a run has none.',
      args: { ...pageArgs(t.arg), reviewed: t.arg.boolean() },
      resolve: ({ id }, args, context) =>
        drawnPage<ScoreRow>(context, id, args, sql`score.*`, drawnScores, scoreVerdict),
    }),
    results: t.field({
      type: EvaluationResultConnection,
      description: 'For an audit of a run: the drawn results, in order. `reviewResult` gives a verdict on one.',
      args: { ...pageArgs(t.arg), reviewed: t.arg.boolean() },
      resolve: ({ id }, args, context) => {
        const select = sql`result.*, (select experiment_id from evaluation_run where id = result.run_id)`;
        return drawnPage<StoredResult>(context, id, args, select, drawnResults, resultVerdict);
      },
    }),
  }),
});

const AuditConnection = connectionOf(Audit, 'Audit');

const JudgeCalibration = builder.objectRef<Calibration>('JudgeCalibration').implement({
  description: 'How one judge, with one model and one prompt, fares with reviewers.',
  fields: (t) => ({
    kind: t.exposeString('kind'),
    judgeModel: t.exposeString('judgeModel'),
    promptVersion: t.exposeString('promptVersion'),
    metrics: t.exposeStringList('metrics', { description: 'The names of the metrics that it scores.' }),
    scoreCount: t.exposeInt('scores', { description: 'How many current scores it has given on production traffic.' }),
    passRate: t.float({
      nullable: true,
      description: 'The share of those scores that the judge passed.',
      resolve: ({ passed, scores }) => (scores > 0 ? passed / scores : null),
    }),
    agreement: t.field({
      type: Agreement,
      description: 'Its agreement over all its reviewed scores and results, however they were chosen.',
      resolve: (calibration) => calibration,
    }),
    people: t.field({
      type: PeopleAgreement,
      description: 'How well its reviewers agree with each other on whether those should pass.',
      resolve: (calibration, _, { db }) => agreementAmong(db, verdictsOnJudge(calibration)),
    }),
    tied: t.exposeInt('tied', { description: 'On how many the reviewers are tied. `agreement` leaves those out.' }),
    explanationEdits: t.exposeInt('explanationEdits', { description: 'How many reviews corrected its explanation.' }),
    latestAudit: t.field({
      type: Audit,
      nullable: true,
      description: 'The latest audit of its live scores.',
      async resolve({ projectId, kind, judgeModel, promptVersion }, _, { batch }) {
        const latest = sql`select * from audit where project_id = ${projectId} and run_id is null and kind = ${kind} and judge_model = ${judgeModel} and prompt_version = ${promptVersion} order by id desc limit 1`;
        return (await batch<AuditRow>(latest))[0];
      },
    }),
  }),
});

const SINCE = 'Counts only the scores given from then on. The default is the last 90 days.';

builder.prismaObjectField(EvaluationRun, 'audits', (t) =>
  t.field({
    type: AuditConnection,
    description: 'The audits of its results, newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => page<AuditRow>(context, args, newestFirst('audit', 'run_id', id)),
  }),
);

builder.prismaObjectFields(Project, (t) => ({
  judgeCalibrations: t.field({
    type: [JudgeCalibration],
    args: { since: t.arg({ type: 'DateTime', description: SINCE }) },
    resolve: ({ id }, { since }, { db }) => calibrations(db, id, since ?? usualSince()),
  }),
  audits: t.field({
    type: AuditConnection,
    description: 'The audits of live scores, newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) =>
      page<AuditRow>(context, args, newestFirst('audit', 'project_id', id, sql`run_id is null`)),
  }),
}));

const CreateAuditInput = builder.inputType('CreateAuditInput', {
  description: 'What to audit, and how many to draw. Give either `judge` or `runId`.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    judge: t.field({ type: JudgeInput, description: "Samples this judge's live scores." }),
    runId: t.globalID({ for: EvaluationRun, description: "Samples this run's results in an experiment." }),
    size: t.int({ required: true, defaultValue: 100 }),
    since: t.field({ type: 'DateTime', description: SINCE }),
  }),
});

builder.mutationField('createAudit', (t) =>
  t.field({
    type: Audit,
    description:
      'Draws the sample. A drawn score that already has a review keeps it, and counts when the queue reaches it.',
    args: { input: t.arg({ type: CreateAuditInput, required: true }) },
    resolve(_, { input: { judge, runId, size, since, ...input } }, { db }) {
      const projectId = idOf(input.projectId);
      if (runId && !judge && !since) return db.$transaction((tx) => auditRun(tx, projectId, idOf(runId), size));
      if (runId || !judge) throw badInput('Give either runId, or judge with an optional since.');
      const key = { projectId, kind: judge.kind, judgeModel: judge.model, promptVersion: judge.promptVersion };
      return db.$transaction((tx) => auditJudge(tx, key, size, since ?? usualSince()));
    },
  }),
);

deletionField('Audit', Audit, { description: 'Deletes the audit. Its reviews stay.' });

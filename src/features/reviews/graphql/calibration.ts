import type { Audit as AuditRow, Score as ScoreRow } from '../../../db/client.ts';
import { allOf, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { Interval } from '../../../graphql/values.ts';
import { type Confusion, kappaOf, sizeOf } from '../../../stats/agreement.ts';
import { Project } from '../../projects/graphql.ts';
import { JudgeInput, ScoreConnection } from '../../scores/graphql.ts';
import { type AuditTally, drawAudit, type AuditFindings as Findings, findingsOf, tallyOf } from '../audits.ts';
import { type Calibration, calibrations, usualSince } from '../calibration.ts';

const Agreement = builder.objectRef<Confusion>('Agreement').implement({
  description: "A judge's passes and fails beside people's verdicts on them.",
  fields: (t) => ({
    reviewed: t.int({ resolve: sizeOf }),
    rate: t.float({
      nullable: true,
      description: 'The share that people agreed with.',
      resolve: (c) => (sizeOf(c) > 0 ? (c.truePositives + c.trueNegatives) / sizeOf(c) : null),
    }),
    kappa: t.float({
      nullable: true,
      description: "Cohen's: 0 is chance and 1 is perfect. Null when it is undefined.",
      resolve: kappaOf,
    }),
    truePositives: t.exposeInt('truePositives', { description: 'The judge passed it, and a person agreed.' }),
    falsePositives: t.exposeInt('falsePositives', { description: 'The judge passed it, and a person disagreed.' }),
    falseNegatives: t.exposeInt('falseNegatives', { description: 'The judge failed it, and a person disagreed.' }),
    trueNegatives: t.exposeInt('trueNegatives', { description: 'The judge failed it, and a person agreed.' }),
  }),
});

const AuditFindings = builder.objectRef<Findings>('AuditFindings').implement({
  description: 'What the reviews of an audit show so far. They count up to the first score that has none.',
  fields: (t) => ({
    size: t.exposeInt('size', { description: 'The scores that were drawn.' }),
    agreement: t.expose('confusion', { type: Agreement }),
    judgePassRate: t.exposeFloat('judgePassRate', { description: 'Over the whole population.' }),
    correctedPassRate: t.float({
      nullable: true,
      description: 'What people would say of the whole population, by PPI++.',
      resolve: ({ corrected }) => corrected?.rate,
    }),
    interval: t.field({
      type: Interval,
      nullable: true,
      description: 'The 95% interval of `correctedPassRate`.',
      resolve: ({ corrected }) => corrected?.interval,
    }),
    warnings: t.exposeStringList('warnings', { description: 'Reasons not to trust the interval yet.' }),
  }),
});

const Audit = builder.prismaNode('Audit', {
  ...nodeById,
  description: "A random sample of one judge's scores, for people to review in order.",
  fields: (t) => ({
    kind: t.exposeString('kind'),
    judgeModel: t.exposeString('judgeModel'),
    promptVersion: t.exposeString('promptVersion'),
    population: t.exposeInt('population', {
      description: 'The scores that it was drawn from: those current at `createdAt` and given from `since` on.',
    }),
    since: t.expose('since', { type: 'DateTime' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    findings: t.field({
      type: AuditFindings,
      resolve: async (audit, _, { batch }) =>
        findingsOf(audit, (await batch<AuditTally>(tallyOf(audit.id)))[0] as AuditTally),
    }),
    scores: t.field({
      type: ScoreConnection,
      description: 'In the order of the draw. With `reviewed: false`, this is the queue.',
      args: { ...pageArgs(t.arg), reviewed: t.arg.boolean() },
      resolve: ({ id }, { reviewed, ...args }, context) =>
        page<ScoreRow>(context, args, {
          select: sql`score.*`,
          from: sql`audit_item join score on score.id = audit_item.score_id`,
          where: allOf(
            sql`audit_id = ${id}`,
            reviewed != null && sql`exists (select from review where review.score_id = score.id) = ${reviewed}`,
          ),
          parent: id,
          orderBy: [[sql`audit_item.position`, 'int']],
        }),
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
    scoreCount: t.exposeInt('scores', { description: 'Its current scores on production traffic.' }),
    passRate: t.float({
      nullable: true,
      description: 'Of those, by its own word.',
      resolve: ({ passed, scores }) => (scores > 0 ? passed / scores : null),
    }),
    agreement: t.field({
      type: Agreement,
      description: 'Over all its reviewed scores and results, however they were chosen.',
      resolve: (calibration) => calibration,
    }),
    explanationEdits: t.exposeInt('explanationEdits', { description: 'Reviews that corrected its explanation.' }),
    latestAudit: t.field({
      type: Audit,
      nullable: true,
      async resolve({ projectId, kind, judgeModel, promptVersion }, _, { batch }) {
        const latest = sql`select * from audit where project_id = ${projectId} and kind = ${kind} and judge_model = ${judgeModel} and prompt_version = ${promptVersion} order by id desc limit 1`;
        return (await batch<AuditRow>(latest))[0];
      },
    }),
  }),
});

const SINCE = 'Only scores from then on: the last 90 days unless given.';

builder.prismaObjectFields(Project, (t) => ({
  judgeCalibrations: t.field({
    type: [JudgeCalibration],
    args: { since: t.arg({ type: 'DateTime', description: SINCE }) },
    resolve: ({ id }, { since }, { db }) => calibrations(db, id, since ?? usualSince()),
  }),
  audits: t.field({
    type: AuditConnection,
    description: 'Newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) =>
      page<AuditRow>(context, args, {
        select: sql`*`,
        from: sql`audit`,
        where: sql`project_id = ${id}`,
        parent: id,
        orderBy: [[sql`id`, 'int']],
        descending: true,
      }),
  }),
}));

const CreateAuditInput = builder.inputType('CreateAuditInput', {
  description: 'Which judge to audit, and how many of its scores.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    judge: t.field({ type: JudgeInput, required: true }),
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
    resolve: (
      _,
      {
        input: {
          projectId,
          judge: { model, ...judge },
          size,
          since,
        },
      },
      { db },
    ) =>
      db.$transaction((tx) =>
        drawAudit(tx, { projectId: idOf(projectId), judgeModel: model, ...judge }, size, since ?? usualSince()),
      ),
  }),
);

deletionField('Audit', Audit, { description: 'Its reviews stay.' });

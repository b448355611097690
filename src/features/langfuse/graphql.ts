import { builder } from '../../graphql/builder.ts';
import { Experiment } from '../experiments/graphql/experiment.ts';
import { Project } from '../projects/graphql.ts';

builder.prismaObjectField(Project, 'langfuseRun', (t) =>
  t.field({
    type: Experiment,
    nullable: true,
    description: "The experiment that a run of Langfuse's SDK became. Null until its first item has arrived.",
    args: { runId: t.arg.string({ required: true }) },
    resolve: ({ id: projectId }, { runId: runKey }, { db }) =>
      db.experiment.findUnique({ where: { projectId_runKey: { projectId, runKey } } }),
  }),
);

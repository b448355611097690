import { badInput } from '../../../base/errors.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { Project } from '../../projects/graphql.ts';
import {
  BASELINE_SOURCES,
  baselineAmong,
  type DefaultBaseline as DefaultBaselineRow,
  defaultBaselineOf,
  defaultBaselineOn,
} from '../default-baseline.ts';
import { Experiment } from './experiment.ts';

const MAX_AMONG = 100;

const BaselineSource = builder.enumType('BaselineSource', {
  description:
    'Why an experiment is the default baseline of another. The first that applies is used: EARLY_STOP, OWN, ALIAS, EARLIER_ALIAS, FIRST.',
  values: BASELINE_SOURCES,
});

const DefaultBaseline = builder.objectRef<DefaultBaselineRow>('DefaultBaseline').implement({
  description: 'What to show an experiment against, and why.',
  fields: (t) => ({
    experiment: t.field({ type: Experiment, resolve: (baseline) => baseline }),
    source: t.expose('source', { type: BaselineSource }),
    alias: t.exposeString('alias', { nullable: true, description: 'Set for ALIAS and EARLIER_ALIAS.' }),
  }),
});

builder.prismaObjectField(Experiment, 'defaultBaseline', (t) =>
  t.field({
    type: DefaultBaseline,
    nullable: true,
    description:
      'What to show it against when nobody names a baseline. A release check does not guess: it uses only the baseline that is named, or `baseline`.',
    resolve: async (experiment, _, { batch }) => (await batch<DefaultBaselineRow>(defaultBaselineOf(experiment)))[0],
  }),
);

builder.prismaObjectField(Dataset, 'defaultBaseline', (t) =>
  t.field({
    type: DefaultBaseline,
    nullable: true,
    description: 'The `defaultBaseline` that a new experiment on this dataset would have, if it had none of its own.',
    resolve: async (dataset, _, { batch }) => (await batch<DefaultBaselineRow>(defaultBaselineOn(dataset)))[0],
  }),
);

builder.prismaObjectField(Project, 'baselineAmong', (t) =>
  t.field({
    type: Experiment,
    nullable: true,
    description: `Of up to ${MAX_AMONG} experiments, the one that is the \`defaultBaseline\` of another of them, or else the oldest.`,
    args: { experimentIds: t.arg.globalIDList({ for: Experiment, required: true }) },
    async resolve({ id: projectId }, { experimentIds }, { db, batch }) {
      if (experimentIds.length > MAX_AMONG)
        throw badInput(`experimentIds has ${experimentIds.length} ids, and the limit is ${MAX_AMONG}.`);
      const ids = experimentIds.map((id) => idOf(id));
      const experiments = await db.experiment.findMany({ where: { projectId, id: { in: ids } } });
      const defaults = await Promise.all(experiments.map((each) => batch<DefaultBaselineRow>(defaultBaselineOf(each))));
      return baselineAmong(experiments, defaults.flat());
    },
  }),
);

import { builder } from '../../../graphql/builder.ts';
import { MeasureDirection } from '../../scoring/graphql/measures.ts';
import { compareMeasures, type MeasureComparison as MeasureShape } from '../measures.ts';
import { Comparison } from './comparison.ts';
import { PairedChange } from './finding.ts';

const MeasureComparison = builder.objectRef<MeasureShape>('MeasureComparison').implement({
  description: 'A measure of one metric, over the items that have it on both sides.',
  interfaces: [PairedChange],
  fields: (t) => ({
    metric: t.exposeString('metric'),
    name: t.exposeString('name', { description: "A key of the results' `metrics`, or a pass rate such as `pass^4`." }),
    betterWhen: t.expose('betterWhen', {
      type: MeasureDirection,
      nullable: true,
      description: 'As the policy or else the evaluator says. While it is null, no pair counts as better or worse.',
    }),
  }),
});

builder.objectField(Comparison, 'measures', (t) =>
  t.field({
    type: [MeasureComparison],
    description:
      'For each metric that can be compared: pass^k over the trials that both sides have, and each number that both report.',
    resolve: (comparison, _, { db }) => compareMeasures(db, comparison),
  }),
);

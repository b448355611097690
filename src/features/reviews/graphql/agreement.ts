import { builder } from '../../../graphql/builder.ts';
import { Interval } from '../../../graphql/values.ts';
import type { Reliability } from '../../../stats/krippendorff.ts';

export const PeopleAgreement = builder.objectRef<Reliability>('PeopleAgreement').implement({
  description: 'How well reviewers agree with each other, on the subjects that two or more of them reviewed.',
  fields: (t) => ({
    subjects: t.exposeInt('units', { description: 'How many such subjects there are.' }),
    reviews: t.exposeInt('ratings', { description: 'How many answers they have. Settlements are left out.' }),
    rate: t.exposeFloat('agreement', {
      nullable: true,
      description: 'How often two reviewers of one subject gave the same answer.',
    }),
    alpha: t.exposeFloat('alpha', {
      nullable: true,
      description: "Krippendorff's alpha: 0 is chance and 1 is perfect. Null when all answers are the same one.",
    }),
    interval: t.expose('interval', { type: Interval, nullable: true, description: 'The 95% interval of `alpha`.' }),
  }),
});

import { builder } from '../../../graphql/builder.ts';
import { validatePolicy } from '../policy.ts';

builder.queryField('validatePolicy', (t) =>
  t.boolean({
    description: 'True, or the error that a release check would give. It lets a script fail before any work is done.',
    extensions: { forProjectKeys: true },
    args: {
      policy: t.arg.string({ required: true }),
      metrics: t.arg.stringList({ description: 'The names that the policy may use. Any name will do unless given.' }),
    },
    resolve(_, args) {
      validatePolicy(args.policy, args.metrics);
      return true;
    },
  }),
);

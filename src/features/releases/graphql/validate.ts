import { builder } from '../../../graphql/builder.ts';
import { checkPolicyMetrics, parsePolicy } from '../policy.ts';

builder.queryField('validatePolicy', (t) =>
  t.boolean({
    description: 'True, or the error that a release check would give. It lets a script fail before any work is done.',
    extensions: { forProjectKeys: true },
    args: {
      policy: t.arg.string({ required: true }),
      metrics: t.arg.stringList({ description: 'The names that the policy may use. Any name will do unless given.' }),
    },
    resolve(_, args) {
      const policy = parsePolicy(args.policy);
      // What a policy excludes is often not scored this time, so the check itself looks those names up.
      if (args.metrics) checkPolicyMetrics(policy, [...args.metrics, ...(policy.regression?.exclude ?? [])]);
      return true;
    },
  }),
);

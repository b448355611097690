import { defineEvaluator, z } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: 'manual',
  version: '1.0.0',
  description: 'A run that people fill in with recordResults. Outputs that nobody has scored count against coverage.',
  config: z.strictObject({
    instructions: z.string().trim().min(1).optional().describe('What the people who score should look for.'),
  }),
  evaluate: () => ({ skip: 'A person has to score this output.' }),
});

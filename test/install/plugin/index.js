import { asText, defineEvaluator } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: 'full_stop',
  version: '1.0.0',
  description: 'Passes when the answer ends in a full stop.',
  evaluate: ({ output }) => asText(output).endsWith('.'),
});

import { defineEvaluator } from 'evalgraph/plugin';
import { cut } from './_shared/text.ts';

export default defineEvaluator({
  kind: 'tool_call_success',
  version: '1.0.0',
  description: 'Passes when every tool call succeeded.',
  needs: ['toolCalls'],
  evaluate({ toolCalls }) {
    const failed = toolCalls.filter(({ success }) => success === false).map(({ name }) => name);
    if (failed.length > 0) {
      return {
        passed: false,
        explanation: `${failed.length} of ${toolCalls.length} tool calls failed: ${cut(failed.join(', '))}.`,
      };
    }
    const unknown = toolCalls.find(({ success }) => success !== true);
    return unknown ? { skip: `The call to ${cut(unknown.name)} does not say whether it succeeded.` } : true;
  },
});

import { defineEvaluator, type ToolCall } from 'evalgraph/plugin';
import { cut } from './_shared/text.ts';

/** OpenAI's messages cannot say that a call failed, so tools say it in their result: "Error: …" or {"error": …}. */
function reportsError({ result }: ToolCall): boolean {
  if (typeof result === 'string')
    return /^\s*(\w*(error|exception)\s*:|error (executing|invoking|calling|running)\b|Traceback \(most|An error occurred\b)/i.test(
      result,
    );
  if (typeof result !== 'object' || result === null || Array.isArray(result)) return false;
  const { error, status, success, isError } = result;
  const hasError = typeof error === 'object' && error !== null ? Object.keys(error).length > 0 : Boolean(error);
  return hasError || status === 'error' || success === false || isError === true;
}

export default defineEvaluator({
  kind: 'tool_call_success',
  version: '1.1.0',
  description: 'Passes unless a tool call failed. A call that does not say has failed if its result is an error.',
  needs: ['toolCalls'],
  evaluate({ toolCalls }) {
    const failed = toolCalls
      .filter((call) => (call.success == null ? reportsError(call) : !call.success))
      .map(({ name }) => name);
    if (failed.length > 0) {
      return {
        passed: false,
        explanation: `${failed.length} of ${toolCalls.length} tool calls failed: ${cut(failed.join(', '))}.`,
      };
    }
    const silent = toolCalls.filter(({ success }) => success == null).length;
    if (silent === 0) return true;
    return {
      passed: true,
      explanation: `No call reports a failure. ${silent} of ${toolCalls.length} do not say whether they succeeded.`,
    };
  },
});

import { useEffect, useState } from 'react';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import { client, errorText } from './client.ts';
import { NO_ANSWER, onRecovery } from './connection.ts';
import { useAction } from './hooks.ts';

export const TYPING_PAUSE_MS = 300;

/** Sends a query, or a mutation that writes nothing, whenever `variables` is a new object, and gives the answer for that one only. */
export function useDryRun<Data, Variables extends AnyVariables>(
  operation: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): { data?: Data; error?: string } {
  const [answer, setAnswer] = useState<{ asked: Variables; data?: Data; error?: string }>();
  const [retries, setRetries] = useState(0);
  const isUnanswered = answer?.error === NO_ANSWER;
  useEffect(() => onRecovery(() => isUnanswered && setRetries((count) => count + 1)), [isUnanswered]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a retry sends the same request again.
  useEffect(() => {
    if (!variables) return;
    let current = true;
    const timer = setTimeout(async () => {
      const isQuery = operation.definitions.some((part) => 'operation' in part && part.operation === 'query');
      const { data, error } = await (isQuery
        ? client.query(operation, variables)
        : client.mutation(operation, variables));
      if (current) setAnswer(error ? { asked: variables, error: errorText(error) } : { asked: variables, data });
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [operation, variables, retries]);
  return answer && answer.asked === variables ? answer : {};
}

/** The write that follows a dry run. Its error is shown only until `previewed` changes, as when another file is chosen. */
export function usePreviewedAction<Data, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
  previewed: object | undefined,
) {
  const { run, busy, error } = useAction(mutation);
  const [sentFor, setSentFor] = useState<object>();
  return {
    busy,
    error: sentFor === previewed ? error : undefined,
    run(variables: Variables) {
      setSentFor(previewed);
      return run(variables);
    },
  };
}

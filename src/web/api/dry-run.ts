import { useEffect, useState } from 'react';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import { client, errorText } from './client.ts';

const TYPING_PAUSE_MS = 300;

/** Sends a query, or a mutation that writes nothing, whenever `variables` is a new object, and gives the answer for that one only. */
export function useDryRun<Data, Variables extends AnyVariables>(
  operation: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): { data?: Data; error?: string } {
  const [answer, setAnswer] = useState<{ asked: Variables; data?: Data; error?: string }>();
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
  }, [operation, variables]);
  return answer && answer.asked === variables ? answer : {};
}

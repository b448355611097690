import { useState } from 'react';
import { type AnyVariables, stringifyVariables, type TypedDocumentNode } from 'urql';
import { client, errorText, refusalOf } from './client.ts';

/**
 * For a form that saves only once the server's warnings have been shown. `confirmed` asks for them, and is true if there
 * are none or they are on the screen already. Without `variables` there is nothing to ask.
 */
export function useWarnings<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
  warningsOf: (data: Data) => string[] | undefined,
): { warnings: string | undefined; confirmed(): Promise<boolean> } {
  const asked = stringifyVariables(variables);
  const [shown, show] = useState<{ asked: string; text: string }>();
  const warnings = (shown?.asked === asked && shown.text) || undefined;
  async function confirmed(): Promise<boolean> {
    if (!variables || warnings) return true;
    const { data, error } = await client.query(query, variables);
    // Saving is refused too, and says what to do about it.
    if (refusalOf(error)) return true;
    if (error) throw new Error(errorText(error));
    const text = (data && warningsOf(data)?.join('\n')) ?? '';
    show({ asked, text });
    return text === '';
  }
  return { warnings, confirmed };
}

import type { Json } from '../../base/json.ts';
import { splitReasoning } from '../../base/reasoning.ts';
import { Value } from './value.tsx';

/** Folded away, since it is often far longer than the answer. */
export function Reasoning({ text }: { text: string | null | undefined }) {
  if (!text) return null;
  return (
    <details>
      <summary>Reasoning, scored only by evaluators that ask for it</summary>
      <Value value={text} />
    </details>
  );
}

/** An answer from live traffic as evaluators see it, with its reasoning beneath. */
export function Answer({ value }: { value: Json | undefined }) {
  const { output, reasoning } = splitReasoning(value);
  return (
    <>
      <Value label="Answer" value={output} />
      <Reasoning text={reasoning} />
    </>
  );
}

import type { ComponentProps, ReactNode } from 'react';
import type { Json } from '../../../base/json.ts';
import { Conversation } from '../../ui/conversation.tsx';
import { Answer } from '../../ui/reasoning.tsx';
import { Value } from '../../ui/value.tsx';
import { Documents } from '../traces/material.tsx';

interface ReviewedSubjectProps {
  input?: Json;
  output?: Json;
  /** The turns before the input. */
  history?: ComponentProps<typeof Conversation>['messages'] | null;
  documents?: ComponentProps<typeof Documents>['documents'];
  toolCalls?: Json;
  /** Shown after the answer, such as the whole conversation. */
  children?: ReactNode;
}

/** What a reviewer is asked about, laid out alike in every queue. */
export function ReviewedSubject({ input, output, history, documents, toolCalls, children }: ReviewedSubjectProps) {
  return (
    <>
      <Conversation messages={history ?? []} />
      {input !== undefined && <Value label="Question" value={input} />}
      {output !== undefined && (
        <div className="answer">
          <Answer value={output} />
        </div>
      )}
      {Array.isArray(toolCalls) && toolCalls.length > 0 && <Value label="Tool calls" value={toolCalls} />}
      {children}
      <Documents documents={documents} />
    </>
  );
}

import './playground.css';
import { ArrowUp, Plus, X } from 'lucide-react';
import { useRef } from 'react';
import { type PromptMessage, ROLES } from '../../../base/prompt.ts';
import { Button } from '../../ui/button.tsx';
import { sentenceCase } from '../../ui/format.ts';

interface MessagesEditorProps {
  messages: PromptMessage[];
  onChange(messages: PromptMessage[]): void;
  /** Each gets a button that writes it where the cursor was. */
  variables?: string[];
}

export function MessagesEditor({ messages, onChange, variables = [] }: MessagesEditorProps) {
  const cursor = useRef<{ at: number; start: number; end: number }>(undefined);
  const edit = (at: number, change: Partial<PromptMessage>) =>
    onChange(messages.map((message, other) => (other === at ? { ...message, ...change } : message)));
  function rearrange(next: PromptMessage[]): void {
    cursor.current = undefined;
    onChange(next);
  }
  function insert(variable: string): void {
    const { at, start, end } = cursor.current ?? { at: messages.length - 1, start: Infinity, end: Infinity };
    const content = messages[at]?.content ?? '';
    const before = `${content.slice(0, start)}{{${variable}}}`;
    cursor.current = { at, start: before.length, end: before.length };
    edit(at, { content: before + content.slice(end) });
  }
  const nextRole = messages.at(-1)?.role === 'user' ? 'assistant' : 'user';
  return (
    <>
      {messages.map((message, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a message is known only by its place.
        <div key={at} className="prompt-message">
          <div className="row unbroken">
            <select
              aria-label={`Role of message ${at + 1}`}
              value={message.role}
              onChange={({ target }) => edit(at, { role: ROLES.find((role) => role === target.value) })}
            >
              {ROLES.map((role) => (
                <option key={role} value={role}>
                  {sentenceCase(role)}
                </option>
              ))}
            </select>
            {at > 0 && (
              <Button
                variant="ghost"
                icon={ArrowUp}
                needs="WRITE"
                aria-label={`Move message ${at + 1} up`}
                onClick={() => rearrange(messages.toSpliced(at, 1).toSpliced(at - 1, 0, message))}
              />
            )}
            <Button
              variant="ghost"
              icon={X}
              needs="WRITE"
              aria-label={`Remove message ${at + 1}`}
              onClick={() => rearrange(messages.toSpliced(at, 1))}
            />
          </div>
          <textarea
            aria-label={`Message ${at + 1}`}
            placeholder="An empty message is left out"
            value={message.content}
            onChange={({ target }) => edit(at, { content: target.value })}
            onBlur={({ target }) => {
              cursor.current = { at, start: target.selectionStart, end: target.selectionEnd };
            }}
          />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} needs="WRITE" onClick={() => onChange([...messages, { role: nextRole, content: '' }])}>
          Add message
        </Button>
        {variables.map((name) => (
          <Button key={name} variant="ghost" needs="WRITE" title="Insert it" onClick={() => insert(name)}>
            <code>{`{{${name}}}`}</code>
          </Button>
        ))}
      </div>
    </>
  );
}

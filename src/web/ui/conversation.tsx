// biome-ignore-all lint/suspicious/noArrayIndexKey: messages and calls can repeat, and never move.
import './conversation.css';
import { CornerDownRight, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isObject, type Json } from '../../base/json.ts';
import type { DisplayedMessage as Message } from '../../formats/messages/for-display.ts';
import { parsed } from '../../formats/messages/values.ts';
import { graphql } from '../../sdk/graphql.ts';
import { Badge } from './badge.tsx';
import { counted, sentenceCase } from './format.ts';
import { PlainValue } from './plain-value.tsx';

export const MessageFields = graphql(`
  fragment MessageFields on ChatMessage { role content reasoning toolName failed toolCalls { name arguments } }
`);

const MESSAGES_AT_ONCE = 200;
const PREVIEW_CHARACTERS = 200;
const SHOWN_OF_A_PROMPT = 300;

const previewOf = (value: Json): string =>
  (typeof value === 'string' ? value : JSON.stringify(value)).slice(0, PREVIEW_CHARACTERS);

export const fieldsPreview = (given: Json): string =>
  isObject(given)
    ? previewOf(
        Object.entries(given)
          .map(([name, value]) => `${name}: ${previewOf(value)}`)
          .join(', '),
      )
    : previewOf(given ?? '');

/** One line, which opens to the whole value. That is drawn only when open, since results can be long and many. */
export function Fold({ title, preview, value }: { title: ReactNode; preview: string; value: Json }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {title}
        <span className="fold-preview mono">{preview}</span>
      </summary>
      {open && <PlainValue value={parsed(value)} />}
    </details>
  );
}

function ToolResult({ message: { toolName, failed, content } }: { message: Message }) {
  const title = (
    <>
      <CornerDownRight role="img" aria-label="Result of" />
      <code>{toolName ?? 'tool'}</code>
      {failed && <Badge tone="bad">Failed</Badge>}
    </>
  );
  return <Fold title={title} preview={previewOf(content) || '(empty)'} value={content} />;
}

function Turn({ message: { role, content, reasoning, toolCalls = [] } }: { message: Message }) {
  const isPrompt = role === 'system' || role === 'developer';
  return (
    <>
      {reasoning && <Fold title="Reasoning" preview={previewOf(reasoning)} value={reasoning} />}
      {(content || (toolCalls.length === 0 && !reasoning)) && (
        <PlainValue
          label={sentenceCase(role)}
          value={content}
          shownAtFirst={isPrompt ? SHOWN_OF_A_PROMPT : undefined}
        />
      )}
      {toolCalls.map(({ name, arguments: given = null }, at) => {
        const title = (
          <>
            <Wrench role="img" aria-label="Call of" />
            <code>
              <strong>{name}</strong>
            </code>
          </>
        );
        return <Fold key={at} title={title} preview={fieldsPreview(given)} value={given} />;
      })}
    </>
  );
}

interface ConversationProps {
  messages: Message[];
  label?: string;
  /** For a whole transcript, whose turns judges name by their numbers. */
  numbered?: boolean;
}

/** What each side said, with a line for each tool call and result. */
export function Conversation({ messages, label = 'Conversation', numbered }: ConversationProps) {
  const [shown, setShown] = useState(MESSAGES_AT_ONCE);
  if (messages.length === 0) return null;
  return (
    <ol className={numbered ? 'conversation numbered' : 'conversation'} aria-label={label}>
      {messages.slice(0, shown).map((message, at) => (
        <li key={at} className={message.role === 'user' ? 'from-user' : undefined}>
          {numbered && <small className="turn-number">{at + 1}</small>}
          {message.role === 'tool' ? <ToolResult message={message} /> : <Turn message={message} />}
        </li>
      ))}
      {messages.length > shown && (
        <li>
          <button type="button" className="link" onClick={() => setShown(shown + MESSAGES_AT_ONCE)}>
            Show more: {counted(messages.length - shown, 'message')} left
          </button>
        </li>
      )}
    </ol>
  );
}

/** A whole conversation under a title that counts it, and folds it away. */
export function Transcript({ messages, title = 'Conversation' }: { messages: Message[]; title?: string }) {
  const calls = messages.reduce((sum, { toolCalls = [] }) => sum + toolCalls.length, 0);
  return (
    <details open className="transcript">
      <summary>
        {title}: {counted(messages.length, 'message')}, {counted(calls, 'tool call')}
      </summary>
      <Conversation messages={messages} label={title} numbered />
    </details>
  );
}

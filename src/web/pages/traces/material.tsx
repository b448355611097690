// biome-ignore-all lint/suspicious/noArrayIndexKey: messages and documents can repeat, and never move.
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { formatScore, sentenceCase } from '../../ui/format.ts';
import { Value } from '../../ui/value.tsx';

export const MessageFields = graphql(`
  fragment MessageFields on ChatMessage { role content reasoning toolCalls { name arguments } }
`);
export const DocumentFields = graphql('fragment DocumentFields on Document { id title text score }');

export function Messages({ messages }: { messages: ResultOf<typeof MessageFields>[] }) {
  return messages.map(({ role, content, reasoning, toolCalls }, place) => (
    <div key={place} className="stack">
      {reasoning && <Value label={`${sentenceCase(role)}'s reasoning`} value={reasoning} shownAtFirst={500} />}
      {(content || toolCalls.length === 0) && <Value label={sentenceCase(role)} value={content} />}
      {toolCalls.map((call, at) => (
        <Value key={at} label={`${sentenceCase(role)} calls ${call.name}`} value={call.arguments} />
      ))}
    </div>
  ));
}

export function Documents({ documents }: { documents: ResultOf<typeof DocumentFields>[] | null | undefined }) {
  return documents?.map(({ id, title, text, score }, place) => {
    const about = [`Document ${place + 1}`, title ?? id, score !== null && `score ${formatScore(score)}`];
    return <Value key={place} label={about.filter(Boolean).join(' · ')} value={text} />;
  });
}

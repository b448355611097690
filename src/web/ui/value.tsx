import { useMemo, useState } from 'react';
import { type DisplayedMessage, fieldsLeftOut, messagesToDisplay } from '../../formats/messages/for-display.ts';
import { Conversation, Fold, fieldsPreview } from './conversation.tsx';
import { asText } from './format.ts';
import { type ValueProps, ValueText, withLineBreaks } from './plain-value.tsx';

export { isObject } from '../../base/json.ts';

/** Messages as messages, text as it is, and other JSON indented. Whatever it reshapes can be seen raw. */
export function Value(props: ValueProps & { messages?: DisplayedMessage[] }) {
  const { label, value, messages: given } = props;
  const [raw, setRaw] = useState(false);
  const { chat, text, isReshaped } = useMemo(() => {
    // The server may have read a span's messages from more than this value.
    const messages = given?.length ? given : messagesToDisplay(value);
    const chat = messages && { messages, others: fieldsLeftOut(value, messages) };
    const text = withLineBreaks(value);
    return { chat, text, isReshaped: (chat !== undefined && value != null) || text !== asText(value) };
  }, [value, given]);
  const heading = label && <p className="label">{label}</p>;
  return (
    <div className="value">
      {isReshaped ? (
        <div className="row spread">
          {heading}
          <button type="button" className="link raw-switch" onClick={() => setRaw(!raw)}>
            {raw ? 'Show formatted' : 'Show raw JSON'}
          </button>
        </div>
      ) : (
        heading
      )}
      {chat && !raw ? (
        <>
          <Conversation label={label ?? 'Messages'} messages={chat.messages} />
          {Object.keys(chat.others).length > 0 && (
            <Fold title="Other fields" preview={fieldsPreview(chat.others)} value={chat.others} />
          )}
        </>
      ) : (
        <ValueText {...props} text={raw ? asText(value) : text} />
      )}
    </div>
  );
}

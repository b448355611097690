import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../../base/errors.ts';
import { useCan } from '../../api/access.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { OneConfig } from '../settings/app-config.ts';
import { contentOf, type Draft, draftOf } from './draft.ts';
import { MessagesEditor } from './messages-editor.tsx';
import { ModelFields } from './model-fields.tsx';
import { SaveDialog } from './save-dialog.tsx';

/** What last happened to the draft. `replaced` is the draft that "Undo" brings back. */
export interface Note {
  text: string;
  failed?: boolean;
  replaced?: Draft;
}

interface PromptCardProps {
  draft: Draft;
  variables?: string[];
  configs: { value: string; label: string }[];
  note: Note | undefined;
  onChange(draft: Draft, note?: Note): void;
}

export function loadedNote(what: string, loaded: Draft | undefined, replaced: Draft): Note {
  if (loaded) return { text: `Loaded ${what}.`, replaced };
  return {
    failed: true,
    text: `${what} has no messages to edit: its prompt needs "messages", "system" or "template".`,
  };
}

export function PromptCard({ draft, variables, configs, note, onChange }: PromptCardProps) {
  const can = useCan();
  const [saving, setSaving] = useState(false);
  const [wanted, setWanted] = useParam('load');
  const { data, error } = useView(OneConfig, { id: wanted }, { pause: !wanted });
  const load = useEffectEvent(() => {
    const config = data?.node?.__typename === 'AppConfig' ? data.node : undefined;
    const loaded = config && draftOf(config, config);
    const gone = { failed: true, text: error ?? 'That app config has been deleted.' };
    onChange(loaded ?? draft, config ? loadedNote(`${config.name} v${config.version}`, loaded, draft) : gone);
    setWanted(null);
  });
  useEffect(() => {
    if (wanted && (data || error)) load();
  }, [wanted, data, error]);

  function beginSaving(): void {
    try {
      contentOf(draft);
      setSaving(true);
    } catch (cause) {
      onChange(draft, { failed: true, text: messageOf(cause) });
    }
  }
  const { origin } = draft;
  const replaced = note?.replaced;
  return (
    <Card
      title="Prompt"
      actions={
        <Button needs="WRITE" onClick={beginSaving}>
          Save as app config
        </Button>
      }
    >
      {configs.length > 0 && (
        <Select
          inline
          label="Start from"
          value=""
          onChange={setWanted}
          options={[{ value: '', label: origin ? `${origin.name} v${origin.version}` : 'An app config…' }, ...configs]}
        />
      )}
      {note && (
        <Notice tone={note.failed ? 'bad' : 'neutral'}>
          {note.text}{' '}
          {replaced && can('WRITE') && (
            <button type="button" className="link" onClick={() => onChange(replaced)}>
              Undo
            </button>
          )}
        </Notice>
      )}
      <MessagesEditor
        messages={draft.messages}
        variables={variables}
        onChange={(messages) => onChange({ ...draft, messages })}
      />
      <ModelFields value={draft} onChange={(change) => onChange({ ...draft, ...change })} />
      {saving && (
        <SaveDialog
          draft={draft}
          onClose={() => setSaving(false)}
          onSaved={(saved) => {
            setSaving(false);
            onChange({ ...draft, origin: saved }, { text: `Saved as ${saved.name} v${saved.version}.` });
          }}
        />
      )}
    </Card>
  );
}

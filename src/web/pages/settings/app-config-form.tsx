import { type ReactNode, useState } from 'react';
import type { JsonObject } from '../../../base/json.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Form, parseObjectField, TextArea, TextField } from '../../ui/form.tsx';
import { asText, sentenceCase } from '../../ui/format.ts';
import {
  arePlainMessages,
  FIRST_MESSAGES,
  jsonText,
  modelDraftOf,
  modelOf,
  objectOf,
  omit,
  written,
} from '../playground/draft.ts';
import { MessagesEditor } from '../playground/messages-editor.tsx';
import { ModelFields } from '../playground/model-fields.tsx';
import { type AppConfig, SaveConfig } from './app-config.ts';
import { settingsOf } from './app-config-diff.tsx';
import { useVersionGuard } from './version-guard.tsx';

/** The application reads a prompt by its keys, so each keeps its name and its shape. */
function splitPrompt(prompt: JsonObject) {
  const texts = Object.entries(prompt).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const messages = arePlainMessages(prompt.messages) ? prompt.messages : undefined;
  const others = omit(prompt, [...texts.map(([key]) => key), ...(messages ? ['messages'] : [])]);
  return { texts: Object.fromEntries(texts), messages, others: jsonText(others) };
}

interface AppConfigFormProps {
  /** Absent for a new one. */
  config?: AppConfig;
  latest?: AppConfig;
  actions?: ReactNode;
  onSaved(): void;
}

export function AppConfigForm({ config, latest, actions, onSaved }: AppConfigFormProps) {
  const { id: projectId } = useProject();
  const [name, setName] = useState(config?.name ?? '');
  const [description, setDescription] = useState(config?.description ?? '');
  const [prompt, setPrompt] = useState(splitPrompt(config ? objectOf(config.prompt) : { messages: FIRST_MESSAGES }));
  const [model, setModel] = useState(modelDraftOf(objectOf(config?.model)));
  const [retrieval, setRetrieval] = useState(jsonText(objectOf(config?.retrieval)));
  const { guard, notice } = useVersionGuard(config, latest, (saved) =>
    [...settingsOf(saved)].map(([path, value]) => `${path}: ${asText(value)}`).join('\n'),
  );
  const { run, busy, error } = useAction(SaveConfig);
  const { texts, messages, others } = prompt;
  async function submit() {
    const content = {
      prompt: {
        ...parseObjectField('Other prompt settings', others),
        ...texts,
        ...(messages && { messages: written(messages) }),
      },
      model: modelOf(model),
      retrieval: parseObjectField('Retrieval', retrieval),
    };
    const reuse = description === (config?.description ?? '');
    if (await run({ input: { projectId, name, description: description || null, reuse, ...guard, ...content } }))
      onSaved();
  }
  const json = { className: 'mono growing', rows: 1, placeholder: 'A JSON object of any shape' };
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel={config ? 'Save as the next version' : 'Create app config'}
      busy={busy}
      error={error}
      actions={actions}
    >
      {!config && <TextField label="Name" value={name} onChange={setName} required />}
      <TextField label="Description" value={description} onChange={setDescription} />
      <h3>Prompt</h3>
      {Object.entries(texts).map(([key, text]) => (
        <TextArea
          key={key}
          label={sentenceCase(key)}
          className="growing"
          value={text}
          onChange={(typed) => setPrompt({ ...prompt, texts: { ...texts, [key]: typed } })}
        />
      ))}
      {(messages || Object.keys(texts).length === 0) && !others.includes('"messages"') && (
        <MessagesEditor messages={messages ?? []} onChange={(typed) => setPrompt({ ...prompt, messages: typed })} />
      )}
      <TextArea
        {...json}
        label="Other prompt settings"
        value={others}
        onChange={(typed) => setPrompt({ ...prompt, others: typed })}
      />
      <ModelFields value={model} onChange={(change) => setModel({ ...model, ...change })} />
      <TextArea {...json} label="Retrieval" value={retrieval} onChange={setRetrieval} />
      {notice}
    </Form>
  );
}

import './playground.css';
import { useId } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { TextArea, TextField } from '../../ui/form.tsx';
import type { ModelDraft } from './draft.ts';

const Suggestions = graphql(
  `query ModelSuggestions($slug: String!) { project(slug: $slug) { modelProviders suggestedModels } }`,
);

interface FieldsProps<Key extends keyof ModelDraft> {
  value: Pick<ModelDraft, Key>;
  onChange(change: Partial<Pick<ModelDraft, Key>>): void;
}

function Suggested({ id, values = [] }: { id: string; values?: string[] }) {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}

export function ModelName({ value, onChange, required }: FieldsProps<'model' | 'provider'> & { required?: boolean }) {
  const known = useView(Suggestions, { slug: useProject().slug }).data?.project;
  const id = useId();
  return (
    <>
      <TextField
        label="Model"
        list={`${id}-models`}
        placeholder={`Such as ${known?.suggestedModels[0] ?? 'gpt-5-mini'}`}
        required={required}
        value={value.model}
        onChange={(model) => onChange({ model })}
      />
      <TextField
        label="Provider"
        list={`${id}-providers`}
        placeholder="From its name"
        value={value.provider}
        onChange={(provider) => onChange({ provider })}
      />
      <Suggested id={`${id}-models`} values={known?.suggestedModels} />
      <Suggested id={`${id}-providers`} values={known?.modelProviders} />
    </>
  );
}

export function Sampling({ value, onChange }: FieldsProps<'temperature' | 'maxTokens'>) {
  const number = { type: 'number', placeholder: 'Default' };
  return (
    <>
      <TextField
        {...number}
        label="Temperature"
        min={0}
        step="any"
        value={value.temperature}
        onChange={(temperature) => onChange({ temperature })}
      />
      <TextField
        {...number}
        label="Most tokens"
        min={1}
        value={value.maxTokens}
        onChange={(maxTokens) => onChange({ maxTokens })}
      />
    </>
  );
}

export function ModelFields({ value, onChange }: FieldsProps<keyof ModelDraft>) {
  return (
    <>
      <div className="field-grid">
        <ModelName value={value} onChange={onChange} />
        <Sampling value={value} onChange={onChange} />
      </div>
      <TextArea
        label="Other parameters"
        className="mono growing"
        rows={1}
        placeholder='As JSON: {"top_p": 0.9, "reasoning_effort": "low"}'
        value={value.others}
        onChange={(others) => onChange({ others })}
      />
    </>
  );
}

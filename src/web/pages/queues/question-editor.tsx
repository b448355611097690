import { Trash2 } from 'lucide-react';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Select, TextArea, TextField } from '../../ui/form.tsx';
import { sentenceCase } from '../../ui/format.ts';
import { ValuePicker } from '../traces/value-picker.tsx';
import type { Question, Subject } from './queue.tsx';

type QuestionType = SchemaType<'QuestionType'>;

/** A question as it is typed. */
export interface Draft {
  /** Tells drafts apart while their names change. */
  key: number;
  type: QuestionType;
  name: string;
  prompt: string;
  required: boolean;
  options: string;
  passing: string[];
  min: string;
  max: string;
  passFrom: string;
  judge: string;
}

let lastKey = 0;

export const draftOf = (question: Partial<Question>): Draft => ({
  key: ++lastKey,
  type: question.type ?? 'LABEL',
  name: question.name ?? '',
  prompt: question.prompt ?? '',
  required: question.required ?? question.type !== 'TEXT',
  options: question.type === 'LABEL' ? (question.options?.join('\n') ?? '') : '',
  passing: question.passing ?? [],
  min: String(question.min ?? 1),
  max: String(question.max ?? 5),
  passFrom: String(question.passFrom ?? ''),
  judge: question.judge ?? '',
});

const optionsOf = ({ options }: Draft): string[] => options.split('\n').flatMap((line) => line.trim() || []);

export function inputOf(draft: Draft, subject: Subject): SchemaType<'QueueQuestionInput'> {
  const { type, name, prompt, required } = draft;
  const shared = { type, name: name.trim(), prompt, required };
  const judge = draft.judge.trim() || null;
  if (type === 'TEXT') return shared;
  if (type === 'PREFERENCE') return { ...shared, judge };
  const options = optionsOf(draft);
  const passing = options.filter((option) => draft.passing.includes(option));
  const own = type === 'LABEL' ? { options } : { min: Number(draft.min), max: Number(draft.max) };
  const passes =
    type === 'LABEL' ? passing.length > 0 && { passing } : draft.passFrom && { passFrom: Number(draft.passFrom) };
  return passes && subject !== 'PAIR' ? { ...shared, ...own, ...passes, judge } : { ...shared, ...own };
}

interface EditorProps {
  draft: Draft;
  place: number;
  subject: Subject;
  /** It has been answered, so only its words, options and judge can change. */
  fixed: boolean;
  onChange(draft: Draft): void;
  onRemove(): void;
}

export function QuestionEditor({ draft, place, subject, fixed, onChange, onRemove }: EditorProps) {
  const { type } = draft;
  const set = (changes: Partial<Draft>) => onChange({ ...draft, ...changes });
  const bound = (field: 'name' | 'prompt' | 'options' | 'min' | 'max' | 'passFrom' | 'judge') => ({
    value: draft[field],
    onChange: (value: string) => set({ [field]: value }),
  });
  const isPair = subject === 'PAIR';
  const types: QuestionType[] = [...(isPair ? (['PREFERENCE'] as const) : []), 'LABEL', 'SCALE', 'TEXT'];
  const metric = {
    label: "Judge's metric",
    hint: 'Optional. Its verdicts are compared with the answers.',
    ...bound('judge'),
  };
  const isOfExperiments = isPair || subject === 'RESULT';
  const judge =
    'judge' in inputOf(draft, subject) &&
    (isOfExperiments ? <TextField {...metric} /> : <ValuePicker field="SCORE_NAME" {...metric} />);
  return (
    <fieldset className="question-editor stack" aria-label={`Question ${place}`}>
      <div className="thirds">
        <TextField label="Question" required {...bound('prompt')} />
        <TextField
          label="Short name"
          required
          pattern="[a-z][a-z0-9_]*"
          title="Small letters, digits and underscores"
          placeholder="as in is_correct"
          disabled={fixed}
          {...bound('name')}
        />
        <Select
          label="Kind of answer"
          value={type}
          disabled={fixed}
          onChange={(to) => set({ type: to as QuestionType, required: to !== 'TEXT' })}
          options={types.map((value) => ({ value, label: sentenceCase(value) }))}
        />
      </div>
      {type === 'LABEL' && (
        <div className="thirds">
          <TextArea label="Options, one on each line" required {...bound('options')} />
          {!isPair && (
            <fieldset className="choices">
              <legend>Which of them pass</legend>
              {[...new Set(optionsOf(draft))].map((option) => (
                <Checkbox
                  key={option}
                  label={option}
                  checked={draft.passing.includes(option)}
                  onChange={(on) =>
                    set({ passing: on ? [...draft.passing, option] : draft.passing.filter((one) => one !== option) })
                  }
                />
              ))}
            </fieldset>
          )}
          {judge}
        </div>
      )}
      {type === 'SCALE' && (
        <div className="thirds">
          <TextField label="Lowest" type="number" required disabled={fixed} {...bound('min')} />
          <TextField label="Highest" type="number" required disabled={fixed} {...bound('max')} />
          {!isPair && <TextField label="Passes from" type="number" placeholder="optional" {...bound('passFrom')} />}
          {judge}
        </div>
      )}
      {type === 'PREFERENCE' && <div className="thirds">{judge}</div>}
      {!fixed && (
        <div className="row spread">
          <Checkbox label="Required" checked={draft.required} onChange={(required) => set({ required })} />
          <Button variant="ghost" icon={Trash2} aria-label={`Remove question ${place}`} onClick={onRemove}>
            Remove
          </Button>
        </div>
      )}
    </fieldset>
  );
}

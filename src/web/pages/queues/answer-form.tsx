import { type ReactNode, useId, useRef, useState } from 'react';
import type { Json } from '../../../base/json.ts';
import { useStoredDrafts } from '../../api/drafts.ts';
import { Form, TextArea, TextField } from '../../ui/form.tsx';
import { useReviewKeys } from '../../ui/review-keys.ts';
import { isObject } from '../../ui/value.tsx';
import type { Question } from './queue.tsx';

type Answer = string | number;
export type Answers = Record<string, Answer>;

/** A longer scale is typed. */
const MOST_POINTS_SHOWN = 11;

export function answerIn(answers: Json | undefined, name: string): Answer | undefined {
  return isObject(answers) && Object.hasOwn(answers, name) ? (answers[name] as Answer) : undefined;
}

function choicesOf({ type, options, min, max }: Question): Answer[] | undefined {
  if (type !== 'SCALE' || min === null || max === null) return options ?? undefined;
  return max - min < MOST_POINTS_SHOWN ? Array.from({ length: max - min + 1 }, (_, at) => min + at) : undefined;
}

/** A point of a scale has its own digit, and an option the digit of its place. */
function keyOf(choice: Answer, at: number): string | undefined {
  const key = String(typeof choice === 'number' ? choice : at + 1);
  return key.length === 1 ? key : undefined;
}

interface ChoicesProps {
  question: Question;
  choices: Answer[];
  value: Answer | undefined;
  showKeys: boolean;
  onChange(value: Answer | undefined): void;
}

function Choices({ question: { prompt, required }, choices, value, showKeys, onChange }: ChoicesProps) {
  const group = useId();
  return (
    <fieldset className="choices">
      <legend>
        {prompt} {!required && <span className="muted">(optional)</span>}{' '}
        {showKeys && typeof choices[0] === 'number' && (
          <span aria-hidden="true">
            <kbd>Digits</kbd>
          </span>
        )}
      </legend>
      <div className="row">
        {choices.map((choice, at) => (
          <label key={choice} className="button">
            <input
              type="radio"
              name={group}
              required={required}
              checked={value === choice}
              onChange={() => onChange(choice)}
            />
            {choice}
            {showKeys && typeof choice === 'string' && keyOf(choice, at) && (
              <span aria-hidden="true">
                <kbd>{keyOf(choice, at)}</kbd>
              </span>
            )}
          </label>
        ))}
        {!required && value !== undefined && (
          <button type="button" className="link" aria-label={`Clear ${prompt}`} onClick={() => onChange(undefined)}>
            Clear
          </button>
        )}
      </div>
    </fieldset>
  );
}

function useDraft(key: string, initial: Json | undefined) {
  const stored = useStoredDrafts<Answers>();
  const [answers, setAnswers] = useState(() => stored.read(key) ?? ((initial ?? {}) as Answers));
  function change(name: string, answer: Answer | undefined): void {
    const { [name]: _, ...others } = answers;
    const changed = answer === undefined ? others : { ...others, [name]: answer };
    stored.write(key, changed);
    setAnswers(changed);
  }
  return { answers, change, forget: () => stored.forget(key) };
}

interface AnswerFormProps {
  questions: Question[];
  /** Names the item, and tells a settlement from a review. Use it as the component's key too. */
  draftKey: string;
  initial?: Json;
  settles?: boolean;
  submitLabel: string;
  busy: boolean;
  error: string | undefined;
  withKeys?: boolean;
  actions?: ReactNode;
  /** Says whether the answers were saved. */
  onSubmit(answers: Answers): Promise<boolean>;
}

export function AnswerForm({ questions, draftKey, initial, settles, withKeys, onSubmit, ...form }: AnswerFormProps) {
  const { answers, change, forget } = useDraft(draftKey, initial);
  const frame = useRef<HTMLDivElement>(null);
  // Digits answer one question after another, and then start again.
  const [turn, setTurn] = useState(0);
  const keyed = questions.filter(choicesOf);
  const current = withKeys ? keyed[turn % keyed.length] : undefined;
  function choose(question: Question, answer: Answer | undefined): void {
    change(question.name, answer);
    setTurn(keyed.indexOf(question) + 1);
  }
  const digits = (current ? (choicesOf(current) ?? []) : []).map((choice, at) => [
    keyOf(choice, at),
    () => current && choose(current, choice),
  ]);
  const keys = {
    ...Object.fromEntries(digits),
    c: () => frame.current?.querySelector('textarea')?.focus(),
    'mod+enter': () => form.busy || frame.current?.querySelector('form')?.requestSubmit(),
  };
  useReviewKeys(withKeys ? keys : {});

  async function submit(): Promise<void> {
    // A draft may hold answers to questions that have since been removed.
    const asked = Object.entries(answers).filter(([name]) => questions.some((question) => question.name === name));
    if (await onSubmit(Object.fromEntries(asked))) forget();
  }
  function fieldOf(question: Question) {
    const { name, type, prompt, min, max } = question;
    const required = question.required && !(settles && type === 'TEXT');
    const value = answerIn(answers, name);
    const choices = choicesOf(question);
    if (choices)
      return (
        <Choices
          key={name}
          {...{ question, choices, value }}
          showKeys={question === current}
          onChange={(answer) => choose(question, answer)}
        />
      );
    const shared = { label: prompt, required, value: String(value ?? '') };
    if (type === 'TEXT')
      return <TextArea key={name} {...shared} onChange={(text) => change(name, text || undefined)} />;
    return (
      <TextField
        key={name}
        {...shared}
        type="number"
        hint={`From ${min} to ${max}.`}
        min={min ?? undefined}
        max={max ?? undefined}
        onChange={(text) => change(name, text === '' ? undefined : Number(text))}
      />
    );
  }
  return (
    <div ref={frame}>
      <Form {...form} keepsDraft needs={settles ? 'WRITE' : 'REVIEW'} onSubmit={submit}>
        {questions.map(fieldOf)}
      </Form>
    </div>
  );
}

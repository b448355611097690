import { Search } from 'lucide-react';
import {
  type ComponentProps,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { type Scope, useCan } from '../api/access.ts';
import { revision } from '../api/connection.ts';
import { Button } from './button.tsx';
import { useEditGuard } from './edit-guard.tsx';
import { Notice } from './states.tsx';

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** Puts the label beside the control, for a toolbar. */
  inline?: boolean;
}

type Control<Tag extends 'input' | 'textarea' | 'select'> = Labelled &
  Omit<ComponentProps<Tag>, 'onChange' | 'value'> & { value: string; onChange(value: string): void };

type Ids = { id: string; 'aria-describedby'?: string };

export function Field({ label, hint, inline, children }: Labelled & { children: (ids: Ids) => ReactNode }) {
  const id = useId();
  return (
    <div className={inline ? 'field inline' : 'field'}>
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, inline, onChange, ...rest }: Control<'input'>) {
  return (
    <Field {...{ label, hint, inline }}>
      {(ids) => <input {...ids} {...rest} onChange={(event) => onChange(event.target.value)} />}
    </Field>
  );
}

export function TextArea({ label, hint, inline, onChange, ...rest }: Control<'textarea'>) {
  return (
    <Field {...{ label, hint, inline }}>
      {(ids) => <textarea rows={3} {...ids} {...rest} onChange={(event) => onChange(event.target.value)} />}
    </Field>
  );
}

type SelectProps = Control<'select'> & { options: (string | { value: string; label: string })[] };

export function Select({ label, hint, inline, onChange, options, ...rest }: SelectProps) {
  const choices = options.map((option) => (typeof option === 'string' ? { value: option, label: option } : option));
  return (
    <Field {...{ label, hint, inline }}>
      {(ids) => (
        <select {...ids} {...rest} onChange={(event) => onChange(event.target.value)}>
          {choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox(props: { label: ReactNode; checked: boolean; onChange(checked: boolean): void }) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={props.checked} onChange={(event) => props.onChange(event.target.checked)} />
      {props.label}
    </label>
  );
}

/** Reports once the typing pauses. */
export function SearchField({ label, value, onChange }: { label: string; value: string; onChange(to: string): void }) {
  const [typed, setTyped] = useState<string>();
  const report = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => report(typed), 250);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </div>
  );
}

const ROLE_LOWERED = 'Your role has changed, and no longer allows this. What you typed stays here until you close it.';

interface FormProps {
  /** What it throws is shown as the form's error. */
  onSubmit(): unknown;
  submitLabel: string;
  error?: string;
  busy?: boolean;
  disabled?: boolean;
  destructive?: boolean;
  /** Without this scope in the open project, the form only shows its values. */
  needs?: Scope;
  /** Its values outlive it, so it may close without asking. */
  keepsDraft?: boolean;
  /** What submitting would do. In a long dialog it stays in sight, with the error and the buttons. */
  outcome?: ReactNode;
  /** Buttons beside the one that submits. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function Form({
  onSubmit,
  submitLabel,
  error,
  busy,
  disabled,
  destructive,
  needs,
  keepsDraft,
  outcome,
  actions,
  children,
}: FormProps) {
  const can = useCan();
  const allowed = !needs || can(needs);
  // A role that is lowered while the form is open leaves it editable, so that what was typed can be copied or sent later.
  const [wasAllowed, setWasAllowed] = useState(allowed);
  if (allowed && !wasAllowed) setWasAllowed(true);
  const [thrown, setThrown] = useState<string>();
  const [sending, setSending] = useState(false);
  const guard = useEditGuard({ enabled: !keepsDraft });
  const revisionAtSubmit = useRef(0);
  // Every write refreshes the views. A submit that wrote nothing, as one that only shows a warning, has saved nothing.
  // A plain effect could still be pending from before the submit, and would take its start for its end.
  useLayoutEffect(() => {
    if (!guard.sending.current || sending || busy) return;
    guard.sending.current = false;
    if (!thrown && !error && revision.get() !== revisionAtSubmit.current) guard.forgetEdits();
  });
  return (
    <form
      className="stack"
      onSubmit={async (event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!allowed) return;
        setThrown(undefined);
        setSending(true);
        guard.sending.current = true;
        revisionAtSubmit.current = revision.get();
        try {
          await onSubmit();
        } catch (cause) {
          setThrown(cause instanceof Error ? cause.message : String(cause));
        }
        setSending(false);
      }}
    >
      <fieldset className="form-fields" disabled={!wasAllowed} {...guard.fields}>
        {children}
      </fieldset>
      <div className="form-foot stack">
        <div className="form-outcome stack">
          <Notice tone="bad">{allowed ? (thrown ?? error) : wasAllowed && ROLE_LOWERED}</Notice>
          {outcome}
        </div>
        <div className="row end">
          {actions}
          <Button
            type="submit"
            variant={destructive ? 'danger' : 'primary'}
            busy={busy ?? sending}
            needs={needs}
            disabled={disabled}
          >
            {submitLabel}
          </Button>
        </div>
      </div>
      {guard.question}
    </form>
  );
}

/** For a Form's onSubmit. An empty field is null. */
export function parseJsonField(label: string, text: string): Json {
  try {
    return text.trim() ? JSON.parse(text) : null;
  } catch (cause) {
    throw new Error(`${label} is not valid JSON: ${cause instanceof Error ? cause.message : cause}`);
  }
}

/** For a Form's onSubmit. An empty field is an empty object. */
export function parseObjectField(label: string, text: string): JsonObject {
  const value = parseJsonField(label, text) ?? {};
  if (!isObject(value)) throw new Error(`${label} must be a JSON object, as in {"name": 1}.`);
  return value;
}

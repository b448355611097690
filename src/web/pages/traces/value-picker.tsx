import { useId } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { TextField } from '../../ui/form.tsx';

const Values = graphql(`
  query TraceValues($slug: String!, $field: TraceValueField!, $key: String, $prefix: String, $first: Int!) {
    project(slug: $slug) { traceValues(field: $field, key: $key, prefix: $prefix, first: $first) }
  }
`);

type Field = SchemaType<'TraceValueField'>;

export function useTraceValues(field: Field, asked: { key?: string; prefix?: string; first?: number } = {}): string[] {
  const variables = { slug: useProject().slug, field, first: 50, ...asked };
  return useView(Values, variables).data?.project?.traceValues ?? [];
}

interface ValuePickerProps {
  label: string;
  hint?: string;
  field: Field;
  /** Which key, when the field is METADATA. */
  metadataKey?: string;
  /** The text is a list with commas, of which the last entry is completed. */
  many?: boolean;
  required?: boolean;
  value: string;
  onChange(value: string): void;
}

/** A text field that suggests the values which the project's traces have. */
export function ValuePicker({ field, metadataKey: key, many, ...control }: ValuePickerProps) {
  const id = useId();
  const before = many ? (/^.*,\s*/.exec(control.value)?.[0] ?? '') : '';
  const values = useTraceValues(field, { key, prefix: control.value.slice(before.length) });
  return (
    <>
      <TextField {...control} list={id} autoComplete="off" />
      <datalist id={id}>
        {values.map((value) => (
          <option key={value} value={before + value} />
        ))}
      </datalist>
    </>
  );
}

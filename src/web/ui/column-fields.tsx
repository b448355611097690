import { useId, useState } from 'react';
import { TextField } from './form.tsx';

type Found = { column: string; field: string | null }[];
type Mapping<Field extends string> = Partial<Record<Field, string | null>>;

interface ColumnFieldsProps<Field extends string> {
  fields: [field: Field, label: string][];
  /** Where the server put each column. While there is no answer, the one before stays in view. */
  found: Found | undefined;
  chosen: Mapping<Field>;
  onChange(chosen: Mapping<Field>): void;
}

export function ColumnFields<Field extends string>({ fields, found, chosen, onChange }: ColumnFieldsProps<Field>) {
  const listId = useId();
  const [known, setKnown] = useState<Found>([]);
  if (found && JSON.stringify(found) !== JSON.stringify(known)) setKnown(found);
  return (
    <div className="grid">
      {fields.map(([field, label]) => (
        <TextField
          key={field}
          label={label}
          list={listId}
          placeholder={known.find((each) => each.field === field)?.column ?? '–'}
          value={chosen[field] ?? ''}
          onChange={(column) => onChange({ ...chosen, [field]: column || undefined })}
        />
      ))}
      <datalist id={listId}>
        {known.map(({ column }) => (
          <option key={column} value={column} />
        ))}
      </datalist>
    </div>
  );
}

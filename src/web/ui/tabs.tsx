import { Tabs as Base } from '@base-ui/react/tabs';
import type { ReactNode } from 'react';

interface Choice<Value extends string> {
  label: string;
  value: Value;
  onChange(value: Value): void;
}

interface TabsProps extends Choice<string> {
  tabs: { value: string; label: ReactNode; content: ReactNode }[];
}

export function Tabs({ label, value, onChange, tabs }: TabsProps) {
  const shown = tabs.find((tab) => tab.value === value) ?? tabs[0];
  return (
    <Base.Root className="stack" value={shown?.value} onValueChange={onChange}>
      <Base.List className="tabs" aria-label={label}>
        {tabs.map((tab) => (
          <Base.Tab key={tab.value} value={tab.value}>
            {tab.label}
          </Base.Tab>
        ))}
      </Base.List>
      {shown && (
        <Base.Panel key={shown.value} className="stack" value={shown.value}>
          {shown.content}
        </Base.Panel>
      )}
    </Base.Root>
  );
}

/** A few exclusive filters, side by side. */
export function Segmented<Value extends string>(props: Choice<Value> & { options: { value: Value; label: string }[] }) {
  return (
    <fieldset className="segmented" aria-label={props.label}>
      {props.options.map(({ value, label }) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {label}
        </button>
      ))}
    </fieldset>
  );
}

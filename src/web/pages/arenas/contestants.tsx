import { Plus, X } from 'lucide-react';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { ModelName } from '../playground/model-fields.tsx';

/** A model that gets the arena's prompt, or else an app config, which brings its own. */
export interface Contestant {
  model: string;
  provider: string;
  appConfigId?: string;
}

export const NO_MODEL: Contestant = { model: '', provider: '' };

interface ContestantsProps {
  value: Contestant[];
  configs: { value: string; label: string }[];
  onChange(contestants: Contestant[]): void;
}

export function Contestants({ value, configs, onChange }: ContestantsProps) {
  const [firstConfig] = configs;
  return (
    <>
      {value.map((contestant, at) => {
        const edit = (change: Partial<Contestant>) => onChange(value.with(at, { ...contestant, ...change }));
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row is known only by its place.
          <fieldset key={at} className="contestant" aria-label={`Contestant ${at + 1}`}>
            {contestant.appConfigId ? (
              <Select
                label="App config"
                value={contestant.appConfigId}
                options={configs}
                onChange={(appConfigId) => edit({ appConfigId })}
              />
            ) : (
              <ModelName required value={contestant} onChange={edit} />
            )}
            <Button
              variant="ghost"
              icon={X}
              aria-label={`Remove contestant ${at + 1}`}
              onClick={() => onChange(value.toSpliced(at, 1))}
            />
          </fieldset>
        );
      })}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...value, NO_MODEL])}>
          Add a model
        </Button>
        {firstConfig && (
          <Button icon={Plus} onClick={() => onChange([...value, { ...NO_MODEL, appConfigId: firstConfig.value }])}>
            Add an app config
          </Button>
        )}
      </div>
    </>
  );
}

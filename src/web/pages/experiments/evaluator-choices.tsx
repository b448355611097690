import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Json } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox } from '../../ui/form.tsx';
import { Loading, Notice } from '../../ui/states.tsx';
import { configSummary } from '../settings/metric-form.tsx';

const Fit = graphql(`
  query FittingKinds($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment { evaluatorFit { kinds { kind { kind description builtIn } requiredConfig obstacle } } }
    }
  }
`);

/** A saved evaluator, which has an id, or one that the scoring will save. */
export interface Choice {
  id?: string;
  name: string;
  kind: string;
  config: Json;
  threshold: number | null;
}

interface ChoicesProps {
  experimentId: string;
  saved: Choice[];
  chosen: Choice[];
  onChange(chosen: Choice[]): void;
  /** Opens the form of an evaluator's config, for a kind or for any. */
  onConfigure(start?: Choice): void;
}

const plain = (kind: string): Choice => ({ name: kind, kind, config: {}, threshold: null });

const settingsOf = ({ name, kind, config, threshold }: Choice): string =>
  [kind !== name && kind, configSummary(config), threshold !== null && `passes from ${threshold}`]
    .filter(Boolean)
    .join(' · ');

function Group({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <div className="evaluator-choices">{children}</div>
    </>
  );
}

export function EvaluatorChoices({ experimentId, saved, chosen, onChange, onConfigure }: ChoicesProps) {
  const view = useView(Fit, { id: experimentId });
  const fits = view.data?.node?.__typename === 'Experiment' ? view.data.node.evaluatorFit.kinds : [];
  // A saved evaluator of the kind's own name stands for it, so that ticking the kind never makes a new version.
  const unsaved = fits.filter(({ kind }) => !saved.some(({ name }) => name === kind.kind));
  const suggested = unsaved.filter(({ obstacle }) => !obstacle);
  const blocked = unsaved.filter(({ obstacle }) => obstacle);
  const added = chosen.filter(({ id, name }) => !id && !suggested.some(({ kind }) => kind.kind === name));

  function row(offered: Choice, { about = '', needsConfig = false } = {}) {
    const picked = chosen.find(({ name }) => name === offered.name);
    const choice = picked ?? offered;
    const others = chosen.filter((each) => each !== picked);
    const remark = settingsOf(choice) || about;
    return (
      <div key={offered.name} className="row unbroken spread">
        <Checkbox
          label={
            <span className="truncate" title={remark}>
              {choice.name} <small>{remark}</small>
            </span>
          }
          checked={Boolean(picked)}
          onChange={(on) => (on && needsConfig ? onConfigure(choice) : onChange(on ? [...others, choice] : others))}
        />
        <Button variant="ghost" aria-label={`Configure ${choice.name}`} onClick={() => onConfigure(choice)}>
          Configure
        </Button>
      </div>
    );
  }
  return (
    <>
      <Group title="Saved evaluators">{saved.map((each) => row(each))}</Group>
      <Group title="Suggested for these items">
        {suggested
          .toSorted((a, b) => Math.sign(a.requiredConfig.length) - Math.sign(b.requiredConfig.length))
          .map(({ kind: { kind, description, builtIn }, requiredConfig }) =>
            row(plain(kind), {
              about: (builtIn ? '' : 'Plugin. ') + description.replaceAll('`', ''),
              needsConfig: requiredConfig.length > 0,
            }),
          )}
      </Group>
      {!view.data && !view.error && <Loading />}
      <Notice tone="bad">{view.error}</Notice>
      {blocked.length > 0 && (
        <details>
          <summary>{blocked.length} more would fit, but this server cannot run them as they are</summary>
          {blocked.map(({ kind, obstacle }) => (
            <p key={kind.kind}>
              {kind.kind} <small>{obstacle}</small>
            </p>
          ))}
        </details>
      )}
      <Group title="Added">{added.map((each) => row(each))}</Group>
      <div className="row">
        <Button icon={Plus} onClick={() => onConfigure()}>
          Add any evaluator
        </Button>
      </div>
    </>
  );
}

import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { Checkbox } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';

const Fit = graphql(`
  query FittingKinds($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        evaluatorFit { sampledOutputs metricsSetApplies kinds { kind { kind description } requiredConfig obstacle } }
      }
    }
  }
`);

interface Props {
  experimentId: string;
  /** The names of the saved evaluators, which the dialog offers already. */
  saved: string[];
  chosen: string[];
  onChange(kinds: string[]): void;
}

/** Offers the kinds that fit an experiment, if its metrics set would score nothing. */
export function FittingKinds({ experimentId, saved, chosen, onChange }: Props) {
  const node = useView(Fit, { id: experimentId }).data?.node;
  const fit = node?.__typename === 'Experiment' ? node.evaluatorFit : undefined;
  if (!fit || fit.metricsSetApplies || fit.sampledOutputs === 0) return null;
  const ready = fit.kinds.filter(({ obstacle, requiredConfig }) => !obstacle && requiredConfig.length === 0);
  const others = fit.kinds.filter((each) => !ready.includes(each)).map(({ kind }) => kind.kind);
  return (
    <>
      <Notice tone="unsure">
        Nothing in this experiment’s metrics set applies to its items. Choose from the evaluators that fit them.
      </Notice>
      {ready
        .filter(({ kind }) => !saved.includes(kind.kind))
        .map(({ kind: { kind, description } }) => (
          <Checkbox
            key={kind}
            label={
              <span>
                {kind} <small>{description}</small>
              </span>
            }
            checked={chosen.includes(kind)}
            onChange={(on) => onChange(on ? [...chosen, kind] : chosen.filter((each) => each !== kind))}
          />
        ))}
      {others.length > 0 && (
        <p className="muted">
          These also fit, but first need a config or a setting of the server: {others.join(', ')}.
        </p>
      )}
    </>
  );
}

import { useEffect, useRef, useState } from 'react';
import type { Json } from '../../../base/json.ts';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { Checkbox, parseObjectField, TextArea } from '../../ui/form.tsx';
import { asText, formatCost, formatDuration } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { ResultBadge } from '../experiments/result-badge.tsx';
import { type Metric, MetricForm } from './metric-form.tsx';

const Try = graphql(`
  mutation TryInDashboard($input: TryEvaluatorInput!) {
    tryEvaluator(input: $input) {
      status score passed label explanation metrics { name value } metadata durationMs
      kind version judgeModel modelCalls cachedCalls costUsd
    }
  }
`);

type Tried = ResultOf<typeof Try>['tryEvaluator'];
type Stored = Pick<SchemaType<'TryEvaluatorInput'>, 'output' | 'trace'>;

const TEXT_FIELDS = { input: 'Input', output: 'Output', expectedOutput: 'Expected output' };

function Verdict({ tried }: { tried: Tried }) {
  const { kind, version, label, explanation, metrics, metadata, durationMs, modelCalls, cachedCalls, costUsd } = tried;
  const section = useRef<HTMLElement>(null);
  useEffect(() => void section.current?.scrollIntoView({ block: 'nearest' }), []);
  const asked = modelCalls + cachedCalls > 0;
  return (
    <section ref={section} className="card stack" aria-label="Verdict">
      <div className="row">
        <h3>{kind}</h3>
        <ResultBadge result={tried} />
        {label && <Badge>{label}</Badge>}
        <small>version {version}</small>
      </div>
      {explanation && <p className="value-text">{explanation}</p>}
      <Evidence metadata={metadata} />
      {metrics.length > 0 && <Facts facts={Object.fromEntries(metrics.map(({ name, value }) => [name, value]))} />}
      <Facts
        facts={{
          Took: durationMs ? formatDuration(durationMs) : null,
          Judge: tried.judgeModel,
          'Model calls': asked && `${modelCalls}, and ${cachedCalls} cached`,
          Cost: asked && (costUsd === null ? 'Unknown' : formatCost(costUsd)),
        }}
      />
      {metadata !== null && (
        <details>
          <summary>Metadata</summary>
          <pre>{asText(metadata)}</pre>
        </details>
      )}
    </section>
  );
}

interface TryDialogProps {
  /** The kind that is chosen at first. */
  kind?: string;
  /** A saved metric, whose settings the form starts with. */
  initial?: Metric;
  stored?: Stored;
  onClose(): void;
}

/** Tries any kind on a stored output or trace, or without one, on a sample that is typed in. */
export function TryDialog({ kind, initial, stored, onClose }: TryDialogProps) {
  const { id: projectId } = useProject();
  const action = useAction(Try, { refresh: false });
  const [texts, setTexts] = useState<Record<string, string>>({});
  const [others, setOthers] = useState('');
  const [bypassCache, setBypassCache] = useState(false);
  const [tried, setTried] = useState<Tried>();

  function typedSample(): Record<string, Json> {
    const fields = parseObjectField('Other fields', others);
    return { ...fields, ...Object.fromEntries(Object.entries(texts).filter(([, text]) => text !== '')) };
  }
  return (
    <Dialog title="Try an evaluator" description="No result is stored. A judge's calls are paid for." onClose={onClose}>
      {/* A verdict that stayed after an edit would seem to be about the new sample. */}
      <div onChange={() => setTried(undefined)}>
        <MetricForm
          unnamed
          initial={initial}
          firstKind={kind}
          submitLabel="Try it"
          action={action}
          onSubmit={async ({ name: _, ...metric }) => {
            setTried(undefined);
            const input = { ...metric, projectId, bypassCache, ...(stored ?? { sample: typedSample() }) };
            setTried((await action.run({ input }))?.tryEvaluator);
          }}
        >
          {!stored && (
            <>
              {Object.entries(TEXT_FIELDS).map(([field, label]) => (
                <TextArea
                  key={field}
                  label={label}
                  rows={2}
                  value={texts[field] ?? ''}
                  onChange={(text) => setTexts({ ...texts, [field]: text })}
                />
              ))}
              <TextArea
                label="Other fields"
                hint="JSON, with any of context, documents, toolCalls, transcript, metadata and the sample's other fields."
                className="mono"
                rows={1}
                placeholder='{"context": "…"}'
                value={others}
                onChange={setOthers}
              />
            </>
          )}
          <Checkbox
            label="Ask the models again, even if their answers are cached"
            checked={bypassCache}
            onChange={setBypassCache}
          />
        </MetricForm>
      </div>
      <div aria-live="polite">{tried && <Verdict tried={tried} />}</div>
    </Dialog>
  );
}

export function TryButton({ stored }: { stored: Stored }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="WRITE" onClick={() => setOpen(true)}>
        Try an evaluator
      </Button>
      {open && <TryDialog stored={stored} onClose={() => setOpen(false)} />}
    </>
  );
}

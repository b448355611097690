import { useState } from 'react';
import type { Json, JsonObject } from '../../../base/json.ts';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { refreshViews } from '../../api/connection.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Notice } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { ChoiceCondition, Conditions, filterInput, TRACE_CONDITIONS } from './rule-conditions.tsx';

export const RuleFields = graphql(`
  fragment RuleFields on LiveRule {
    id name enabled subject filter spanFilter quietSeconds samplingRate revision
    metricsSet { id label entries { name enabled problem } }
  }
`);
const Sets = graphql(`
  query SetLabels($slug: String!) { project(slug: $slug) { metricsSets(first: 1000) { nodes { value: id label } } } }
`);
const Save = graphql('mutation SaveRule($input: SetLiveRuleInput!) { setLiveRule(input: $input) { id } }');
const Delete = graphql('mutation DeleteRule($id: ID!) { deleteLiveRule(id: $id) { deletedId } }');

export type Rule = ResultOf<typeof RuleFields>;

export const DEFAULT_SET = { value: '', label: 'The project’s default' };
const DEFAULT_QUIET_SECONDS = 1_800;
const MORE_TRACE_CONDITIONS = {
  tags: 'All of these tags, with commas',
  userId: 'User',
  sessionId: 'Session',
  search: 'Text in the trace’s name',
  minDurationMs: 'Shortest trace, in ms',
};
const MORE_SPAN_CONDITIONS = { search: 'Text in the span’s name', minDurationMs: 'Shortest span, in ms' };
const STATUSES: SchemaType<'SpanStatus'>[] = ['OK', 'ERROR', 'UNSET'];
const SPAN_CONDITIONS = { name: 'Span name', model: 'Model' };
const SUBJECTS: { value: Rule['subject']; label: string }[] = [
  { value: 'TRACE', label: 'Each trace' },
  { value: 'SPAN', label: 'Chosen spans of each trace' },
  { value: 'SESSION', label: 'Each session, once it is quiet' },
];
const SPAN_KINDS: SchemaType<'SpanKind'>[] = [
  'LLM',
  'AGENT',
  'TOOL',
  'RETRIEVER',
  'RERANKER',
  'CHAIN',
  'EMBEDDING',
  'GUARDRAIL',
  'EVALUATOR',
  'PROMPT',
  'SPAN',
];

const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export function RuleDialog({ rule, problems, onClose }: { rule?: Rule; problems?: string; onClose(): void }) {
  const { id: projectId, slug } = useProject();
  const sets = useView(Sets, { slug }).data?.project?.metricsSets.nodes ?? [];
  const [name, setName] = useState(rule?.name ?? '');
  const [subject, setSubject] = useState(rule?.subject ?? 'TRACE');
  const [filter, setFilter] = useState(objectOf(rule?.filter));
  const [spanFilter, setSpanFilter] = useState(objectOf(rule?.spanFilter));
  const [minutes, setMinutes] = useState(
    String(Number(((rule?.quietSeconds ?? DEFAULT_QUIET_SECONDS) / 60).toFixed(3))),
  );
  const [percent, setPercent] = useState(String(Number((100 * (rule?.samplingRate ?? 0.1)).toPrecision(9))));
  const [setId, chooseSet] = useState(rule?.metricsSet?.id ?? '');
  const [enabled, setEnabled] = useState(rule?.enabled ?? true);
  const { run, busy, error } = useAction(Save);
  async function submit() {
    const input = {
      projectId,
      name,
      enabled,
      subject,
      filter: filterInput(filter),
      spanFilter: subject === 'SPAN' ? filterInput(spanFilter) : null,
      quietSeconds: subject === 'SESSION' ? Math.round(Number(minutes) * 60) : null,
      samplingRate: Number(percent) / 100,
      metricsSetId: setId || null,
      ...(rule ? { ifRevision: rule.revision } : { ifNew: true }),
    };
    if (await run({ input })) onClose();
    else refreshViews();
  }
  return (
    <Dialog title={rule?.name ?? 'New live rule'} onClose={onClose}>
      <Notice tone="unsure">{problems}</Notice>
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel="Save rule"
        busy={busy}
        error={error}
        actions={rule && <RemoveButton mutation={Delete} id={rule.id} what={rule.name} onDone={onClose} />}
      >
        {!rule && <TextField label="Name" value={name} onChange={setName} required />}
        <Select
          label="What it scores"
          value={subject}
          onChange={(value) => setSubject(value as Rule['subject'])}
          options={SUBJECTS}
        />
        {subject === 'SPAN' && (
          <>
            <ChoiceCondition
              field="kind"
              label="Span kind"
              values={SPAN_KINDS}
              filter={spanFilter}
              onChange={setSpanFilter}
            />
            <Conditions labels={SPAN_CONDITIONS} filter={spanFilter} onChange={setSpanFilter} />
          </>
        )}
        {subject === 'SESSION' && (
          <TextField
            label="Quiet time, in minutes"
            hint="A session is scored when nothing has arrived for this long, and again if it goes on. One of its traces must meet the conditions below."
            type="number"
            min={0.01}
            max={7 * 24 * 60}
            step="any"
            value={minutes}
            onChange={setMinutes}
            required
          />
        )}
        <Conditions labels={TRACE_CONDITIONS} filter={filter} onChange={setFilter} />
        <details>
          <summary>More conditions</summary>
          <div className="stack">
            <ChoiceCondition
              field="status"
              label="Trace status"
              values={STATUSES}
              filter={filter}
              onChange={setFilter}
            />
            <Conditions labels={MORE_TRACE_CONDITIONS} filter={filter} onChange={setFilter} />
            {subject === 'SPAN' && (
              <>
                <ChoiceCondition
                  field="status"
                  label="Span status"
                  values={STATUSES}
                  filter={spanFilter}
                  onChange={setSpanFilter}
                />
                <Conditions labels={MORE_SPAN_CONDITIONS} filter={spanFilter} onChange={setSpanFilter} />
              </>
            )}
          </div>
        </details>
        <TextField
          label="Sample, in percent"
          hint={`The share of ${subject === 'SESSION' ? 'sessions' : 'traces'} to take. This is what bounds the judge’s cost.`}
          type="number"
          min={0}
          max={100}
          step="any"
          value={percent}
          onChange={setPercent}
          required
        />
        <Select label="Metrics set" value={setId} onChange={chooseSet} options={[DEFAULT_SET, ...sets]} />
        <Checkbox label="Enabled" checked={enabled} onChange={setEnabled} />
      </Form>
    </Dialog>
  );
}

import { Play } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Form, parseJsonField, TextArea, TextField } from '../../ui/form.tsx';
import { counted } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import type { Dataset } from './dataset.ts';

const POLL_MS = 2_000;

const Triggers = graphql(`
  query RemoteTriggers($id: ID!) {
    node(id: $id) {
      __typename
      ... on Dataset { remoteTriggers(first: 10) { nodes { id status attempts responseStatus error createdAt } } }
    }
  }
`);
const SetRemote = graphql(
  `mutation SetRemote($input: SetRemoteExperimentInput!) { setRemoteExperiment(input: $input) { secret } }`,
);
const Trigger = graphql(
  `mutation TriggerRemote($id: ID!) { triggerRemoteExperiment(input: { datasetId: $id }) { id } }`,
);

export function RemoteExperiment({
  dataset: { id, remoteExperimentUrl, remoteExperimentPayload },
}: {
  dataset: Dataset;
}) {
  const [url, setUrl] = useState(remoteExperimentUrl ?? '');
  const [payload, setPayload] = useState(
    remoteExperimentPayload === null ? '' : JSON.stringify(remoteExperimentPayload, null, 2),
  );
  const [rotateSecret, setRotateSecret] = useState(false);
  const [saved, setSaved] = useState<{ secret: string | null }>();
  const save = useAction(SetRemote);
  const trigger = useAction(Trigger);
  const { data, error } = useView(Triggers, { id }, { pollMs: remoteExperimentUrl ? POLL_MS : undefined });
  const triggers = data?.node?.__typename === 'Dataset' ? data.node.remoteTriggers.nodes : undefined;

  async function submit() {
    const input = { datasetId: id, url: url || null, payload: parseJsonField('Payload', payload), rotateSecret };
    setSaved((await save.run({ input }))?.setRemoteExperiment);
    setRotateSecret(false);
  }
  const runNow = (
    <Button
      needs="WRITE"
      icon={Play}
      disabled={!remoteExperimentUrl}
      busy={trigger.busy}
      onClick={() => trigger.run({ id })}
    >
      Run now
    </Button>
  );
  return (
    <div className="with-aside">
      <Card title="Webhook">
        <p className="muted">
          Evalgraph sends a signed request to your service, which runs an experiment on this dataset.
        </p>
        <Form needs="WRITE" onSubmit={submit} submitLabel="Save webhook" busy={save.busy} error={save.error}>
          <TextField
            label="URL"
            type="url"
            hint="On a host that the operator allows. Empty removes the webhook."
            value={url}
            onChange={setUrl}
          />
          <TextArea
            label="Payload"
            hint="JSON that is sent with each request"
            className="mono"
            value={payload}
            onChange={setPayload}
          />
          {remoteExperimentUrl && (
            <Checkbox label="Make a new signing secret" checked={rotateSecret} onChange={setRotateSecret} />
          )}
          <div role="status">
            <Notice>
              {saved &&
                (saved.secret
                  ? `Saved. Copy the signing secret now, as it is not shown again:\n${saved.secret}`
                  : 'Saved.')}
            </Notice>
          </div>
        </Form>
      </Card>
      <Card title="Requests" actions={runNow}>
        <Notice tone="bad">{trigger.error ?? error}</Notice>
        {triggers?.length === 0 && <p className="muted">None has been sent.</p>}
        <ul className="plain-list">
          {triggers?.map((each) => (
            <li key={each.id}>
              <div className="row spread">
                <StatusBadge status={each.status} />
                <small>
                  {counted(each.attempts, 'attempt')} · <Ago time={each.createdAt} />
                </small>
              </div>
              <small>{each.error ?? (each.responseStatus && `HTTP ${each.responseStatus}`)}</small>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}

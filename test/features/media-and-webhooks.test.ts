import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, testWith } from '../support/project.ts';

const receiver = await startModel();
const config = `webhooks: {allowed_hosts: ["${new URL(receiver.url).host}"], timeout_s: 3}`;
const test = testWith({ configFile: join(folderWith({ 'c.yaml': config }), 'c.yaml') });

describe('media', () => {
  const upload = ({ api, id }, content, contentType) =>
    api.mutate(
      'uploadMedia',
      { projectId: id, file: new File([content], 'f'), contentType },
      '{ mediaId referenceString url }',
    );

  test('is stored once, and tokens resolve within their own project', async ({ api, project }) => {
    const { mediaId, referenceString: token } = await upload(project, 'hello', 'image/png');
    expect([mediaId, (await upload(project, 'hello', 'image/png')).mediaId]).toEqual([
      'LPJNul-wow4m6Dsqxbninh',
      mediaId,
    ]);
    const item = {
      key: 'a',
      input: { "it's": [`See ${token}.`] },
      expectedOutput: '@@@langfuseMedia:type=image/png|id=absent|source=bytes@@@',
    };
    const references = async (owner) =>
      (
        await api.node(
          await owner.dataset([item]),
          'version { item(key: "a") { mediaReferences { field jsonPath referenceString media { contentLength } } } }',
        )
      ).version.item.mediaReferences;
    expect(await references(project)).toMatchObject([
      { field: 'INPUT', jsonPath: "$['it\\'s'][0]", referenceString: token, media: { contentLength: 5 } },
      { field: 'EXPECTED_OUTPUT', jsonPath: '$', media: null },
    ]);
    expect((await references(await Project.create(api)))[0].media).toBeNull();
  });

  test('comes back whole, cannot run as a page, and is refused by an altered or expired link', async ({
    api,
    project,
  }) => {
    const page = '<script>alert(1)</script>'.repeat(200_000);
    const { url } = await upload(project, page, 'text/html');
    const reply = await api.download({ url });
    expect([
      (await reply.text()) === page,
      reply.headers.get('content-security-policy'),
      reply.headers.get('content-disposition'),
    ]).toEqual([true, expect.stringContaining('sandbox'), expect.stringContaining('attachment')]);
    expect((await api.download({ url: url.replace('/eyJ', '/eyK') })).status).toBe(403);
    await expect(upload(project, 'x', 'image/png\r\nx: y')).rejects.toThrow('must be a media type');
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_700_000);
    onTestFinished(() => clock.mockRestore());
    expect(await (await api.download({ url })).text()).toContain('expired');
  });
});

describe('a remote experiment', () => {
  async function trigger({ api }, datasetId, reply) {
    Object.assign(receiver, { reply, requests: [] });
    const { secret } = await api.mutate(
      'setRemoteExperiment',
      { datasetId, url: receiver.url, payload: { branch: 'main' } },
      '{ secret }',
    );
    const { id } = await api.mutate('triggerRemoteExperiment', { datasetId });
    await expect.poll(async () => (await api.node(id, 'status')).status).not.toBe('PENDING');
    return { secret, ...(await api.node(id, 'status attempts responseStatus error')) };
  }

  test('is signed, and tried again after a timeout', async ({ project }) => {
    const outcome = await trigger(project, await project.dataset([], { name: 'cases' }), (_, nth) =>
      nth === 1 ? new Promise(() => {}) : { status: 202 },
    );
    expect(outcome).toMatchObject({ status: 'DELIVERED', attempts: 2, responseStatus: 202, error: null });
    const { headers, body } = receiver.requests[1];
    const [, time, signature] = /^t=(\d+),v1=(\w+)$/.exec(headers['x-evalgraph-signature']);
    expect([body, signature]).toMatchObject([
      { datasetName: 'cases', payload: { branch: 'main' } },
      createHmac('sha256', outcome.secret)
        .update(`${time}.${JSON.stringify(body)}`)
        .digest('hex'),
    ]);
  });

  test('follows no redirect, and reaches no other host or port', async ({ api, project }) => {
    const [datasetId, other] = [await project.dataset(), await startModel()];
    onTestFinished(other.close);
    expect(await trigger(project, datasetId, () => ({ status: 307, headers: { location: other.url } }))).toMatchObject({
      status: 'FAILED',
      attempts: 1,
      error: expect.stringContaining('redirects'),
    });
    await expect(api.mutate('setRemoteExperiment', { datasetId, url: other.url }, '{ secret }')).rejects.toThrow(
      'webhooks.allowed_hosts',
    );
    expect(other.requests).toEqual([]);
  });
});

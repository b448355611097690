import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Loading, Notice } from '../../ui/states.tsx';

const UploadMedia = graphql(
  'mutation UploadMedia($input: UploadMediaInput!) { uploadMedia(input: $input) { referenceString } }',
);

/** Stores a file, and gives the token that stands for it in an item. */
export function AttachMedia({ onStored }: { onStored(token: string): void }) {
  const { id: projectId } = useProject();
  const { run, busy, error } = useAction(UploadMedia, { refresh: false });
  async function upload(file: File) {
    const data = await run({ input: { projectId, file } });
    if (data) onStored(data.uploadMedia.referenceString);
  }
  return (
    <details>
      <summary>Attach a file to the input</summary>
      {busy ? (
        <Loading />
      ) : (
        <FileDrop label="File to attach" hint="An image, a recording or any file of up to 64 MiB" onChange={upload} />
      )}
      <Notice tone="bad">{error}</Notice>
    </details>
  );
}

// biome-ignore-all lint/a11y/useMediaCaption: these are users' files, which come without captions.
import { graphql } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { counted, sentenceCase } from '../../ui/format.ts';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Notice } from '../../ui/states.tsx';

const DeleteMedia = graphql(
  'mutation DeleteMedia($projectId: ID!, $mediaId: String!) { deleteMedia(projectId: $projectId, mediaId: $mediaId) }',
);

interface MediaPreviewProps {
  field: string;
  jsonPath: string;
  media: { mediaId: string; url: string; contentType: string; contentLength: number } | null;
}

export function MediaPreview({ field, jsonPath, media }: MediaPreviewProps) {
  const { id: projectId } = useProject();
  const place = `${sentenceCase(field)} at ${jsonPath}`;
  if (!media) return <Notice tone="unsure">{place} names a file that is not stored here.</Notice>;
  const { mediaId, contentType, contentLength } = media;
  // The server may know itself by another name, and the page may load only from its own.
  const url = new URL(media.url, location.origin).pathname;
  return (
    <figure>
      {contentType.startsWith('image/') && <img className="media" src={url} alt={place} />}
      {contentType.startsWith('audio/') && <audio className="media" src={url} controls />}
      {contentType.startsWith('video/') && <video className="media" src={url} controls />}
      <figcaption className="muted">
        {place}, {contentType}, {counted(contentLength, 'byte')}. <a href={url}>Download</a>{' '}
        <RemoveButton
          mutation={DeleteMedia}
          variables={{ projectId, mediaId }}
          what="this file"
          description="Every item of the project that names it loses it, in every version. This cannot be undone."
        />
      </figcaption>
    </figure>
  );
}

// biome-ignore-all lint/a11y/useMediaCaption: these are users' files, which come without captions.
import { counted, sentenceCase } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

interface MediaPreviewProps {
  field: string;
  jsonPath: string;
  media: { url: string; contentType: string; contentLength: number } | null;
}

export function MediaPreview({ field, jsonPath, media }: MediaPreviewProps) {
  const place = `${sentenceCase(field)} at ${jsonPath}`;
  if (!media) return <Notice tone="unsure">{place} names a file that is not stored here.</Notice>;
  const { contentType, contentLength } = media;
  // The server may know itself by another name, and the page may load only from its own.
  const url = new URL(media.url, location.origin).pathname;
  return (
    <figure>
      {contentType.startsWith('image/') && <img className="media" src={url} alt={place} />}
      {contentType.startsWith('audio/') && <audio className="media" src={url} controls />}
      {contentType.startsWith('video/') && <video className="media" src={url} controls />}
      <figcaption className="muted">
        {place}, {contentType}, {counted(contentLength, 'byte')}. <a href={url}>Download</a>
      </figcaption>
    </figure>
  );
}

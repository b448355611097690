/** A git remote's address without any user, password or token. Undefined for a local path. */
export function publicRemoteUrl(remote: string): string | undefined {
  // Drop everything up to the last "@", because people paste tokens that hold "/" or "@" unescaped.
  const [, scheme, rest = ''] = /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:.*@)?(.*)$/is.exec(remote.trim()) ?? [];
  const scpLike = !scheme && /^[\w.-]{2,}:/.test(rest);
  if (!scheme && !scpLike) return undefined;
  const url = URL.parse(scpLike ? `ssh://${rest.replace(/:\/?/, '/')}` : `${scheme}://${rest}`);
  return url?.host ? `${url.protocol}//${url.host}${url.pathname}` : undefined;
}

/** The page that shows the changes between two commits, where the remote is GitHub or GitLab. */
export function compareUrl(remote: string, from: string, to: string): string | undefined {
  const url = URL.parse(remote);
  const path = url?.hostname.includes('gitlab') ? '-/compare' : url?.hostname.includes('github') && 'compare';
  if (!url || !path) return undefined;
  const origin = url.protocol.startsWith('http') ? url.origin : `https://${url.hostname}`;
  return `${origin}${url.pathname.replace(/(\.git)?\/?$/, '')}/${path}/${from}...${to}`;
}

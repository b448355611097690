// Works out the file system that a sandbox sees, as arguments of bubblewrap.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isWithin, realPathOf } from '../paths.ts';

/** Programs and their libraries. The rest of /usr and /etc is where applications and their settings are often kept. */
export const SYSTEM = [
  ...['/bin', '/lib', '/lib64', '/usr/bin', '/usr/lib', '/usr/lib64', '/usr/libexec', '/usr/share'],
  ...['/usr/local/bin', '/usr/local/lib', '/etc/alternatives', '/etc/ld.so.cache', '/etc/localtime'],
];

/** What it takes to find a host and to trust its certificate. */
export const NETWORK = [
  ...['/etc/hosts', '/etc/resolv.conf', '/etc/nsswitch.conf'],
  ...['/etc/ssl/certs', '/etc/ssl/cert.pem', '/etc/pki/tls/certs', '/etc/pki/ca-trust'],
];

const byDepth = (a: string, b: string): number => a.length - b.length;
const realPathsOf = (paths: string[]): string[] => [...new Set(paths.flatMap((path) => realPathOf(path) ?? []))];

/**
 * Shows each of `shown` read-only at its own path, and covers whatever of `hidden` lies inside one of them.
 * The deeper path wins, so a virtual environment inside the hidden working folder is still shown.
 */
export function viewArguments(shown: string[], hidden: string[]): string[] {
  const covers = new Set(realPathsOf(hidden));
  // A hidden folder that is also a part of the system, as when a server is started in /usr/lib, has to stay.
  for (const path of realPathsOf(SYSTEM)) covers.delete(path);
  const mounts: { path: string; visible: boolean }[] = [];
  const isVisible = (path: string): boolean => mounts.findLast((mount) => isWithin(mount.path, path))?.visible === true;
  for (const path of realPathsOf([...shown, ...covers]).sort(byDepth)) {
    const visible = !covers.has(path);
    if (visible !== isVisible(path)) mounts.push({ path, visible });
  }
  const links: string[] = [];
  for (const path of [...new Set(shown.map((given) => resolve(given)))].sort(byDepth)) {
    const real = realPathOf(path);
    if (real && real !== path && !isVisible(path) && !links.some((link) => isWithin(link, path))) links.push(path);
  }
  const coveredFolders = mounts.filter(({ path, visible }) => !visible && statSync(path).isDirectory());
  return [
    ...mounts.flatMap((mount) =>
      coveredFolders.includes(mount)
        ? ['--tmpfs', mount.path]
        : ['--ro-bind', mount.visible ? mount.path : '/dev/null', mount.path],
    ),
    ...links.flatMap((link) => ['--symlink', realPathOf(link) ?? link, link]),
    ...coveredFolders.flatMap(({ path }) => ['--remount-ro', path]),
  ];
}

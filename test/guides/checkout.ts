import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../src/base/package.ts';
import { folderWith } from '../support/files.ts';

/**
 * The folder that the guides call ~/evalgraph. Its tarball only forwards to this checkout's build, because installing
 * the whole package for each guide would take longer than the guides do. test/install/run installs the whole one.
 */
export function packedCheckout() {
  const { name, version, type, bin, exports } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const entries = [...Object.values(bin), ...Object.values(exports).flatMap((entry) => entry.default ?? [])];
  const forwarding = (file) => `#!/usr/bin/env node\nexport * from '${pathToFileURL(packagePath(file))}';\n`;
  const folder = folderWith({
    'package.json': JSON.stringify({ name, version, type, bin, exports }),
    ...Object.fromEntries(entries.map((file) => [file, forwarding(file)])),
  });
  execFileSync('npm', ['pack', '--silent', '--offline', '--no-update-notifier'], { cwd: folder });
  symlinkSync(packagePath('python'), join(folder, 'python'));
  return folder;
}

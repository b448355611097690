import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { createEmptyFolder } from '../support/database.ts';

test('the drift check fails on a schema that the migrations do not build, and says where', async () => {
  const { dataDir, drop } = await createEmptyFolder();
  onTestFinished(drop);
  const schema = readFileSync(packagePath('prisma/schema.prisma'), 'utf8')
    .replace('model Project {', 'model Project {\n  stars Int @default(3) @unique')
    .replace('enum TaskType {', 'enum TaskType {\n  POETRY')
    .replace('onDelete: Cascade', 'onDelete: Restrict');
  const file = join(dataDir, 'schema.prisma');
  writeFileSync(file, schema);

  const check = spawnSync(process.execPath, [packagePath('scripts/check-migrations.js'), file], { encoding: 'utf8' });

  expect(check.status).toBe(1);
  expect(check.stderr).toMatch(/schema: +column project.stars integer NOT NULL DEFAULT 3/);
  expect(check.stderr).toMatch(/schema: +CREATE UNIQUE INDEX project_stars_key/);
  expect(check.stderr).toMatch(/schema: +enum task_type \{POETRY,/);
  expect(check.stderr).toMatch(/migrations: constraint .* ON DELETE CASCADE/);
});

import { ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search-box.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { SettingsPage } from './settings-page.tsx';
import { TryDialog } from './try-dialog.tsx';
import './settings.css';

const Plugins = graphql(`
  query PluginsPage {
    evaluatorKinds { kind version description scope needs uses builtIn source file sourceHash isolated network secrets files }
    pluginProblems { file kind message }
  }
`);

type Kind = ResultOf<typeof Plugins>['evaluatorKinds'][number];

const USES: Record<string, string> = { judge: 'Asks a judge', embed: 'Embeds texts', exec: 'Runs code' };

function Access({ kind: { builtIn, isolated, network, uses, secrets, files } }: { kind: Kind }) {
  return (
    <>
      <div className="row">
        {isolated && <Badge icon={ShieldCheck}>Isolated, {network ? 'with' : 'no'} network</Badge>}
        {!isolated && !builtIn && <Badge>Not isolated</Badge>}
        {uses.map((use) => (
          <Badge key={use}>{USES[use] ?? use}</Badge>
        ))}
      </div>
      {Object.entries({ Secrets: secrets, Files: files })
        .filter(([, names]) => names.length > 0)
        .map(([label, names]) => (
          <p key={label}>
            <small>{label}:</small> <code>{names.join(', ')}</code>
          </p>
        ))}
    </>
  );
}

function KindTable({ kinds, onTry }: { kinds: Kind[]; onTry(kind: string): void }) {
  return (
    <table className="plain-table plugin-kinds">
      <thead>
        <tr>
          <th>Kind</th>
          <th>What it measures</th>
          <th>Access</th>
          <th>Try</th>
        </tr>
      </thead>
      <tbody>
        {kinds.map((one) => (
          <tr key={one.kind}>
            <th scope="row">
              {one.kind}
              <br />
              <small>
                {one.version}
                {!one.builtIn && ` · ${one.sourceHash.slice(0, 12)}`}
              </small>
            </th>
            <td>
              {one.description.replaceAll('`', '')}
              {one.needs.length > 0 && (
                <p>
                  <small>Needs: {one.needs.join(', ')}</small>
                </p>
              )}
              {!one.builtIn && (
                <p>
                  <small>
                    From <code>{one.file}</code>
                  </small>
                </p>
              )}
            </td>
            <td>
              <Access kind={one} />
            </td>
            <td>
              {one.scope === 'RUN' ? (
                <small>Whole runs only</small>
              ) : (
                <Button needs="WRITE" aria-label={`Try ${one.kind}`} onClick={() => onTry(one.kind)}>
                  Try
                </Button>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function PluginsPage() {
  const view = useView(Plugins, {});
  const [search] = useParam('search');
  const [trying, setTrying] = useState<string>();
  return (
    <SettingsPage
      noun="plugin"
      about="The kinds of evaluator that this server loaded, for all its projects. The operator adds them in evalgraph.yaml."
      operation={view.operation}
    >
      <QueryState view={view}>
        {({ evaluatorKinds, pluginProblems }) => {
          const kinds = evaluatorKinds
            .filter(({ kind, description }) =>
              `${kind} ${description}`.toLowerCase().includes(search.trim().toLowerCase()),
            )
            .toSorted((a, b) => a.kind.localeCompare(b.kind));
          // The operator's own sources come before the many built-in kinds.
          const sources = [...new Set(kinds.map(({ source }) => source))].toSorted((a, b) => Number(!a) - Number(!b));
          return (
            <>
              {pluginProblems.map(({ file, kind, message }) => (
                <Notice key={`${file} ${message}`} tone="unsure">
                  <code>{file}</code> {kind ? `loaded, but its kind ${kind} cannot run.` : 'did not load.'} {message}
                </Notice>
              ))}
              <SearchBox label="Search plugins" />
              {kinds.length === 0 && <Empty title="No plugin matches" />}
              {sources.map((source) => (
                <Card key={source ?? ''} title={source ?? 'Built in'}>
                  <KindTable kinds={kinds.filter((one) => one.source === source)} onTry={setTrying} />
                </Card>
              ))}
            </>
          );
        }}
      </QueryState>
      {trying && <TryDialog kind={trying} onClose={() => setTrying(undefined)} />}
    </SettingsPage>
  );
}

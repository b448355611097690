// The pages that a link opens. Its token is after the "#", which a browser never sends to a server or a proxy.
import { type ReactNode, useCallback, useState } from 'react';
import { useLocation } from 'react-router';
import { ask, type SignInMethods, signInMethods } from '../../api/session.ts';
import { readViewer } from '../../api/viewer.ts';
import { Entrance, Providers, useLoaded } from '../../shell/entrance.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { Loading, Notice } from '../../ui/states.tsx';
import { useNewPassword } from './new-password.tsx';
import { ROLES, type Role } from './roles.tsx';

interface Link {
  kind: 'INVITATION' | 'RESET';
  email: string;
  role: Role | null;
  project: { slug: string; name: string } | null;
  invitedBy: string | null;
  hasAccount: boolean;
}

interface Opened {
  token: string;
  link: Link;
  methods: SignInMethods;
  signedInAs: string | undefined;
}

/** Password managers take the account's name from this field. */
const Email = ({ email }: Link) => (
  <TextField label="Email" type="email" autoComplete="username" readOnly value={email} onChange={() => {}} />
);

function OtherAccount({ link, signedInAs }: Opened): ReactNode {
  if (!signedInAs || signedInAs === link.email) return null;
  return (
    <Notice tone="unsure">
      You are signed in as {signedInAs}. Going on signs you in as {link.email} instead.
    </Notice>
  );
}

function Invitation(opened: Opened) {
  const { token, link, methods, signedInAs } = opened;
  const { email, role, project, invitedBy, hasAccount } = link;
  const [name, setName] = useState('');
  const [password, setPassword] = useState('');
  const chosen = useNewPassword(methods.minPasswordLength);
  const home = project ? `/p/${project.slug}` : '/';
  async function join(proof: object) {
    await ask('/auth/join', { token, ...proof });
    location.replace(home);
  }
  const asWhat =
    project && role
      ? `${role.toLowerCase()}, who ${ROLES[role].replace(/^./, (first) => first.toLowerCase())}`
      : 'admin of the whole server.';
  return (
    <Entrance
      title={`Join ${project?.name ?? 'Evalgraph'}`}
      about={`${invitedBy ? `${invitedBy} has invited you` : 'You are invited'} as ${/^[ae]/.test(asWhat) ? 'an' : 'a'} ${asWhat}`}
    >
      <OtherAccount {...opened} />
      {signedInAs === email ? (
        <Form onSubmit={() => join({})} submitLabel="Accept the invitation">
          <Email {...link} />
        </Form>
      ) : (
        <>
          {/* Signing in at a provider accepts the invitations of that address. */}
          <Providers providers={methods.providers} next={home} />
          {methods.password && (
            <Form
              onSubmit={() => join(hasAccount ? { password } : { name, password: chosen.confirmed() })}
              submitLabel="Accept the invitation"
            >
              <Email {...link} />
              {hasAccount ? (
                <TextField
                  label="Password"
                  hint="You already have an account here."
                  type="password"
                  autoComplete="current-password"
                  value={password}
                  onChange={setPassword}
                  required
                />
              ) : (
                <>
                  <TextField label="Your name" autoComplete="name" value={name} onChange={setName} required />
                  {chosen.fields}
                </>
              )}
            </Form>
          )}
        </>
      )}
    </Entrance>
  );
}

function Reset(opened: Opened) {
  const { token, link, methods } = opened;
  const { fields, confirmed } = useNewPassword(methods.minPasswordLength);
  async function reset() {
    await ask('/auth/reset', { token, password: confirmed() });
    location.replace('/');
  }
  return (
    <Entrance title="Choose your password" about="It signs you in here, and out everywhere else.">
      <OtherAccount {...opened} />
      <Form onSubmit={reset} submitLabel="Set the password">
        <Email {...link} />
        {fields}
      </Form>
    </Entrance>
  );
}

export function LinkPage() {
  const token = useLocation().hash.slice(1);
  const open = useCallback(async (): Promise<Opened> => {
    if (!token) throw new Error('The link is incomplete. Copy all of it, with the part after the "#".');
    const [link, methods, viewer] = await Promise.all([
      ask<Link>('/auth/link', { token }),
      signInMethods(),
      readViewer().catch(() => undefined),
    ]);
    return { token, link, methods, signedInAs: viewer?.user?.email };
  }, [token]);
  const { data, error } = useLoaded(open);
  if (error) {
    return (
      <Entrance title="This link cannot be used">
        <Notice tone="bad">{error}</Notice>
        <a href="/">Go to Evalgraph</a>
      </Entrance>
    );
  }
  if (!data) return <Loading />;
  return data.link.kind === 'RESET' ? <Reset key={token} {...data} /> : <Invitation key={token} {...data} />;
}

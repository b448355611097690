import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A provider must know a server's address before that server starts. */
export async function freePort() {
  const server = createServer();
  const port = await listening(server);
  await once(server.close(), 'close');
  return port;
}

/**
 * A real OpenID Connect provider on loopback, with the client `evalgraph`. It asks for no password: whoever comes is
 * the one whose claims were last given to `signInAs`.
 */
export async function startIdentityProvider({ secret, redirectUris }) {
  const server = createServer();
  const issuer = `http://127.0.0.1:${await listening(server)}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  let claims;
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'evalgraph', client_secret: secret, redirect_uris: redirectUris }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['for tests'] },
    claims: { email: ['email', 'email_verified'], profile: ['name', 'picture'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
    findAccount: (_, accountId) => ({ accountId, claims: () => claims }),
  });
  const handle = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return handle(request, response);
    const grant = new provider.Grant({ accountId: claims.sub, clientId: 'evalgraph' });
    grant.addOIDCScope('openid email profile');
    await provider.interactionFinished(request, response, {
      login: { accountId: claims.sub },
      consent: { grantId: await grant.save() },
    });
  });
  return {
    issuer,
    signInAs(given) {
      claims = given;
    },
    close: () => server.close().closeAllConnections(),
  };
}

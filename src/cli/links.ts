import { notice } from '../sdk/notice.ts';
import { variable } from '../sdk/settings.ts';
import { readAddress } from '../server/address-file.ts';
import { type ClientOptions, storageSettings } from './options.ts';
import { show, when } from './output.ts';

/** Prints an invitation's or a reset's link, alone on standard output and never wrapped. */
export async function showLink(
  options: ClientOptions,
  link: { path: string; url: string | null; expiresAt: string },
  purpose: string,
): Promise<void> {
  const served =
    options.url ??
    (await readAddress(storageSettings(options).dataDir))?.url ??
    // With no server running, this is where "evalgraph serve" would listen.
    `http://127.0.0.1:${variable('EVALGRAPH_PORT') ?? 4000}`;
  const url = link.url ?? `${(variable('EVALGRAPH_PUBLIC_URL') ?? served).replace(/\/(graphql\/?)?$/, '')}${link.path}`;
  notice(`${purpose} It works once, until ${when(link.expiresAt)} UTC.`);
  await show(options, { ...link, url }, { text: `${url}\n` });
}

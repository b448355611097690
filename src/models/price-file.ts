import { resolve } from 'node:path';
import { z } from 'zod';
import { isObject } from '../base/json.ts';
import { readYamlFile } from '../formats/local-file.ts';
import { checkDocument } from '../formats/yaml/settings.ts';
import { type Card, cardsBlock, type pricingBlock } from './settings.ts';

export function layerCards(...layers: Record<string, Card>[]): Record<string, Card> {
  const cards = new Map<string, Card>();
  for (const [model, card] of layers.flatMap(Object.entries)) cards.set(model, { ...cards.get(model), ...card });
  return Object.fromEntries(cards);
}

/** The cards of a `pricing` block: its file's, and its own over them field by field. */
export async function loadCards(
  pricing: z.output<typeof pricingBlock> = {},
  folder: string,
): Promise<Record<string, Card>> {
  if (pricing.path === undefined) return pricing.models ?? {};
  const document = await readYamlFile(resolve(folder, pricing.path));
  const wrapped = isObject(document.value) && 'models' in document.value;
  const schema = wrapped ? z.looseObject({ models: cardsBlock }).transform(({ models }) => models) : cardsBlock;
  return layerCards(checkDocument(schema, document, pricing.path), pricing.models ?? {});
}

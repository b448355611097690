// Prompts brought from other tools name their slots differently, and the judge would read such a name as plain text.

const SLOTS = ['input', 'reference', 'output', 'rubric'];
const NAMES_SHOWN = 10;

// Not after a letter or a bracket, where braces are LaTeX's, as in \boxed{x} or \frac{a}{b}.
const PLACEHOLDER = /(?<![\p{L}\p{N}{}^_])\{\{?\s*[\p{L}_][\p{L}\p{N}_.-]*\s*\}\}?/gu;

const placeholdersIn = (text = ''): string[] => [...new Set(text.match(PLACEHOLDER))];

function unfilled(field: string, placeholders: string[], advice: string): string[] {
  if (placeholders.length === 0) return [];
  const names = placeholders.slice(0, NAMES_SHOWN).join(', ');
  return [`Nothing fills ${names} in the ${field}, so the judge reads it as written. ${advice}`];
}

export function placeholderWarnings(config: {
  prompt?: string;
  rubric?: string;
  system?: string;
  show?: string[];
}): string[] {
  const { prompt, rubric, system, show = [] } = config;
  const isFilled = (placeholder: string): boolean =>
    [...SLOTS, ...show].some((slot) => placeholder.includes(`{${slot}}`));
  const unseen = ['input', 'reference'].filter((slot) => !prompt?.includes(`{${slot}}`));
  const slots = 'A prompt can point at {input}, {reference}, {output} and {rubric}.';
  const blind = unseen.length > 0 ? ` As it stands, the judge is not shown the ${unseen.join(' or the ')}.` : '';
  const onlyPrompt = 'Only `prompt` has placeholders.';
  return [
    ...unfilled(
      'prompt',
      placeholdersIn(prompt).filter((placeholder) => !isFilled(placeholder)),
      slots + blind,
    ),
    ...unfilled('rubric', placeholdersIn(rubric), onlyPrompt),
    ...unfilled('system text', placeholdersIn(system), onlyPrompt),
  ];
}

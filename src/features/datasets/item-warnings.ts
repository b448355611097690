// A mutation may import items on the way to making something else, and its reply is the only place to warn of them.

export const ITEM_WARNINGS =
  'In the reply of the mutation that made it, the warnings about the items that were imported with it, such as a field that was emptied. Empty anywhere else.';

export const withItemWarnings = <Row extends object>(row: Row, itemWarnings: string[]): Row => ({
  ...row,
  itemWarnings,
});

export const itemWarningsOf = (row: object): string[] => (row as { itemWarnings?: string[] }).itemWarnings ?? [];

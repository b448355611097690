export const EXIT = { gateFailed: 1, badInput: 2, infrastructure: 3, interrupted: 130 } as const;

const USERS_FAULTS = [
  'BAD_USER_INPUT',
  'BAD_REQUEST',
  'NOT_FOUND',
  'CONFLICT',
  'LIMIT_EXCEEDED',
  'UNAUTHENTICATED',
  'FORBIDDEN',
];

export function exitCodeOf(error: unknown): number {
  const { code = '' } = error as { code?: string };
  return code === 'INTERRUPTED' ? EXIT.interrupted : USERS_FAULTS.includes(code) ? EXIT.badInput : EXIT.infrastructure;
}

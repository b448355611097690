/** Why a conversation with a simulated user ended, in words for pages and reports. */
export const ENDING_WORDS = {
  GOAL_REACHED: 'goal reached',
  GAVE_UP: 'user gave up',
  SCRIPT_ENDED: 'script ended',
  STOP_CONDITION: 'stop condition met',
  TURN_LIMIT: 'turn limit reached',
  APPLICATION_FAILED: 'application failed',
  USER_FAILED: 'simulated user failed',
} as const;

export const endingCounts = (endings: { endedBy: keyof typeof ENDING_WORDS; count: number }[]): string =>
  endings.map(({ endedBy, count }) => `${ENDING_WORDS[endedBy]} (${count.toLocaleString('en-US')})`).join(', ');

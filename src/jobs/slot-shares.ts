import { RecentUse } from '../base/recent-use.ts';

/** Slots beyond the regular ones, so that a project can start a job while others hold every regular slot. */
export const SPARE_SLOTS = 3;
/** A project that has held a slot for more than this share of the recent time may not take the last one. */
const LIGHT_USE = 0.25;

/** Divides the job slots of one pool among projects. A project is named by the flag that its jobs carry. */
export class SlotShares {
  readonly #regularSlots: number;
  readonly #use: RecentUse;

  constructor(regularSlots: number, use = new RecentUse()) {
    this.#regularSlots = regularSlots;
    this.#use = use;
  }

  /** Whether more than one project has run jobs recently. */
  get contested(): boolean {
    return this.#use.owners().length > 1;
  }

  /** The projects that may not start another job for the moment. */
  refused(): string[] {
    const projects = this.#use.owners().map((flag) => ({ flag, ...this.#use.of(flag) }));
    const held = projects.reduce((sum, { running }) => sum + running, 0);
    const share = Math.ceil(this.#regularSlots / projects.filter(({ running }) => running > 0).length);
    const lastSlot = held >= this.#regularSlots + SPARE_SLOTS - 1;
    return projects
      .filter(({ running, average }) =>
        running > 0 ? running >= share || held >= this.#regularSlots : lastSlot && average > LIGHT_USE,
      )
      .map(({ flag }) => flag);
  }

  /** Counts a slot as the project's until the returned function is called. */
  hold(flag: string): () => void {
    return this.#use.hold(flag);
  }
}

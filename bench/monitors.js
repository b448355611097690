// False alarms and delay of a monitor's test, beside a threshold on a window. It runs the monitor's own test, and is seeded.
import { ALARMS } from '../build/features/monitors/progress.js';
import { seededBinomial } from '../build/stats/binomial.js';
import { newDetector, observe } from '../build/stats/change-detector.js';

const MINUTE_MS = 60_000;
const YEAR = 365 * 24 * 60;
const BOUND = 0.05;
const USUAL = 0.04;
const FAULTS = [0.06, 0.075, 0.1, 0.2, 0.5];
const VISITS_AN_HOUR = [60, 600, 60_000];
const YEARS = 2;
const RUNS = 101;
const WINDOW = 60;

/** It is armed again at once after an alarm, which can only add false alarms. */
function monitor(alarmsPerYear) {
  let detector = newDetector(0);
  let at = 0;
  return (errors, visits) => {
    at += MINUTE_MS;
    const values = [
      { value: 1, count: errors },
      { value: 0, count: visits - errors },
    ];
    const step = observe(detector, values, at, { limit: BOUND, alarmsPerYear: alarmsPerYear / ALARMS.length });
    detector = step.evidence ? newDetector(at) : step.detector;
    return step.evidence !== undefined;
  };
}

/** It fires when the last hour's rate crosses the bound, and then rests for an hour. */
function threshold() {
  const window = new Array(WINDOW).fill(0);
  let minute = 0;
  let total = 0;
  let restsUntil = WINDOW;
  let wasAbove = false;
  return (errors, visits) => {
    total += errors - window[minute % WINDOW];
    window[minute++ % WINDOW] = errors;
    if (minute < restsUntil) return false;
    const isAbove = total / (visits * WINDOW) > BOUND;
    const fires = isAbove && !wasAbove;
    wasAbove = isAbove;
    if (fires) restsUntil = minute + WINDOW;
    return fires;
  };
}

/** Each makes a function that takes a minute's visits, and says whether it fires then. */
const METHODS = { 'monitor, 1 a year': () => monitor(1), 'monitor, 52 a year': () => monitor(52), threshold };

function falseAlarmsAYear(method, visits, rate) {
  const binomial = seededBinomial(`${visits} ${rate}`);
  const fires = method();
  let alarms = 0;
  for (let minute = 0; minute < YEARS * YEAR; minute++) alarms += fires(binomial(visits, rate), visits);
  return Number((alarms / YEARS).toFixed(1));
}

/** The median. Each run is of a method that has seen two usual hours without firing. */
function delay(method, visits, rate) {
  const binomial = seededBinomial(`${visits} ${rate}`);
  const delays = [];
  while (delays.length < RUNS) {
    const fires = method();
    if (Array.from({ length: 2 * WINDOW }, () => fires(binomial(visits, USUAL), visits)).includes(true)) continue;
    let minutes = 1;
    while (!fires(binomial(visits, rate), visits)) minutes++;
    delays.push(minutes);
  }
  const minutes = delays.sort((a, b) => a - b)[(RUNS - 1) / 2];
  return minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
}

export default function monitors() {
  const percent = (rate) => `${Number((100 * rate).toFixed(1))}%`;
  return VISITS_AN_HOUR.flatMap((hourly) =>
    Object.entries(METHODS).map(([name, method]) => ({
      'visits an hour': hourly,
      method: name,
      ...Object.fromEntries([
        ...[USUAL, BOUND].map((rate) => [
          `false a year at ${percent(rate)}`,
          falseAlarmsAYear(method, hourly / 60, rate),
        ]),
        ...FAULTS.map((rate) => [`delay at ${percent(rate)}`, delay(method, hourly / 60, rate)]),
      ]),
    })),
  );
}

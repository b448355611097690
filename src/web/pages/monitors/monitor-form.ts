// A monitor's settings as the text of a form, and back.
import type { JsonObject } from '../../../base/json.ts';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { isObject } from '../../ui/value.tsx';
import type { Monitor } from './monitor.tsx';

export const isScore = (figure: string): boolean => figure === 'SCORE_MEAN' || figure === 'PASS_RATE';
export const isAmount = (figure: string): boolean => figure === 'LATENCY' || figure === 'COST';
const isRate = (figure: string): boolean => figure === 'PASS_RATE' || figure === 'ERROR_RATE';

/** Shares are typed in percent. */
const boundFactor = (figure: string): number => (isRate(figure) ? 100 : 1);
const toleranceFactor = (figure: string): number => (figure === 'SCORE_MEAN' ? 1 : 100);

const textOf = (value: number | null | undefined, factor = 1): string =>
  value == null ? '' : String(Number((value * factor).toPrecision(12)));
const numberOf = (text: string, factor = 1): number | undefined =>
  text.trim() === '' ? undefined : Number((Number(text) / factor).toPrecision(12));

export function formOf(monitor: Monitor | undefined) {
  const figure = monitor?.figure ?? 'ERROR_RATE';
  return {
    name: monitor?.name ?? '',
    figure: figure as string,
    scoreName: monitor?.scoreName ?? '',
    worst: textOf(monitor?.scale?.worst ?? 0),
    best: textOf(monitor?.scale?.best ?? 1),
    percentile: textOf(monitor?.percentile ?? 95),
    /** "bound", "kept" for the period that it has, or a number of days. */
    against: (monitor?.earlier ? 'kept' : 'bound') as string,
    bound: textOf(monitor?.bound, boundFactor(figure)),
    tolerance: textOf(monitor?.earlier?.tolerance, toleranceFactor(figure)),
    falseAlarmsPerYear: textOf(monitor?.falseAlarmsPerYear ?? 1),
    unit: (monitor?.unit ?? 'USER') as string,
    quietSeconds: textOf(monitor?.quietSeconds ?? 300),
    silenceSeconds: textOf(monitor?.silenceSeconds ?? 3_600),
    webhookUrl: '',
    webhookFormat: (monitor?.webhookHost ? monitor.webhookFormat : '') as string,
    removeWebhook: false,
    rotateSecret: false,
    filter: (isObject(monitor?.filter) ? monitor.filter : {}) as JsonObject,
  };
}

export type MonitorForm = ReturnType<typeof formOf>;
type Input = SchemaType<'SetMonitorInput'>;

function periodOf({ against, figure, tolerance }: MonitorForm, monitor: Monitor | undefined): Input['earlier'] {
  if (against === 'bound') return null;
  const now = Date.now();
  const { from, to } = (against === 'kept' && monitor?.earlier) || {
    from: new Date(now - Number(against) * 86_400_000).toISOString(),
    to: new Date(now).toISOString(),
  };
  return { from, to, tolerance: numberOf(tolerance, toleranceFactor(figure)) };
}

export function inputOf(form: MonitorForm, projectId: string, monitor: Monitor | undefined): Input {
  const { figure } = form;
  return {
    projectId,
    name: form.name,
    figure: figure as Input['figure'],
    scoreName: isScore(figure) ? form.scoreName : null,
    scale: figure === 'SCORE_MEAN' ? { worst: Number(form.worst), best: Number(form.best) } : null,
    percentile: isAmount(figure) ? numberOf(form.percentile) : null,
    filter: Object.fromEntries(Object.entries(form.filter).filter(([, value]) => value !== '')),
    bound: form.against === 'bound' ? numberOf(form.bound, boundFactor(figure)) : null,
    earlier: periodOf(form, monitor),
    falseAlarmsPerYear: numberOf(form.falseAlarmsPerYear),
    unit: form.unit as Input['unit'],
    quietSeconds: numberOf(form.quietSeconds),
    silenceSeconds: isScore(figure) ? numberOf(form.silenceSeconds) : null,
    webhookUrl: form.removeWebhook ? null : form.webhookUrl.trim() || undefined,
    webhookFormat: (form.webhookFormat || null) as Input['webhookFormat'],
    rotateSecret: form.rotateSecret,
  };
}

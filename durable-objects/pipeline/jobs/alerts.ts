import type { Alert } from '../../../src/alerts/alert.ts'
import { deliver } from '../../../src/alerts/deliver.ts'
import type { Channel, PipelineConfig } from '../../../src/model/config.ts'
import { backoffMs, PIPELINE } from '../../../src/recovery/faults.ts'
import { DAY } from '../../../src/time.ts'
import { SYSTEM } from '../../shared/audit-log.ts'
import { DRIFT_NOTICE_MS } from '../conditions.ts'
import { attemptFor } from '../fault-desk.ts'
import { reviewDueAt, type Tier } from '../incident-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import { earliest, type Job } from './job.ts'

const GIVE_UP_MS = 3 * DAY

export const channelsOf = ({ alerts }: PipelineConfig): [name: string, channel: Channel][] =>
  (['channels', 'escalation'] satisfies Tier[]).flatMap((tier) =>
    alerts[tier].map((channel, index): [string, Channel] => [`${tier}.${index}`, channel]),
  )

/** A channel that keeps failing shows among the pipeline's problems, until it takes an alert. */
export function deliverTo(pipeline: Pipeline, name: string, channel: Channel, alert: Alert) {
  const send = () => deliver(channel, alert)
  return attemptFor(pipeline, `alerts:${name}`, send, () => ['perennial'])
}

/** Sends one alert from the outbox. Its time also brings on the review of incidents that follows every job. */
export const alerts: Job = {
  uses: [],
  always: true,
  dueAt(pipeline) {
    const incidents = pipeline.incidents.current()
    const driftEndsAt = incidents.some(({ kind, closing }) => kind === 'drift' && !closing)
      ? (pipeline.state.drift?.at ?? 0) + DRIFT_NOTICE_MS
      : null
    const locked = pipeline.faults.of(PIPELINE, ['perennial']).some(({ level }) => level === 'parked')
    return earliest([
      locked ? null : pipeline.outbox.dueAt(),
      driftEndsAt,
      ...incidents.map((incident) => reviewDueAt(pipeline, incident)),
    ])
  },
  async run(pipeline) {
    const delivery = pipeline.outbox.next()
    if (!delivery) return null
    const channel = new Map(channelsOf(await pipeline.vault.config())).get(delivery.channel)
    const giveUpAt = delivery.createdAt + GIVE_UP_MS
    if (!channel || Date.now() >= giveUpAt) {
      const why = channel ? 'The receiver did not take it for three days.' : 'The channel was removed.'
      pipeline.audit.add(SYSTEM, 'alert.dropped', `${delivery.alert.id} to ${delivery.channel}`, why)
      pipeline.outbox.remove(delivery.id)
      return null
    }
    const outcome = await deliverTo(pipeline, delivery.channel, channel, delivery.alert)
    if (outcome.ok) pipeline.outbox.remove(delivery.id)
    else {
      const retryAt = Date.now() + backoffMs(pipeline.state.settings.retry, delivery.attempts + 1, 0)
      // The same request would be refused again, so it waits for a change of config.
      pipeline.outbox.postpone(delivery.id, outcome.failure.failure_type === 'config_error' ? giveUpAt : retryAt)
    }
    return null
  },
}

import { attempt, type Dependency, type Failure, type Outcome } from '../../src/recovery/failure.ts'
import { afterFailure, type Fault, isClearedBySuccess, PIPELINE } from '../../src/recovery/faults.ts'
import { childrenOf, findStream } from '../../src/stripe/catalog/index.ts'
import { expandSubject, type Observation } from '../reading/connection.ts'
import type { Pipeline } from './pipeline.ts'
import { errorView } from './views/errors.ts'

/** The fault after a failure, with `previous` as its history. */
export function nextFault(pipeline: Pipeline, subject: string, failure: Failure, previous?: Fault): Fault {
  const circumstances = {
    subject,
    now: Date.now(),
    policy: pipeline.state.settings.retry,
    random: Math.random(),
    correlationId: crypto.randomUUID(),
  }
  return afterFailure(previous, failure, circumstances)
}

/** `inherited` is the history to go on from, where the subject has none of its own. */
export function recordFailure(pipeline: Pipeline, from: string, failure: Failure, inherited?: Fault): void {
  const { streams, faults } = pipeline
  if (failure.code === 'not_enabled' && streams.get(from)) {
    streams.update(from, { unavailable: failure.message })
    faults.remove(...faults.of(from))
    return
  }
  const subject = failure.scope === 'pipeline' ? PIPELINE : from
  const [previous] = faults.of(subject, [failure.dependency])
  const fault = nextFault(pipeline, subject, failure, previous ?? inherited)
  if (fault === previous) return
  faults.save(fault)
  // Slowing down is routine, so only its start and a stall are worth an entry.
  if (failure.code !== 'throttled' || fault.level !== previous?.level) {
    pipeline.errors.add(pipeline.state.id, errorView({ ...fault, failure, since: fault.lastAt }))
  }
  if (failure.code === 'table_missing') streams.update(from, { prepared: false })
  const [name = ''] = from.split('.')
  const stream = findStream(name)
  if (stream && from === expandSubject(name)) {
    const lacking = childrenOf(stream, streams.activeNames()).filter(({ parent }) => parent.list?.needsExpand)
    for (const { name } of [stream, ...lacking]) streams.doubt(name, pipeline.state.polling.watermark)
  }
}

export function observe(pipeline: Pipeline, { subject, epoch, startedAt, worked, failure }: Observation): void {
  // Its tasks were dropped, so this one holds whatever has changed since.
  if (epoch !== pipeline.state.epoch && failure?.code !== 'not_enabled') return
  for (const fault of pipeline.faults.of(subject, worked)) {
    if (fault.failure.dependency !== failure?.dependency && isClearedBySuccess(fault, startedAt))
      pipeline.faults.remove(fault)
  }
  if (failure) recordFailure(pipeline, subject, failure)
  else if (worked.includes('stripe') && pipeline.streams.get(subject)?.unavailable)
    pipeline.streams.update(subject, { unavailable: null })
}

/** Runs `work` for a subject, and observes how it went. `worked` says what its result shows to be working. */
export async function attemptFor<T>(
  pipeline: Pipeline,
  subject: string,
  work: () => T | Promise<T>,
  worked: (value: T) => Dependency[],
): Promise<Outcome<T>> {
  const call = { subject, epoch: pipeline.state.epoch, startedAt: Date.now() }
  const outcome = await attempt(work)
  const result = outcome.ok ? { worked: worked(outcome.value) } : { worked: [], failure: outcome.failure }
  if (!pipeline.erased) observe(pipeline, { ...call, ...result })
  return outcome
}

import type { ErrorView, Signal } from '../../../src/model/views.ts'
import { isClearedBy, PIPELINE } from '../../../src/recovery/faults.ts'
import { UNREADABLE } from '../../../src/secrets/seal.ts'
import { API_VERSION } from '../../../src/stripe/catalog/index.ts'
import { SYSTEM } from '../../shared/audit-log.ts'
import type { Pipeline } from '../pipeline.ts'
import { errorView } from '../views/errors.ts'

/** Gives the errors that it cleared. If a cause is still there, its error comes back. */
export function signal(pipeline: Pipeline, name: Signal | 'resume', actor: string, reason?: string): ErrorView[] {
  const { faults, scheduler } = pipeline
  const cleared = faults.all().filter((fault) => isClearedBy(name, fault))
  faults.remove(...cleared)
  pipeline.beginEpoch()
  if (name !== 'credentials_updated') scheduler.wake('setup')
  if (name === 'config_updated' || name === 'resume') {
    scheduler.wake('webhook')
    pipeline.outbox.retryNow()
  }
  const detail = cleared.map(({ subject, failure }) => `${subject}: ${failure.code}`).join(', ')
  pipeline.audit.add(
    actor,
    name === 'resume' ? 'pipeline.resumed' : `signal.${name}`,
    `cleared ${detail || 'nothing'}`,
    reason,
  )
  return cleared.map(errorView)
}

export function noticeDeploy(pipeline: Pipeline): void {
  const { id } = pipeline.env.VERSION
  const { workerVersion, apiVersion, polling } = pipeline.state
  if (id === workerVersion) return
  pipeline.update({ workerVersion: id, apiVersion: API_VERSION })
  signal(pipeline, 'deployment_updated', SYSTEM, `Worker version ${id}`)
  // Setting a secret is a deploy, so the key may be the right one now, or a new one to move to.
  for (const fault of pipeline.faults.of(PIPELINE)) {
    if (fault.failure.code === UNREADABLE || fault.failure.code === 'binding_missing')
      pipeline.faults.save({ ...fault, retryAt: 0 })
  }
  pipeline.scheduler.wake('housekeeping')
  if (apiVersion === API_VERSION) return
  // Rows in the old shape would leave the new columns empty, and so would the events that wait in the inbox.
  pipeline.scheduler.wake('webhook')
  for (const { name } of pipeline.streams.all()) {
    pipeline.streams.doubt(name, polling.watermark)
    pipeline.streams.update(name, { trustedAfter: pipeline.stripeSecondAtMost })
  }
}

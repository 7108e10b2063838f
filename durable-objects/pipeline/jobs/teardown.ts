import { log } from '../../../src/log.ts'
import { attempt, FailureError } from '../../../src/recovery/failure.ts'
import { PIPELINE } from '../../../src/recovery/faults.ts'
import { MINUTE } from '../../../src/time.ts'
import { directoryOf } from '../../directory/directory.ts'
import { callObject } from '../../shared/call-object.ts'
import { closeAllIncidents } from '../incident-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import type { Job } from './job.ts'
import { writeSyncStatus } from './status.ts'
import { keepEndpoint } from './webhook.ts'

/** How long the last alerts, which resolve the open incidents, may keep a deleted pipeline. */
const LAST_ALERTS_MS = 5 * MINUTE

const needsStripe = ({ state }: Pipeline) => state.endpointTried && !state.deletion?.force

async function leaveStripe(pipeline: Pipeline): Promise<void> {
  const outcome = await attempt(() => keepEndpoint(pipeline, null))
  if (outcome.ok) return
  const { failure } = outcome
  throw new FailureError({
    ...failure,
    action: `${failure.action} Or DELETE with ?force=true, and remove the webhook endpoint in Stripe by hand.`,
  })
}

async function erase(pipeline: Pipeline): Promise<void> {
  const { id, incarnation, prepared, deletion } = pipeline.state
  // A destination that is gone for good must not keep the pipeline alive. Its _sync_status then stops moving.
  const farewell = prepared ? await attempt(() => writeSyncStatus(pipeline)) : null
  if (farewell?.ok === false) log('warn', 'sync_status_not_closed', { pipeline: id, ...farewell.failure })
  await pipeline.slot.close()
  await callObject(() => directoryOf(pipeline.env).release(id, incarnation, deletion ?? undefined))
  pipeline.erased = true
  pipeline.scheduler.stop()
  await Promise.all([pipeline.storage.deleteAlarm(), pipeline.storage.deleteAll()])
}

/** Removes our webhook endpoint, resolves the incidents, gives up the tables, and deletes the storage. */
export const teardown: Job = {
  uses: [],
  always: true,
  dueAt(pipeline, timer) {
    if (pipeline.state.desired !== 'deleted' || pipeline.runs.needingCare().length > 0) return null
    if (pipeline.scheduler.isBusy) return null
    if (needsStripe(pipeline)) return pipeline.faults.of(PIPELINE, ['stripe', 'perennial']).length > 0 ? null : 0
    return pipeline.outbox.dueAt() === null ? 0 : (timer ?? 0)
  },
  async run(pipeline) {
    if (needsStripe(pipeline)) await leaveStripe(pipeline)
    pipeline.transact(() => closeAllIncidents(pipeline))
    const waited = pipeline.scheduler.timerOf('teardown') !== null
    if (!waited && pipeline.outbox.dueAt() !== null) return Date.now() + LAST_ALERTS_MS
    await erase(pipeline)
    return null
  },
}

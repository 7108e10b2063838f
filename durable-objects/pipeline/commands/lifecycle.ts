import { conflict, invalid } from '../../../src/model/refusal.ts'
import type { PipelineView, RunView } from '../../../src/model/views.ts'
import type { Cause } from '../../directory/directory.ts'
import { wantRelist } from '../jobs/relist.ts'
import type { Pipeline } from '../pipeline.ts'
import { closeRun, queueRun } from '../run-desk.ts'
import { runView } from '../views/runs.ts'
import { signal } from './signals.ts'

export function beginTeardown(pipeline: Pipeline, cause: Cause, force: boolean): void {
  pipeline.update({ desired: 'deleted', desiredAt: Date.now(), deletion: { ...cause, force } })
  pipeline.beginEpoch()
  for (const run of pipeline.runs.open()) closeRun(pipeline, run, 'canceled')
  pipeline.faults.remove(...pipeline.faults.all())
  pipeline.audit.add(cause.actor, 'pipeline.deleting', force ? 'forced' : '', cause.reason)
}

export function setDesiredStatus(pipeline: Pipeline, desired: PipelineView['desired_status'], cause: Cause): void {
  const before = pipeline.state.desired
  if (desired === 'deleted') {
    beginTeardown(pipeline, cause, false)
    return
  }
  // Deletion cannot be taken back. "active" then only has a parked teardown try again.
  if (before !== desired && before !== 'deleted') pipeline.update({ desired, desiredAt: Date.now() })
  if (desired === 'active') signal(pipeline, 'resume', cause.actor, cause.reason)
  else pipeline.audit.add(cause.actor, 'pipeline.paused', '', cause.reason)
}

export function refuseIfDeleting({ state }: Pipeline): void {
  if (state.desired === 'deleted') throw conflict('deleting', 'The pipeline is being deleted.')
}

export function requestReconcile(pipeline: Pipeline, names: string[] | undefined, { actor, reason }: Cause): RunView {
  refuseIfDeleting(pipeline)
  const active = pipeline.streams.activeNames()
  const foreign = names?.find((name) => !active.includes(name))
  if (foreign)
    throw invalid(
      `streams: "${foreign}" is ${pipeline.streams.get(foreign) ? 'skipped' : 'not a stream of this pipeline'}`,
    )
  const run = runView(queueRun(pipeline, 'reconcile', names ?? active, `Asked for by ${actor}`))
  pipeline.audit.add(actor, 'reconcile.requested', `${run.id}: ${names?.join(', ') ?? 'every stream'}`, reason)
  return run
}

export function requestCatchUp(pipeline: Pipeline, { actor, reason }: Cause): void {
  refuseIfDeleting(pipeline)
  pipeline.updatePolling({ catchUpWanted: true })
  pipeline.scheduler.wake('events')
  for (const name of pipeline.streams.activeNames()) wantRelist(pipeline, name, Date.now(), true)
  pipeline.audit.add(actor, 'catch_up.requested', '', reason)
}

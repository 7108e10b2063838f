import { conflict, notFound } from '../../../src/model/refusal.ts'
import { childrenOf, streamNamed } from '../../../src/stripe/catalog/index.ts'
import type { Cause } from '../../directory/directory.ts'
import { expandSubject } from '../../reading/connection.ts'
import type { Pipeline } from '../pipeline.ts'
import { queueRun, withdrawFromRuns } from '../run-desk.ts'
import { streamOf } from '../views/errors.ts'
import { refuseIfDeleting } from './lifecycle.ts'

function clearFaults(pipeline: Pipeline, names: string[]): void {
  for (const fault of pipeline.faults.all())
    if (names.includes(streamOf(fault.subject) ?? '')) pipeline.faults.remove(fault)
  pipeline.beginEpoch()
}

/** Stops all work for streams that are no longer kept. Their tables stay as they are. */
export function letGo(pipeline: Pipeline, names: string[]): void {
  withdrawFromRuns(pipeline, names)
  clearFaults(pipeline, names)
  for (const name of names) {
    const oldest = Math.min(
      pipeline.state.polling.watermark,
      pipeline.inbox.oldest(name)?.created ?? Number.POSITIVE_INFINITY,
    )
    pipeline.streams.doubt(name, Math.min(oldest, pipeline.tasks.oldestSince(name) ?? oldest))
    pipeline.inbox.dropStream(name)
    pipeline.tasks.dropStream(name)
    // The stream may have been what Stripe refused to expand.
    const parent = streamNamed(name).parent?.stream
    if (parent) pipeline.faults.remove(...pipeline.faults.of(expandSubject(parent)))
  }
}

function resume(pipeline: Pipeline, family: string[]): void {
  const skipped = family.filter((name) => !pipeline.streams.activeNames().includes(name))
  pipeline.streams.update(family[0] ?? '', { skipped: null, unavailable: null })
  for (const name of skipped) {
    // Its events were dropped while it was skipped, a later one of which may undo one that is yet to arrive.
    pipeline.streams.update(name, { trustedAfter: pipeline.stripeSecondAtMost, doubtedAt: Date.now() })
  }
  clearFaults(pipeline, family)
  pipeline.scheduler.wake('setup')
}

export function controlStream(
  pipeline: Pipeline,
  name: string,
  command: 'skip' | 'resume' | 'resync',
  cause: Cause,
): void {
  refuseIfDeleting(pipeline)
  const { streams } = pipeline
  const stream = streams.get(name)
  if (!stream) throw notFound(`stream "${name}" in this pipeline`)
  const parent = streamNamed(name).parent?.stream ?? ''
  if (command !== 'skip' && streams.get(parent)?.skipped)
    throw conflict('parent_skipped', `Resume "${parent}" first: it is skipped.`)
  const children = childrenOf(
    streamNamed(name),
    streams.all().map(({ name }) => name),
  )
  const family = [name, ...children.map((child) => child.name)]

  if (command === 'skip') {
    letGo(pipeline, family)
    streams.update(name, { skipped: `Skipped by ${cause.actor}${cause.reason ? `: ${cause.reason}` : '.'}` })
  } else {
    if (stream.unavailable) streams.doubt(name, pipeline.state.polling.watermark)
    resume(pipeline, family)
  }
  if (command === 'resync') queueRun(pipeline, 'reconcile', [name], `Re-sync asked for by ${cause.actor}`)
  pipeline.audit.add(cause.actor, `stream.${command}`, name, cause.reason)
}

import { isoOrNull } from '../../../src/model/fields.ts'
import type { StreamView } from '../../../src/model/views.ts'
import type { Fault } from '../../../src/recovery/faults.ts'
import { familyOf, streamNamed } from '../../../src/stripe/catalog/index.ts'
import { SECOND } from '../../../src/time.ts'
import { expandSubject } from '../../reading/connection.ts'
import type { Pipeline } from '../pipeline.ts'
import { isDone } from '../tables/runs.ts'
import type { StreamState } from '../tables/streams.ts'
import { errorView } from './errors.ts'
import { progressOf } from './runs.ts'

/** What keeps a stream from being current: its own fault, its parent's, or that of the expansion that brings it. */
function faultOn({ faults }: Pipeline, name: string): Fault | undefined {
  const { parent, expand } = streamNamed(name)
  const subjects = [
    name,
    parent?.stream,
    parent?.list?.needsExpand && expandSubject(parent.stream),
    expand.length > 0 && expandSubject(name),
  ]
  return subjects
    .map((subject) => (subject ? faults.blocking(subject) : undefined))
    .find((fault) => fault !== undefined)
}

export function unavailableBecause({ streams }: Pipeline, { name, unavailable }: StreamState): string | null {
  return unavailable ?? streams.get(streamNamed(name).parent?.stream ?? '')?.unavailable ?? null
}

/** For each stream with work waiting, Stripe's second up to which its table is right without it. */
function waitingSince({ inbox, tasks }: Pipeline): Map<string, number> {
  const since = new Map(inbox.streams().map((name) => [name, (inbox.oldest(name)?.created ?? 0) - 1]))
  for (const name of tasks.streams()) {
    const oldest = tasks.oldestSince(name)
    if (oldest !== null) since.set(name, Math.min(since.get(name) ?? oldest, oldest))
  }
  return since
}

function completeThrough(pipeline: Pipeline, stream: StreamState, waiting: Map<string, number>): number | null {
  if (!stream.copied) return null
  const limits = familyOf(stream.name).flatMap((name) => {
    const { listedThrough, doubtedSince } = pipeline.streams.get(name) ?? stream
    return [streamNamed(name).relist && listedThrough, doubtedSince, waiting.get(name)]
  })
  return Math.min(pipeline.state.polling.watermark, ...limits.filter((limit) => typeof limit === 'number'))
}

/** The views are made after every change, and most streams share their times, so each is formatted once. */
function timeFormatter(): (ms: number | null) => string | null {
  const formatted = new Map<number | null, string | null>()
  return (ms) => {
    if (!formatted.has(ms)) formatted.set(ms, isoOrNull(ms))
    return formatted.get(ms) ?? null
  }
}

export function streamViews(pipeline: Pipeline): StreamView[] {
  const format = timeFormatter()
  const hasFaults = pipeline.faults.all().length > 0
  const waiting = waitingSince(pipeline)
  const started = pipeline.runs.open().filter(({ stage }) => stage === 'started')
  return pipeline.streams
    .all()
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((stream) => {
      const { name, copied } = stream
      const skipped = pipeline.streams.skipReason(stream)
      const reason = skipped ?? unavailableBecause(pipeline, stream)
      const fault = reason || !hasFaults ? undefined : faultOn(pipeline, name)
      const run = started.find((run) => run.streams.includes(name) && !isDone(run, name))
      const reported = run?.report?.streams.find((reported) => reported.name === name)
      const through = reason && !skipped ? null : completeThrough(pipeline, stream, waiting)
      const rows = Math.max(0, stream.rows + (reported ? reported.drift.missing - reported.drift.extra : 0))
      const settled = copied ? 'ready' : 'pending'
      return {
        name,
        status: reason ? 'unavailable' : fault ? 'error' : run && !copied ? 'syncing' : settled,
        error: fault ? errorView(fault) : null,
        reason,
        skipped: skipped !== null,
        rows,
        progress: run ? progressOf(reported?.rows ?? 0, reported?.rowsLeft ?? 0, false) : progressOf(rows, 0, copied),
        complete_through: format(through === null ? null : through * SECOND),
        verified_at: format(stream.verifiedAt),
      }
    })
}

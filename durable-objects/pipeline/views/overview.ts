import { iso, isoOrNull } from '../../../src/model/fields.ts'
import { lagSeconds } from '../../../src/model/lag.ts'
import type { ErrorView, PipelineSummary, PipelineView, StreamView } from '../../../src/model/views.ts'
import { type Fault, isBlocking, PIPELINE } from '../../../src/recovery/faults.ts'
import { healthOf, statusOf } from '../../../src/recovery/lifecycle.ts'
import { sum } from '../../../src/sum.ts'
import { MINUTE, SECOND } from '../../../src/time.ts'
import { CALLS_STRIPE } from '../jobs/job.ts'
import type { Pipeline } from '../pipeline.ts'
import { errorView, streamOf } from './errors.ts'
import { runView } from './runs.ts'
import { streamViews } from './streams.ts'

/** Subjects without which no stream can go on. */
const VITAL = [PIPELINE, 'setup', 'teardown']

/** All that is derived from a pipeline's tables, once, for its views, its incidents and its reports. */
export interface Overview {
  summary: Omit<PipelineSummary, 'lag_seconds' | 'open_incidents'>
  streams: StreamView[]
  /** The faults that are past simply retrying. */
  troubles: Fault[]
  stopper: Fault | undefined
  openLetters: Record<string, number>
}

function lettersProblem(pipeline: Pipeline, count: number): ErrorView[] {
  const oldest = count > 0 && pipeline.letters.oldestOpen(pipeline.streams.activeNames())
  if (!oldest) return []
  const message = `${count === 1 ? '1 row is' : `${count} rows are`} set aside. The first: ${oldest.error.message}`
  return [
    { ...oldest.error, failure_type: 'data_error', message, action: 'Look at the dead letters, and resolve them.' },
  ]
}

function behindSince(pipeline: Pipeline, troubles: Fault[]): number | null {
  const { state, inbox } = pipeline
  const waiting = inbox.streams().map((name) => inbox.oldest(name)?.receivedAt ?? Date.now())
  const delaysData = ({ subject }: Fault) =>
    streamOf(subject) !== null || [...VITAL, 'events', 'run', 'runs'].includes(subject)
  const times = [
    ...(state.desired === 'paused' ? [state.desiredAt] : []),
    ...troubles.filter(delaysData).map(({ since }) => since),
    ...waiting.filter((receivedAt) => Date.now() - receivedAt > MINUTE),
  ]
  return times.length > 0 ? Math.min(...times) : null
}

export function overview(pipeline: Pipeline): Overview {
  const { state, faults, runs, scheduler } = pipeline
  const streams = streamViews(pipeline)
  const weight = (fault: Fault) => Number(VITAL.includes(fault.subject)) * 2 + Number(fault.level === 'parked')
  const troubles = faults
    .all()
    .filter(({ level }) => level !== 'retrying')
    .sort((a, b) => weight(b) - weight(a) || a.since - b.since)

  const kept = streams.filter(({ status }) => status !== 'unavailable')
  const allOut = kept.length > 0 && kept.every(({ error }) => error?.failure_type === 'transient_error')
  const stopper = troubles.find(
    (fault) => isBlocking(fault) && (VITAL.includes(fault.subject) || (allOut && streamOf(fault.subject))),
  )
  // The letters of a stream that is skipped or removed wait for it, and are no problem meanwhile.
  const active = pipeline.streams.activeNames()
  const openLetters = Object.fromEntries(
    Object.entries(pipeline.letters.openCounts()).filter(([name]) => active.includes(name)),
  )
  const letterCount = sum(Object.values(openLetters))
  const problems = [...troubles.map(errorView), ...lettersProblem(pipeline, letterCount)]
  const goesOn = (name: string) => kept.some((stream) => stream.name === name && stream.status !== 'error')

  const status = statusOf({
    desired: state.desired,
    stopped: stopper !== undefined,
    callsInFlight:
      runs.needingCare().some(({ active }) => active) || CALLS_STRIPE.some((job) => scheduler.isRunning(job)),
    setupDone: state.prepared && state.endpointSettled,
    backfilling:
      kept.some(({ status }) => status === 'pending' || status === 'syncing') ||
      runs.open().some(({ kind, active }) => kind === 'backfill' && active),
    reconciling: runs.open().some(({ kind, streams }) => kind === 'reconcile' && streams.some(goesOn)),
  })
  const summary = {
    id: state.id,
    account_id: state.account.id,
    livemode: state.account.livemode,
    created_at: iso(state.createdAt),
    desired_status: state.desired,
    status,
    health: healthOf(stopper !== undefined, problems.length),
    error: stopper ? errorView(stopper) : null,
    problems,
    behind_since: isoOrNull(behindSince(pipeline, troubles)),
    open_dead_letters: letterCount,
    ...state.settings,
    streams: streams.map(({ name, status, error }) => ({ name, status, error })),
  }
  return { summary, streams, troubles, stopper, openLetters }
}

export function pipelineView(pipeline: Pipeline): PipelineView {
  const { summary, streams } = overview(pipeline)
  const run = pipeline.runs.open().findLast(({ stage }) => stage === 'started')
  return {
    ...summary,
    lag_seconds: lagSeconds(summary.behind_since),
    open_incidents: pipeline.incidents.open().length,
    progress: run ? runView(run).progress : null,
    inbox_depth: pipeline.inbox.depth(),
    queued_reads: pipeline.tasks.count(),
    events_complete_through: iso(pipeline.state.polling.watermark * SECOND),
    next_reconcile_at: isoOrNull(pipeline.scheduler.timerOf('reconcile')),
    streams,
  }
}

import { BUDGET } from '../../../src/limits.ts'
import { transient, unwrap } from '../../../src/recovery/failure.ts'
import { familyOf } from '../../../src/stripe/catalog/index.ts'
import { HOUR, SECOND } from '../../../src/time.ts'
import { SYSTEM } from '../../shared/audit-log.ts'
import { callObject } from '../../shared/call-object.ts'
import { recordFailure } from '../fault-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import { closeRun, familyHeldUntil, isBeingRead, owedStreams, queueRun, RUN_SILENT } from '../run-desk.ts'
import { isOpen, type Run } from '../tables/runs.ts'
import { earliest, isDue, type Job } from './job.ts'

const SILENCE_MS = 20 * SECOND
const UNANSWERED_TO_STALL = 3

/** The name is never used again, so a superseded run cannot be mistaken for its successor. */
const objectOf = (pipeline: Pipeline, { kind, number }: Run) =>
  pipeline.env.RUN.getByName(`${kind}:${pipeline.owner}:${number}`)

/** When a started run that is asleep has something that it may do. */
function wakesAt(pipeline: Pipeline, { report, streams }: Run): number | null {
  const waiting = Object.entries(report?.waiting ?? {})
  if (waiting.length === 0) return 0
  // The tasks of a withdrawn stream are only there to be dropped.
  return earliest(
    waiting.map(([name, dueAt]) => (streams.includes(name) ? Math.max(dueAt, pipeline.holdOn(name) ?? 0) : 0)),
  )
}

/** A run that waits only for broken streams does not hold up the next. */
function isBusy(pipeline: Pipeline, run: Run): boolean {
  if (run.stage !== 'started') return false
  return run.active || Object.keys(run.report?.waiting ?? {}).some((name) => !pipeline.faults.blocking(name))
}

/** Once a reconcile has begun, each older event costs a read, so the backlog of a pause or a park goes first. */
function hasBacklog(pipeline: Pipeline, { streams, createdAt }: Run): boolean {
  const { polling, desiredAt, clockOffsetMs } = pipeline.state
  if (pipeline.stripeNowMs - polling.watermark * SECOND > HOUR && !pipeline.faults.blocking('events')) return true
  const askedMs = Math.max(createdAt, desiredAt) + clockOffsetMs
  const isOlder = (name: string) => (pipeline.inbox.oldest(name)?.created ?? 0) * SECOND < askedMs
  return pipeline.inbox
    .streams()
    .some((name) => streams.includes(name) && pipeline.holdOn(name) === undefined && isOlder(name))
}

function wantedAt(pipeline: Pipeline, run: Run): number | null {
  if (run.active) return run.contactAt + SILENCE_MS
  if (!pipeline.mayRead) return null
  if (run.stage === 'started') return wakesAt(pipeline, run)
  const ahead = pipeline.runs.open().filter(({ number }) => number < run.number)
  if (ahead.some(({ stage }) => stage === 'queued') || pipeline.runs.open().some((other) => isBusy(pipeline, other)))
    return null
  return run.kind === 'reconcile' && hasBacklog(pipeline, run) ? null : 0
}

function dueAt(pipeline: Pipeline, run: Run): number | null {
  if (!isOpen(run)) return 0
  const at = wantedAt(pipeline, run)
  return at === null ? null : Math.max(at, pipeline.faults.retryAt('run'))
}

function begin(pipeline: Pipeline, queued: Run): Run {
  const { streams } = pipeline
  // A stream that a waiting backfill still has, or that has no table, is left to that, and so are its children.
  const isBarred = (name: string) =>
    !streams.get(name)?.prepared || (queued.kind === 'reconcile' && isBeingRead(pipeline, name))
  const left = (name: string) => familyOf(name).some(isBarred)
  const names = queued.streams.filter((name) => !left(name))
  const sweep = names.filter(
    (name) => queued.kind === 'reconcile' || streams.get(name)?.inherited || streams.get(name)?.copied,
  )
  const startedSecond = pipeline.stripeSecondAtMost
  for (const name of queued.streams.filter(left))
    if (streams.get(name)?.copied) streams.doubt(name, pipeline.state.polling.watermark)
  for (const name of names) {
    // A run that is cut short leaves rows that its successor must check.
    streams.update(name, {
      inherited: true,
      ...(sweep.includes(name) && { trustedAfter: startedSecond }),
    })
  }
  pipeline.audit.add(SYSTEM, 'run.started', `run_${queued.number} (${queued.kind})`, queued.cause)
  return pipeline.runs.save({
    ...queued,
    stage: 'started',
    streams: names,
    sweep,
    doubted: names.filter((name) => streams.get(name)?.doubtedSince !== null),
    startedAt: Date.now(),
    startedSecond,
  })
}

async function attend(pipeline: Pipeline, found: Run): Promise<void> {
  if (!isOpen(found)) {
    unwrap(await callObject(() => objectOf(pipeline, found).discard(), 5 * BUDGET.timeoutMs))
    return pipeline.runs.update(found.number, { hasObject: false, active: false })
  }
  const run = found.stage === 'queued' ? pipeline.transact(() => begin(pipeline, found)) : found
  if (run.streams.length === 0) return closeRun(pipeline, run, 'completed')
  if (run.unanswered >= UNANSWERED_TO_STALL) {
    recordFailure(pipeline, 'run', transient('perennial', RUN_SILENT, `run_${run.number} does not report.`))
  }
  pipeline.runs.save({ ...run, active: true, hasObject: true, contactAt: Date.now(), unanswered: run.unanswered + 1 })
  const { id, incarnation } = pipeline.state
  const { number, streams, sweep, startedSecond } = run
  const spec = { pipeline: id, incarnation, number, streams, sweep, startedSecond }
  try {
    unwrap(await callObject(() => objectOf(pipeline, run).start(spec)))
  } catch (error) {
    // The job's own backoff says when to try again.
    pipeline.runs.update(number, { contactAt: 0, unanswered: run.unanswered })
    throw error
  }
}

function queueOwedRuns(pipeline: Pipeline): void {
  const owed = pipeline.mayRead
    ? owedStreams(pipeline).filter(({ name }) => familyHeldUntil(pipeline, name) <= Date.now())
    : []
  const names = (copied: boolean) => owed.filter((stream) => stream.copied === copied).map(({ name }) => name)
  if (names(false).length > 0) queueRun(pipeline, 'backfill', names(false), 'Streams that are not copied yet')
  if (names(true).length > 0) queueRun(pipeline, 'reconcile', names(true), 'Changes may have been missed')
}

/** Queues the runs that are owed, starts them in turn, restarts a silent one, and deletes the finished. */
export const runs: Job = {
  uses: [],
  always: true,
  dueAt(pipeline) {
    const owed = pipeline.mayRead ? owedStreams(pipeline).map(({ name }) => familyHeldUntil(pipeline, name)) : []
    const times = pipeline.runs.needingCare().map((run) => dueAt(pipeline, run))
    return earliest([...owed, ...times])
  },
  async run(pipeline) {
    pipeline.transact(() => queueOwedRuns(pipeline))
    for (const { number } of pipeline.runs.needingCare()) {
      const run = pipeline.runs.find(number)
      if (run && isDue(dueAt(pipeline, run))) await attend(pipeline, run)
    }
    return null
  },
}

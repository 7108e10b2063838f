import type { PipelineConfig } from '../../src/model/config.ts'
import type { RunView } from '../../src/model/views.ts'
import { childrenOf, familyOf, streamNamed, withParents } from '../../src/stripe/catalog/index.ts'
import { sum } from '../../src/sum.ts'
import { DAY } from '../../src/time.ts'
import { expandSubject } from '../reading/connection.ts'
import type { Report, ReportAnswer, StreamProgress } from '../run/report.ts'
import { SYSTEM } from '../shared/audit-log.ts'
import { observe, recordFailure } from './fault-desk.ts'
import { fileLetters } from './letter-desk.ts'
import type { Pipeline } from './pipeline.ts'
import { isDone, isOpen, type Run } from './tables/runs.ts'
import type { StreamState } from './tables/streams.ts'
import { streamOf } from './views/errors.ts'
import { unavailableBecause } from './views/streams.ts'

export const RUN_SILENT = 'run_silent'

/** When a stream of a run may go on. A child waits for its parent. */
export const familyHeldUntil = (pipeline: Pipeline, name: string) =>
  Math.max(...familyOf(name).map((member) => pipeline.holdOn(member) ?? 0))

export const isBeingRead = ({ runs }: Pipeline, name: string) =>
  runs.open().some((run) => run.stage === 'started' && run.streams.includes(name) && !isDone(run, name))

/** A parent's new version must come with its bound children, and the embedded ones cost nothing more. */
function closure(pipeline: Pipeline, names: string[]): string[] {
  const active = pipeline.streams.activeNames()
  const all = withParents(names).flatMap((name) => {
    const children = childrenOf(streamNamed(name), active).filter(({ parent }) => parent.bound || parent.list)
    return [name, ...children.map((child) => child.name)]
  })
  return [...new Set(all)].filter((name) => active.includes(name)).sort()
}

/** A run of the same kind that has not started yet takes the streams on, so that the queue stays short. */
export function queueRun(pipeline: Pipeline, kind: RunView['kind'], names: string[], cause: string): Run {
  const queued = pipeline.runs.open().find((run) => run.stage === 'queued' && run.kind === kind)
  if (queued) return pipeline.runs.save({ ...queued, streams: closure(pipeline, [...queued.streams, ...names]) })
  const number = pipeline.state.runCount + 1
  pipeline.update({ runCount: number })
  return pipeline.runs.save({
    number,
    kind,
    cause,
    stage: 'queued',
    streams: closure(pipeline, names),
    sweep: [],
    doubted: [],
    createdAt: Date.now(),
    startedAt: null,
    startedSecond: 0,
    finishedAt: null,
    active: false,
    contactAt: 0,
    unanswered: 0,
    report: null,
    hasObject: false,
  })
}

/** The streams that are owed a run, and are in none. */
export function owedStreams(pipeline: Pipeline): Readonly<StreamState>[] {
  const open = pipeline.runs.open()
  return pipeline.streams.active().filter((stream) => {
    const { name, copied, doubtedSince } = stream
    if ((copied && doubtedSince === null) || unavailableBecause(pipeline, stream)) return false
    if (open.some((run) => run.streams.includes(name) && !isDone(run, name))) return false
    if (familyOf(name).some((member) => isBeingRead(pipeline, member))) return false
    return !copied || familyOf(name).every((member) => pipeline.faults.of(expandSubject(member)).length === 0)
  })
}

const clearRunFaults = ({ faults }: Pipeline) => faults.remove(...faults.of('run'))

export function closeRun(pipeline: Pipeline, run: Run, stage: 'completed' | 'canceled'): void {
  pipeline.runs.save({ ...run, stage, finishedAt: Date.now() })
  pipeline.audit.add(SYSTEM, `run.${stage}`, `run_${run.number} (${run.kind})`)
  // No report is left to clear them.
  if (!pipeline.runs.open().some((other) => other.stage === 'started')) clearRunFaults(pipeline)
  if (stage === 'canceled' || run.kind !== 'reconcile') return
  // Drift says that an event was missed, so streams that have none, or were known to be behind, are left out.
  const rowsOf = ({ drift }: StreamProgress) => drift.missing + drift.stale + drift.extra
  const isNews = (name: string) => !streamNamed(name).relist && !run.doubted.includes(name)
  const drifted = (run.report?.streams ?? []).filter(
    (stream) => rowsOf(stream) > 0 && familyOf(stream.name).every(isNews),
  )
  const rows = sum(drifted.map(rowsOf))
  const streams = drifted.map(({ name }) => name)
  if (rows > 0) pipeline.update({ drift: { at: Date.now(), run: `run_${run.number}`, rows, streams } })
  else if (pipeline.state.drift?.streams.every((name) => run.streams.includes(name))) pipeline.update({ drift: null })
}

/** Takes streams out of the open runs. A run that is left with none is canceled. */
export function withdrawFromRuns(pipeline: Pipeline, names: string[]): void {
  for (const run of pipeline.runs.open()) {
    const streams = run.streams.filter((name) => !familyOf(name).some((member) => names.includes(member)))
    if (streams.length === 0) closeRun(pipeline, run, 'canceled')
    else if (streams.length < run.streams.length) pipeline.runs.save({ ...run, streams })
  }
}

function finishStream(pipeline: Pipeline, run: Run, { name, rows, drift, bare }: StreamProgress): void {
  const stream = pipeline.streams.get(name)
  if (!stream) return
  if (rows > 0) pipeline.streams.update(name, { unavailable: null })
  else if (unavailableBecause(pipeline, stream)) return
  const swept = run.sweep.includes(name)
  const lacksExpansion = familyOf(name).some((member) => pipeline.faults.of(expandSubject(member)).length > 0)
  pipeline.streams.update(name, {
    copied: true,
    inherited: false,
    doubtedSince: lacksExpansion || stream.doubtedAt > (run.startedAt ?? 0) ? stream.doubtedSince : null,
    rows: swept ? rows : stream.rows + drift.missing - drift.extra,
    verifiedAt: run.startedAt,
    trustedAfter: swept ? pipeline.stripeSecondAtMost : stream.trustedAfter,
    listedThrough: Math.max(stream.listedThrough, run.startedSecond - 2),
    relistOpenAt: stream.relistOpenAt ?? (streamNamed(name).relist && (run.startedAt ?? 0) + DAY),
  })
  // The refusal may be over by now, or its report lost.
  if (bare) pipeline.streams.doubt(name, Math.min(run.startedSecond, pipeline.state.polling.watermark))
}

/** A reconcile does not wait for a parked stream, which is owed another. A backfill waits, and keeps its checkpoints. */
function finishIfOver(pipeline: Pipeline, run: Run): void {
  const waiting = Object.keys(run.report?.waiting ?? {})
  const left = run.streams.filter((name) => !isDone(run, name) || waiting.includes(name))
  const isParked = (name: string) =>
    familyOf(name).some((member) => pipeline.faults.blocking(member)?.level === 'parked')
  if (left.length > 0 && (run.kind === 'backfill' || run.active || !left.every(isParked))) return
  for (const name of left) pipeline.streams.doubt(name, pipeline.state.polling.watermark)
  closeRun(pipeline, run, 'completed')
}

/** Takes in a run's report. `config` is null while the credentials cannot be opened. */
export function takeReport(pipeline: Pipeline, report: Report, config: PipelineConfig | null): ReportAnswer {
  const { epoch } = pipeline.state
  const before = pipeline.runs.find(report.number)
  if (before?.stage !== 'started') return { epoch, orders: null, over: true, watched: [] }

  // Reporting shows only that the run is there. A step or a slice that ends well shows that it works.
  if (pipeline.faults.of('run').some(({ failure }) => failure.code === RUN_SILENT)) clearRunFaults(pipeline)
  for (const observation of report.observations) {
    const { subject, failure } = observation
    if (!failure) clearRunFaults(pipeline)
    if (subject === 'run' && failure) recordFailure(pipeline, subject, failure)
    else if (before.streams.includes(streamOf(subject) ?? '')) observe(pipeline, observation)
  }
  fileLetters(pipeline, report.rejections)
  for (const landed of report.landed) pipeline.letters.closeSuperseded(landed)

  if (report.sentAt >= (before.report?.sentAt ?? 0)) {
    const { sentAt, requests, streams, waiting, active } = report
    const run = pipeline.runs.save({
      ...before,
      active,
      contactAt: Date.now(),
      unanswered: 0,
      report: { sentAt, requests, streams, waiting },
    })
    for (const stream of streams) {
      if (stream.phase === 'done' && run.streams.includes(stream.name) && !isDone(before, stream.name))
        finishStream(pipeline, run, stream)
    }
    finishIfOver(pipeline, run)
  }
  const run = pipeline.runs.find(report.number) ?? before
  const orders = config && isOpen(run) ? pipeline.orders(config, run.streams) : null
  return { epoch, orders, over: !isOpen(run), watched: pipeline.letters.watched() }
}

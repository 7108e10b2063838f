import type { Env } from '../../src/env.ts'
import { type Failure, unwrap } from '../../src/recovery/failure.ts'
import type { Landed } from '../../src/stripe/landed.ts'
import { EARLIEST_SECOND } from '../../src/sync/ranges.ts'
import type { SweepTask, Task } from '../../src/sync/task.ts'
import { SECOND } from '../../src/time.ts'
import type { PageWritten, StoredRow } from '../lane/lane.ts'
import type { Observation, Orders, SetAside } from '../reading/connection.ts'
import { TaskQueue } from '../reading/task-queue.ts'
import { type RunnerHost, TaskRunner } from '../reading/task-runner.ts'
import { callObject } from '../shared/call-object.ts'
import { type JsonTable, transact } from '../shared/json-table.ts'
import { Progress } from './progress.ts'
import type { ReportAnswer, RunSpec } from './report.ts'

const REPORT_EVERY_MS = 1 * SECOND
/** Finished streams are told of sooner, but not one by one. */
const NEWS_DELAY_MS = 200

export interface RunState {
  spec: RunSpec
  requests: number
  /** Slices that began and did not end. */
  crashes: number
}

/** A run's work while its object is in memory: it hosts the task runner, and keeps its pipeline informed. */
export class RunSession implements RunnerHost {
  readonly live = false
  readonly name: string
  readonly queue: TaskQueue
  readonly runner: TaskRunner
  readonly progress: Progress
  answer: ReportAnswer | null = null
  #env: Env
  #storage: DurableObjectStorage
  #state: JsonTable<RunState>
  #spec: RunSpec
  #observations: Observation[] = []
  #landed: Landed[] = []
  #requests: number
  #reportDueAt = 0
  #reporting: Promise<unknown> = Promise.resolve()

  constructor(env: Env, storage: DurableObjectStorage, state: JsonTable<RunState>, { spec, requests }: RunState) {
    this.#env = env
    this.#storage = storage
    this.#state = state
    this.#spec = spec
    this.#requests = requests
    this.name = `${spec.pipeline}:${spec.incarnation}:run-${spec.number}`
    this.queue = new TaskQueue(storage.sql)
    this.progress = new Progress(storage.sql, this.queue, spec)
    this.runner = new TaskRunner(env, this)
  }

  transact(work: () => void): void {
    transact(this.#storage, [this.#state, this.progress.streams], work)
  }

  /** Asks for fresh orders before any more is started. */
  askAgain(): void {
    this.#reportDueAt = 0
    this.runner.nudge()
  }

  async orders(): Promise<Orders | null> {
    if (this.progress.advance()) this.#reportDueAt = Math.min(this.#reportDueAt, Date.now() + NEWS_DELAY_MS)
    if (Date.now() >= this.#reportDueAt) await this.report(true)
    return this.answer?.orders ?? null
  }

  observe(observation: Observation): void {
    this.#observations.push(observation)
    this.#requests += observation.worked.includes('stripe') || observation.failure?.dependency === 'stripe' ? 1 : 0
    const wasHeld = this.answer?.orders?.holds[observation.subject] !== undefined
    if (wasHeld || (observation.failure && observation.failure.code !== 'throttled')) this.#reportDueAt = 0
  }

  flush(): Promise<void> {
    return this.report(true)
  }

  setAside(rejections: SetAside[]): Promise<void> {
    return this.report(true, rejections)
  }

  onWritten(_: Task, written: PageWritten): void {
    this.progress.record(written)
    const watched = new Set(this.answer?.watched)
    if (watched.size === 0) return
    const ids = Object.entries(written.landed.ids).map(([stream, ids]) => [
      stream,
      ids.filter((id) => watched.has(`${stream} ${id}`)),
    ])
    this.#landed.push({ ...written.landed, ids: Object.fromEntries(ids) })
  }

  onSwept(task: SweepTask, rows: StoredRow[]): Task[] {
    return this.progress.readsForUnseen(task, rows)
  }

  /** How the run itself is doing, as against one of its streams. No signal makes it stale, so it has no epoch. */
  noteSlice(failure: Failure | undefined): void {
    this.observe({ subject: 'run', epoch: -1, startedAt: Date.now(), worked: [], failure })
  }

  /** One at a time, so that orders never go back to older ones. */
  report(active: boolean, rejections: SetAside[] = []): Promise<void> {
    const sent = this.#reporting.then(() => this.#send(active, rejections))
    this.#reporting = Promise.allSettled([sent])
    return sent
  }

  async #send(active: boolean, rejections: SetAside[]): Promise<void> {
    const { pipeline, incarnation, number } = this.#spec
    const [observations, landed] = [[...this.#observations], [...this.#landed]]
    this.#reportDueAt = Date.now() + REPORT_EVERY_MS
    this.#state.update('run', { requests: this.#requests })
    const report = {
      ...this.progress.summary(this.answer?.orders?.connection.account.created ?? EARLIEST_SECOND),
      incarnation,
      number,
      sentAt: Date.now(),
      active,
      requests: this.#requests,
      observations,
      rejections,
      landed,
    }
    this.answer = unwrap(await callObject(() => this.#env.PIPELINE.getByName(pipeline).report(report)))
    this.#observations.splice(0, observations.length)
    this.#landed.splice(0, landed.length)
  }
}

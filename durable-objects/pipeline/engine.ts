import type { Env } from '../../src/env.ts'
import { DEPENDENCIES } from '../../src/recovery/failure.ts'
import { SYSTEM } from '../shared/audit-log.ts'
import { CRASHES_TO_SHOW, crashLoop } from '../shared/crash-loop.ts'
import { conditionsOf } from './conditions.ts'
import { attemptFor, recordFailure } from './fault-desk.ts'
import { reviewIncidents } from './incident-desk.ts'
import { JOB_NAMES, JOBS, type JobName } from './jobs/index.ts'
import { Pipeline } from './pipeline.ts'
import { type Schedule, Scheduler } from './scheduler.ts'
import { type Overview, overview } from './views/overview.ts'

/** Runs a pipeline's jobs when they are due, and draws the consequences of each change. */
export class Engine implements Schedule<JobName> {
  readonly names = JOB_NAMES
  readonly pipeline: Pipeline
  /** Set only while `settle` pumps, so that the jobs need not each work it out again. */
  #overview: Overview | null = null

  constructor(ctx: DurableObjectState, env: Env, alarmAt: number | null) {
    this.pipeline = new Pipeline(env, ctx.storage, new Scheduler(ctx, this, alarmAt))
  }

  dueAt(name: JobName, timer: number | null): number | null {
    const { pipeline } = this
    const job = JOBS[name]
    // Once teardown is under way, nothing else may touch what it is deleting.
    if (pipeline.scheduler.isRunning('teardown')) return null
    if (!job.always && pipeline.state.desired !== 'active') return null
    if (job.uses.length > 0 && pipeline.faults.stops(job.uses)) return null
    const at = job.dueAt ? job.dueAt(pipeline, timer, () => this.#overview ?? overview(pipeline)) : timer
    const heldUntil = pipeline.faults.retryAt(name)
    return at === null || !Number.isFinite(heldUntil) ? null : Math.max(at, heldUntil)
  }

  async run(name: JobName, crashes: number): Promise<number | null | undefined> {
    const { pipeline } = this
    if (crashes >= CRASHES_TO_SHOW) recordFailure(pipeline, name, crashLoop(`The job "${name}"`, crashes))
    const work = () => JOBS[name].run(pipeline, crashes)
    const outcome = await attemptFor(pipeline, name, work, () => DEPENDENCIES)
    return outcome.ok ? outcome.value : undefined
  }

  afterRun(): void {
    this.settle('start')
  }

  /** Follows every change: it logs a new status, opens and closes incidents, and schedules what is now due. */
  settle(how: Parameters<Scheduler<JobName>['pump']>[0]): void {
    const { pipeline } = this
    if (!pipeline.exists) return
    try {
      pipeline.transact(() => {
        // Polling alone is enough, so setup does not wait for an endpoint that Stripe refuses.
        if (pipeline.faults.blocking('webhook')) pipeline.update({ endpointSettled: true })
        const current = overview(pipeline)
        const { told } = pipeline.state
        const status = `${current.summary.status} (${current.summary.health})`
        if (status !== told.status) {
          pipeline.audit.add(
            SYSTEM,
            'status.changed',
            `${told.status} → ${status}`,
            current.summary.problems[0]?.message,
          )
          pipeline.updateTold({ status })
        }
        if (pipeline.scheduler.timerOf('teardown') === null) reviewIncidents(pipeline, conditionsOf(pipeline, current))
        this.#overview = current
      })
      pipeline.scheduler.pump(how)
    } finally {
      this.#overview = null
    }
  }
}

import { DurableObject } from 'cloudflare:workers'
import { MIGRATIONS } from '../../migrations/index.ts'
import type { Env } from '../../src/env.ts'
import { log } from '../../src/log.ts'
import { type Call, type Operation, operations, type PipelineOperationName } from '../../src/model/operations.ts'
import { conflict, notFound, type Reply } from '../../src/model/refusal.ts'
import { attempt, type Outcome, toFailure } from '../../src/recovery/failure.ts'
import { MINUTE } from '../../src/time.ts'
import type { Report, ReportAnswer } from '../run/report.ts'
import { hasTables, migrate } from '../shared/migrate.ts'
import { reply } from '../shared/reply.ts'
import { admit, create } from './commands/create.ts'
import { HANDLERS } from './commands/index.ts'
import { noticeDeploy } from './commands/signals.ts'
import { receiveEvent, type SignedEvent } from './commands/stripe-events.ts'
import { receiveUpdate } from './commands/updates-hook.ts'
import { Engine } from './engine.ts'
import { recordFailure } from './fault-desk.ts'
import { publish } from './jobs/directory.ts'
import type { Pipeline } from './pipeline.ts'
import { takeReport } from './run-desk.ts'
import { type Measures, measures } from './views/measures.ts'
import { pipelineView } from './views/overview.ts'

/** One connection. Every error is a state of it, and only deletion ends it. */
export class PipelineEntity extends DurableObject<Env> {
  #engine: Engine | null = null
  #changes: Promise<unknown> = Promise.resolve()

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env)
    if (!hasTables(ctx.storage)) return
    migrate(ctx.storage, MIGRATIONS.pipeline)
    ctx.blockConcurrencyWhile(async () => {
      this.#engine = new Engine(ctx, env, await ctx.storage.getAlarm())
    })
  }

  get #live(): Engine | null {
    return this.#engine?.pipeline.exists ? this.#engine : null
  }

  #require(): Engine {
    if (!this.#live) throw notFound('pipeline with this id')
    return this.#live
  }

  /** Changes wait on Stripe and on the directory, so they take turns. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#changes.then(work)
    this.#changes = Promise.allSettled([result])
    return result
  }

  async #whileLive<T>(work: (engine: Engine) => T | Promise<T>): Promise<T> {
    const engine = this.#require()
    try {
      return await work(engine)
    } catch (error) {
      // Teardown may have finished under it.
      this.#require()
      throw error
    }
  }

  #change<T>(work: (pipeline: Pipeline) => T | Promise<T>): Promise<T> {
    const workAndSettle = async (engine: Engine) => {
      try {
        return await work(engine.pipeline)
      } finally {
        engine.settle('start')
      }
    }
    return this.#inTurn(() => this.#whileLive(workAndSettle))
  }

  create(id: string, { body: { id: _, ...config }, ...call }: Call<'createPipeline'>): Promise<Reply> {
    const work = async () => {
      if (this.#live) throw conflict('id_taken', `id: there is a pipeline "${id}" already`)
      const state = await admit(this.env, id, config, call.origin)
      migrate(this.ctx.storage, MIGRATIONS.pipeline)
      const engine = new Engine(this.ctx, this.env, null)
      const { pipeline } = engine
      pipeline.transact(() => create(pipeline, state, config, call))
      this.#engine = engine
      engine.settle('start')
      // So that it is in the list by the time that the caller looks. The job of that name tries again if this fails.
      const published = await attempt(() => publish(pipeline))
      if (!published.ok) recordFailure(pipeline, 'directory', published.failure)
      return pipelineView(pipeline)
    }
    return reply(() => this.#inTurn(work), operations.createPipeline.status)
  }

  perform(name: PipelineOperationName, call: Call): Promise<Reply> {
    const { method, status }: Operation = operations[name]
    const handle = (pipeline: Pipeline) => HANDLERS[name](pipeline, call as never)
    const read = () => this.#whileLive<unknown>(({ pipeline }) => handle(pipeline))
    return reply(method === 'get' ? read : () => this.#change<unknown>(handle), status)
  }

  /** Gives an answer for each. They are stored in one turn, and so in one commit. */
  receiveEvents(events: SignedEvent[]): Promise<Reply[]> {
    const receive = async ({ pipeline }: Engine, event: SignedEvent) => {
      const answer = await receiveEvent(pipeline, event)
      // A drain that is going takes the event too, and has the alarm armed.
      if (!pipeline.scheduler.isRunning('drain')) pipeline.scheduler.pump('start', 'drain')
      return answer
    }
    return Promise.all(events.map((event) => reply(() => this.#whileLive((engine) => receive(engine, event)))))
  }

  receiveUpdate(body: string, headers: Record<string, string>): Promise<Reply> {
    return reply(() => this.#change((pipeline) => receiveUpdate(pipeline, body, headers)))
  }

  /** It only arms the alarm and never calls back, since calls that nest run out of depth. */
  report(report: Report): Promise<Outcome<ReportAnswer>> {
    return attempt(async () => {
      const opened = await attempt(() => this.#live?.pipeline.vault.config() ?? null)
      const engine = this.#live
      if (engine?.pipeline.state.incarnation !== report.incarnation)
        return { epoch: 0, orders: null, over: true, watched: [] }
      const { pipeline } = engine
      const answer = pipeline.transact(() => {
        if (!opened.ok) recordFailure(pipeline, 'run', opened.failure)
        return takeReport(pipeline, report, opened.ok ? opened.value : null)
      })
      engine.settle('arm')
      return answer
    })
  }

  /** The cron trigger's call: it notices a deploy, and re-arms an alarm that was lost. Gives the incarnation. */
  ping(): Promise<Outcome<string | null>> {
    return attempt(() => {
      const engine = this.#live
      if (!engine) return null
      const { pipeline } = engine
      pipeline.transact(() => noticeDeploy(pipeline))
      pipeline.scheduler.forgetAlarm(MINUTE)
      engine.settle('arm')
      return pipeline.state.incarnation
    })
  }

  measure(): Promise<Outcome<Measures | null>> {
    return attempt(() => this.#live && measures(this.#live.pipeline))
  }

  /** Never throws: the platform would give up after six retries. */
  alarm(): void {
    const engine = this.#live
    engine?.pipeline.scheduler.forgetAlarm()
    try {
      engine?.settle('alarm')
    } catch (error) {
      log('error', 'alarm_failed', { pipeline: engine?.pipeline.state.id, ...toFailure(error) })
      engine?.pipeline.scheduler.armBy(Date.now() + MINUTE)
    }
  }
}

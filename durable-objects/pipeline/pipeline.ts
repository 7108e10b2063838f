import type { Destination } from '../../src/destinations/destination.ts'
import { DestinationSlot } from '../../src/destinations/open.ts'
import type { Env } from '../../src/env.ts'
import type { PipelineConfig } from '../../src/model/config.ts'
import { modeOf } from '../../src/stripe/account.ts'
import type { Answer } from '../../src/stripe/answer.ts'
import { childrenOf, STREAMS, streamNamed } from '../../src/stripe/catalog/index.ts'
import { stripeFailure } from '../../src/stripe/errors.ts'
import { type Params, type StripeAccess, send, stripeBaseUrl } from '../../src/stripe/request.ts'
import type { Task } from '../../src/sync/task.ts'
import { SECOND, toSeconds } from '../../src/time.ts'
import { GateClient } from '../gate/gate-client.ts'
import { expandSubject, type Orders } from '../reading/connection.ts'
import { TaskQueue } from '../reading/task-queue.ts'
import { AuditLog } from '../shared/audit-log.ts'
import { JsonTable, transact } from '../shared/json-table.ts'
import type { JobName } from './jobs/index.ts'
import type { Scheduler } from './scheduler.ts'
import { DeadLetters } from './tables/dead-letters.ts'
import { ErrorLog } from './tables/error-log.ts'
import { Faults } from './tables/faults.ts'
import { Inbox } from './tables/inbox.ts'
import { Incidents } from './tables/incidents.ts'
import { Journal } from './tables/journal.ts'
import { Outbox } from './tables/outbox.ts'
import { Runs } from './tables/runs.ts'
import type { Polling, State } from './tables/state.ts'
import { Streams } from './tables/streams.ts'
import { Vault } from './vault.ts'

/** Less than this is the rounding of the Date header, and not worth a row written. */
const CLOCK_TOLERANCE_MS = 2 * SECOND

const STREAM_NAMES = STREAMS.map(({ name }) => name)

export const accessOf = (env: Env, { source }: PipelineConfig): StripeAccess => ({
  baseUrl: stripeBaseUrl(env),
  apiKey: source.stripe.api_key,
  stripeAccount: source.stripe.stripe_account,
})

/** One pipeline's tables and connections, which its jobs, commands and views share. */
export class Pipeline {
  readonly env: Env
  readonly storage: DurableObjectStorage
  readonly scheduler: Scheduler<JobName>
  readonly states: JsonTable<State>
  readonly streams: Streams
  readonly faults: Faults
  readonly tasks: TaskQueue
  readonly inbox: Inbox
  readonly journal: Journal
  readonly runs: Runs
  readonly letters: DeadLetters
  readonly incidents: Incidents
  readonly outbox: Outbox
  readonly audit: AuditLog
  readonly errors: ErrorLog
  readonly vault: Vault
  readonly slot: DestinationSlot
  /** Tells the task runner, if it is going, that there is more to do. */
  onTaskAdded = () => {}
  /** Set while a change of config holds a claim that the stored state does not show yet. */
  changing = false
  /** Set once teardown has deleted the storage. */
  erased = false

  constructor(env: Env, storage: DurableObjectStorage, scheduler: Scheduler<JobName>) {
    const { sql } = storage
    this.env = env
    this.storage = storage
    this.scheduler = scheduler
    this.states = new JsonTable(sql, 'state')
    this.streams = new Streams(sql)
    this.faults = new Faults(sql)
    this.tasks = new TaskQueue(sql)
    this.inbox = new Inbox(sql)
    this.journal = new Journal(sql)
    this.runs = new Runs(sql)
    this.letters = new DeadLetters(sql)
    this.incidents = new Incidents(sql)
    this.outbox = new Outbox(sql)
    this.audit = new AuditLog(sql)
    this.errors = new ErrorLog(sql)
    this.vault = new Vault(env, () => this.state.sealed)
    this.slot = new DestinationSlot(env)
  }

  get exists(): boolean {
    return !this.erased && this.states.get('pipeline') !== undefined
  }

  get state(): Readonly<State> {
    return this.states.get('pipeline') as State
  }

  /** Marks what is ours in Stripe and in the destination, and names our runs and lanes. */
  get owner(): string {
    return `${this.state.id}:${this.state.incarnation}`
  }

  get mode() {
    return modeOf(this.state.account.livemode)
  }

  get stripeNowMs(): number {
    return Date.now() + this.state.clockOffsetMs
  }

  /** A second that Stripe's clock has not yet passed. */
  get stripeSecondAtMost(): number {
    return toSeconds(this.stripeNowMs) + 1
  }

  update(changes: Partial<State>): void {
    this.states.update('pipeline', changes)
  }

  updatePolling(changes: Partial<Polling>): void {
    this.update({ polling: { ...this.state.polling, ...changes } })
  }

  updateTold(changes: Partial<State['told']>): void {
    this.update({ told: { ...this.state.told, ...changes } })
  }

  /** How the calls now in flight go then says nothing, since something may have been fixed meanwhile. */
  beginEpoch(): void {
    this.update({ epoch: this.state.epoch + 1 })
  }

  transact<T>(work: () => T): T {
    const cached = [this.states, this.streams, this.faults, this.runs, this.errors.counts, this.scheduler.timers]
    return transact(this.storage, cached, work)
  }

  noteClock(clockOffsetMs: number): void {
    if (Math.abs(clockOffsetMs - this.state.clockOffsetMs) > CLOCK_TOLERANCE_MS) this.update({ clockOffsetMs })
  }

  addTask(task: Task): void {
    this.tasks.add(task, this.state.clockOffsetMs)
    this.onTaskAdded()
  }

  async destination(): Promise<Destination> {
    return this.slot.open((await this.vault.config()).destination, this.state.account.id)
  }

  /** Makes one request through the account's gate. `subject` is whose request it is: each has one at a time. */
  async callStripe(
    subject: string,
    method: string,
    path: string,
    params?: Params,
    access?: StripeAccess,
  ): Promise<Answer> {
    const gate = new GateClient(this.env, `${this.owner}:${subject}`, true)
    const allowance = { account: this.state.account, rate: this.state.settings.source.stripe.rate_limit }
    const using = access ?? accessOf(this.env, await this.vault.config())
    return gate.withPermit(allowance, subject, async () => {
      const answer = await send(using, method, path, params)
      if (answer.response.status === 429) gate.noteFailure(subject, stripeFailure(answer.response, answer.text))
      if (answer.response.ok && !Number.isNaN(answer.clockOffsetMs)) this.noteClock(answer.clockOffsetMs)
      return answer
    })
  }

  /** Whether reads may be made at all. */
  get mayRead(): boolean {
    return this.state.desired === 'active' && this.state.prepared && !this.faults.stops(['stripe', 'destination'])
  }

  /** A write reaches the tables of the stream's children too, so it waits for those that setup is about to make. */
  isWritable(stream: string): boolean {
    if (!this.streams.get(stream)?.prepared) return false
    const isComing = (name: string) => {
      const child = this.streams.get(name)
      return child?.prepared === false && !child.skipped && this.faults.of(name).length === 0
    }
    return !childrenOf(streamNamed(stream), STREAM_NAMES).some(({ name }) => isComing(name))
  }

  /** When a stream's reads may go on, if they are held. */
  holdOn(stream: string): number | undefined {
    return this.isWritable(stream) ? this.faults.holdOn(stream) : Number.POSITIVE_INFINITY
  }

  /** `only` narrows them to a run's streams. */
  orders(config: PipelineConfig, only?: string[]): Orders | null {
    if (!this.mayRead) return null
    const { account, settings, clockOffsetMs } = this.state
    const streams = this.streams.activeNames().filter((name) => only?.includes(name) ?? true)
    const holds = streams.map((name) => [name, this.holdOn(name)]).filter(([, until]) => until !== undefined)
    return {
      epoch: this.state.epoch,
      holds: Object.fromEntries(holds),
      connection: {
        account,
        stripe: accessOf(this.env, config),
        destination: config.destination,
        rate: settings.source.stripe.rate_limit,
        retry: settings.retry,
        streams,
        bare: streams.filter((name) => this.faults.of(expandSubject(name)).length > 0),
        clockOffsetMs,
      },
    }
  }
}

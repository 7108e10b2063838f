import type { Env } from '../../src/env.ts'
import { BUDGET, STRIPE } from '../../src/limits.ts'
import { randomText } from '../../src/secrets/random.ts'
import { plan, type Step } from '../../src/sync/planner.ts'
import { endpointOf, type RangeTask, type Task } from '../../src/sync/task.ts'
import { GateClient, NO_BUDGET } from '../gate/gate-client.ts'
import { Backlogs } from './backlogs.ts'
import type { Orders } from './connection.ts'
import { type Flight, Flights } from './flights.ts'
import { type TaskHost, TaskStep } from './task-step.ts'

export interface RunnerHost extends TaskHost {
  /** Names its lanes, and its share of the account's budget. */
  name: string
  /** Asked before any task starts. Null says to start no more. */
  orders(): Promise<Orders | null>
}

/** A sweep takes CPU time, which a slice is as short of as calls. At these rates a slice has about 10 s of it. */
const SWEEP_CALLS = { fullStep: 100, perListedId: 1 / 10_000 }

const callsFor = (task: Task) =>
  task.kind === 'sweep' && task.afterId ? SWEEP_CALLS.fullStep + (task.listed ?? 0) * SWEEP_CALLS.perListedId : 2

/** Works through a task queue on lanes, as fast as the account's gate allows. Runs and pipelines both use it. */
export class TaskRunner {
  #env: Env
  #host: RunnerHost
  #gate: GateClient
  #flights = new Flights()
  #backlogs: Backlogs
  #changed = Promise.withResolvers<void>()
  #calls = 0

  constructor(env: Env, host: RunnerHost) {
    this.#env = env
    this.#host = host
    this.#backlogs = new Backlogs(host.queue, this.#flights)
    this.#gate = new GateClient(env, host.name, host.live)
  }

  /** Says that the queue or the orders may have changed. */
  nudge(): void {
    this.#changed.resolve()
  }

  /** Returns with nothing in flight: when nothing is due, the slice is used up, or the orders say to stop. */
  async runSlice(): Promise<void> {
    const endAt = Date.now() + BUDGET.sliceMs
    const pending = new Set<Promise<void>>()
    const crashes: unknown[] = []
    let last: Orders | null = null
    let started = false
    this.#calls = 0
    try {
      while (Date.now() < endAt && this.#calls < BUDGET.callsPerSlice && crashes.length === 0) {
        this.#changed = Promise.withResolvers()
        const orders = await this.#host.orders()
        if (!orders) break
        last = orders
        const plannedAt = Date.now()
        const retryInMs = await this.#startWhatFits(orders, (flight) => {
          const done = this.#fly(flight, orders)
            .catch((error) => void crashes.push(error))
            .finally(() => pending.delete(done))
          pending.add(done)
          started = true
        })
        if (retryInMs === null && this.#flights.size === 0) break
        await this.#waitForChange(retryInMs ?? this.#nextDueInMs(orders, plannedAt))
      }
    } finally {
      await Promise.all(pending)
      if (last) await this.#gate.release(last.connection)
    }
    if (crashes.length > 0) throw crashes[0]
    if (last && !started && (Date.now() >= endAt || this.#calls >= BUDGET.callsPerSlice)) this.#noteStarved(last)
  }

  async #fly(flight: Flight, orders: Orders): Promise<void> {
    this.#calls += callsFor(flight.task)
    const lane = () => this.#env.LANE.getByName(`${this.#host.name}:${flight.lane}`)
    const step = new TaskStep(this.#host, flight, orders, lane)
    try {
      const failure = await step.perform((bytes) => {
        this.#flights.markRead(flight, bytes)
        this.nudge()
      })
      if (failure) this.#gate.noteFailure(endpointOf(flight.task), failure)
    } finally {
      this.#flights.end(flight)
      this.nudge()
    }
  }

  /** Gives how long to wait for more permits, or null if no more are wanted. */
  async #startWhatFits(orders: Orders, fly: (flight: Flight) => void): Promise<number | null> {
    const { queue } = this.#host
    const { connection } = orders
    const flights = this.#flights
    if (flights.reading >= STRIPE.requestsInFlight) return null
    const streams = queue.streams()
    for (const stream of streams) if (!connection.streams.includes(stream)) queue.dropStream(stream)
    const start = ({ task, shrunk }: Step) => {
      if (shrunk) this.#split(shrunk, task as RangeTask)
      if (!flights.find(task)) fly(flights.begin(task, orders.holds[task.stream] !== undefined))
    }
    const planNow = () => {
      const backlogs = streams.map((stream) => this.#backlogs.of(stream, orders.holds[stream], Date.now()))
      return plan(backlogs, STRIPE.requestsPerEndpointPerSecond, connection.account.created, () => randomText(6))
    }

    const planned = planNow()
    const steps = planned.filter(({ task }) => task.kind !== 'sweep')
    for (const step of planned) if (step.task.kind === 'sweep' && flights.roomFor([step.task]) > 0) start(step)
    const most = steps.length > 0 ? flights.roomFor(steps.map(({ task }) => task)) : 0
    if (most <= 0) {
      await this.#gate.giveBack(connection, flights.reading)
      return null
    }
    this.#calls++
    const wanted = steps.map(({ task }) => endpointOf(task))
    const { granted, retryInMs } = await this.#gate.acquire(connection, wanted, most, flights.reading)

    // Pages arrived while the gate answered, so the permits go to what is best now.
    const permits = granted.map((index) => wanted[index])
    for (const step of permits.length > 0 ? planNow() : []) {
      const place = step.task.kind === 'sweep' ? -1 : permits.indexOf(endpointOf(step.task))
      if (place === -1) continue
      permits.splice(place, 1)
      start(step)
    }
    return granted.length < Math.min(most, steps.length) || permits.length > 0 ? retryInMs : null
  }

  #split(shrunk: RangeTask, older: RangeTask): void {
    const { queue } = this.#host
    this.#host.transact(() => {
      queue.put(shrunk)
      queue.put(older)
    })
    const flight = this.#flights.find(shrunk)
    if (flight) flight.task = shrunk
  }

  /** How long until there is more to start than there was at `since`. */
  #nextDueInMs({ holds }: Orders, since: number): number | null {
    const times = this.#host.queue.streams().map((stream) => this.#backlogs.growsAt(stream, holds[stream], since))
    const waitMs = Math.max(0, Math.min(...times) - Date.now())
    return waitMs < BUDGET.sliceMs ? waitMs : null
  }

  /** A whole slice without one permit is starvation, which shows as a stall if it lasts. */
  #noteStarved({ holds, epoch }: Orders): void {
    for (const subject of this.#host.queue.streams()) {
      if (this.#backlogs.of(subject, holds[subject], Date.now()).idle.length === 0) continue
      this.#host.observe({ subject, epoch, startedAt: Date.now(), worked: [], failure: NO_BUDGET })
    }
  }

  async #waitForChange(atMostMs: number | null): Promise<void> {
    if (atMostMs === null) return this.#changed.promise
    const timer = new AbortController()
    await Promise.race([this.#changed.promise, scheduler.wait(atMostMs, { signal: timer.signal })])
    timer.abort()
  }
}

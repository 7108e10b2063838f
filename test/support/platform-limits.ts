import { PLATFORM } from '../../src/limits.ts'
import { describeInstance } from './invocations.ts'

/** An answer is in memory at least twice: as text, and parsed. */
const COPIES_IN_MEMORY = 2
/** A query cannot be canceled, but D1 ends it after this long. */
const D1_LONGEST_QUERY_MS = 30_000
const WRITES_A_ROW = /^\s*(insert|replace|update)/i

const bytesOf = (value) => (typeof value === 'string' ? Buffer.byteLength(value) : (value?.byteLength ?? 8))

/** Notes each breach of a limit that Cloudflare enforces and local workerd does not. The call still goes through. */
export class PlatformLimits {
  /** A test may lower them. */
  limits = { ...PLATFORM }
  /** The first breach of each limit. */
  breaches = new Map()
  /** The most that each limit's measure has reached. */
  peaks = Object.fromEntries(Object.keys(PLATFORM).map((limit) => [limit, 0]))
  #counts = new WeakMap()
  #connections = new WeakMap()
  /** Bytes of answers, by the invocation that has them in memory. */
  #held = new Map()

  #check(limit, value, instance) {
    this.peaks[limit] = Math.max(this.peaks[limit], value)
    if (value <= this.limits[limit] || this.breaches.has(limit)) return
    this.breaches.set(limit, `${describeInstance(instance)} reached ${value}, and ${limit} is ${this.limits[limit]}`)
  }

  #count(limit, invocation) {
    const counts = this.#counts.get(invocation) ?? {}
    counts[limit] = (counts[limit] ?? 0) + 1
    this.#counts.set(invocation, counts)
    this.#check(limit, counts[limit], invocation.instance)
  }

  onEnter({ depth, instance }) {
    this.#check('callDepth', depth, instance)
  }

  onEnd(invocation) {
    this.#held.delete(invocation)
  }

  /** An object that dies frees its memory. */
  onCrash({ binding, name }) {
    for (const invocation of this.#held.keys()) {
      if (invocation.instance.binding === binding && invocation.instance.name === name) invocation.end()
    }
  }

  onConnect(instance, connection) {
    const open = [...(this.#connections.get(instance) ?? []), connection].filter(({ endsAt }) => endsAt > Date.now())
    this.#connections.set(instance, open)
    this.#check('connectionsPerObject', open.length, instance)
  }

  onStore(instance, { sql, params }) {
    const sizes = params.map(bytesOf)
    const bytes = WRITES_A_ROW.test(sql) ? sizes.reduce((sum, size) => sum + size, 0) : Math.max(0, ...sizes)
    this.#check('valueBytes', bytes, instance)
  }

  async around({ kind, invocation, statements }, proceed) {
    const { instance } = invocation
    if (kind === 'postgres' || kind === 'close') return proceed()
    // workerd charges work that outlives its invocation to the object's newest.
    const payer = invocation.ended ? instance.newest : invocation
    this.#count('subrequestsPerInvocation', payer)
    if (kind === 'object') return proceed()
    if (kind === 'd1') {
      this.#count('d1QueriesPerInvocation', payer)
      // A statement's parameter holds many rows, each smaller than it.
      for (const { params } of statements) this.#check('valueBytes', Math.max(0, ...params.map(bytesOf)), instance)
    }
    const connection = { endsAt: kind === 'd1' ? Date.now() + D1_LONGEST_QUERY_MS : Infinity }
    this.onConnect(instance, connection)
    try {
      const result = await proceed()
      return kind === 'fetch' && result.body ? this.#metered(result, invocation) : result
    } finally {
      connection.endsAt = 0
    }
  }

  /** Counts a body as it is read, until its invocation ends. Work that outlives one holds an answer at a time. */
  #metered(response, invocation) {
    const reader = response.body.getReader()
    const pull = async (controller) => {
      const { done, value } = await reader.read()
      if (done) return controller.close()
      if (!invocation.ended) this.#held.set(invocation, (this.#held.get(invocation) ?? 0) + value.length)
      const bytes = this.#held.values().reduce((sum, held) => sum + held, 0)
      this.#check('isolateBytes', bytes * COPIES_IN_MEMORY, invocation.instance)
      controller.enqueue(value)
    }
    const cancel = (reason) => reader.cancel(reason)
    return new Response(new ReadableStream({ type: 'bytes', pull, cancel }, { highWaterMark: 0 }), response)
  }
}

import { env } from 'cloudflare:workers'
import { onTestFinished } from 'vitest'
import { SECOND } from '../../../src/time.ts'
import { onConstruction } from '../../support/on-construction.ts'
import { CLASSES } from '../../support/outside-calls.ts'
import { Replacements } from '../../support/replacements.ts'

/** Stepped time passes only in sleeps, so these two stand in for the time that the platform would take. */
const D1_CALL_MS = 25
const OBJECT_CALL_MS = 5

const tableIn = (sql) => {
  const [, verb, table] = sql.match(/\b(insert|update|delete)\s+(?:or \w+\s+)?(?:into\s+|from\s+)?"?(\w+)/i) ?? []
  return verb && !/^\s*(create|alter)/i.test(sql) ? `${table} ${verb.toLowerCase()}` : 'schema'
}

/** Counts what Cloudflare bills, from outside the Worker: `rows`, `requests` and `seconds`, each by what caused it. */
export class Meter {
  #clock
  #usage = { rows: {}, requests: {}, seconds: {} }
  #cursors = []
  #activity = new WeakMap()
  #replacements = new Replacements()

  constructor(clock) {
    this.#clock = clock
    this.#replacements.defer(onConstruction((binding, state) => this.#watchState(CLASSES[binding].name, state)))
    for (const ObjectClass of Object.values(CLASSES)) this.#watchMethods(ObjectClass)
    this.#watchD1()
    onTestFinished(() => this.#replacements.restore())
  }

  async measure(work) {
    this.#take()
    await work()
    return this.#take()
  }

  #take() {
    // A cursor's count is final only once it has been read to its end.
    for (const { name, cursor } of this.#cursors.splice(0)) this.#add('rows', name, cursor.rowsWritten)
    const usage = this.#usage
    this.#usage = { rows: {}, requests: {}, seconds: {} }
    return usage
  }

  #add(kind, name, amount) {
    if (amount > 0) this.#usage[kind][name] = (this.#usage[kind][name] ?? 0) + amount
  }

  #around(target, method, wrapper) {
    const original = target[method]
    this.#replacements.replace(target, {
      [method](...args) {
        return wrapper(() => original.apply(this, args), args, this)
      },
    })
  }

  #watchD1() {
    const texts = new WeakMap()
    this.#around(env.DB, 'prepare', (prepare, [sql]) => {
      const statement = prepare()
      const bind = statement.bind.bind(statement)
      statement.bind = (...params) => {
        const bound = bind(...params)
        texts.set(bound, sql)
        return bound
      }
      return statement
    })
    this.#around(env.DB, 'batch', async (batch, [statements]) => {
      const results = await batch()
      for (const [index, { meta }] of results.entries()) {
        this.#add('rows', `D1 ${tableIn(texts.get(statements[index]))}`, meta.rows_written)
      }
      await this.#clock.sleep(D1_CALL_MS)
      return results
    })
  }

  #watchMethods({ name, prototype }) {
    for (const method of Object.getOwnPropertyNames(prototype).filter((method) => method !== 'constructor')) {
      this.#around(prototype, method, (call, _, { ctx }) => {
        this.#add('requests', `${name}.${method}`, 1)
        this.#add('seconds', name, OBJECT_CALL_MS / SECOND)
        const result = call()
        if (result instanceof Promise) this.#busyUntil(name, ctx, this.#withCallbacks(name, ctx, result))
        return result
      })
    }
  }

  /** A function in a call's result is part of that request, and keeps the object busy while it runs. */
  async #withCallbacks(name, state, result) {
    const { value } = (await result) ?? {}
    for (const [key, callback] of Object.entries(value ?? {})) {
      if (typeof callback === 'function') value[key] = (...args) => this.#busyUntil(name, state, callback(...args))
    }
  }

  #watchState(name, state) {
    if (this.#activity.has(state)) return
    this.#activity.set(state, { pending: 0, since: 0 })
    this.#around(state.storage.sql, 'exec', (exec, [sql, key]) => {
      const cursor = exec()
      const table = tableIn(sql)
      this.#cursors.push({ name: `${name} ${table}${table.startsWith('timers') ? ` (${key})` : ''}`, cursor })
      return cursor
    })
    this.#around(state.storage, 'setAlarm', (setAlarm) => {
      this.#add('rows', `${name} setAlarm`, 1)
      return setAlarm()
    })
    this.#around(state, 'waitUntil', (waitUntil, [promise]) => {
      this.#busyUntil(name, state, Promise.resolve(promise))
      return waitUntil()
    })
  }

  /** Time in which an object does several things is counted once. */
  #busyUntil(name, state, promise) {
    const activity = this.#activity.get(state)
    if (activity.pending++ === 0) activity.since = this.#clock.now
    const done = () => {
      if (--activity.pending === 0) this.#add('seconds', name, (this.#clock.now - activity.since) / SECOND)
    }
    promise.then(done, done)
    return promise
  }
}

// Takes the place of the `postgres` package in tests. It is the real driver, with its transactions made visible.
import driver from '../../node_modules/postgres/src/cf.js'
import { callOut, invocations, layers, outside } from './invocations.ts'

export * from '../../node_modules/postgres/src/cf.js'

export default function postgres(url, options) {
  // The driver's own timers and sockets belong to no invocation.
  // Its wait before a redial is in real time, which a stepped hour may not outlast.
  const pool = outside(() => driver(url, { ...options, backoff: 0 }))
  const instance = invocations.getStore()?.instance
  if (!instance) return pool
  const { begin, end } = pool
  // Unlike the pool, this counts a socket as open while it idles.
  const connection = { endsAt: 0 }
  let ended = false
  function connect() {
    // The driver refuses a query on a pool that has ended, and opens no socket for it.
    if (ended || connection.endsAt > 0) return
    connection.endsAt = Infinity
    for (const layer of layers) layer.onConnect?.(instance, connection)
  }

  pool.begin = (mode, build) => {
    const statements = []
    build({ unsafe: (sql, params) => statements.push({ sql, params }) })
    return callOut({ kind: 'postgres', statements }, () => {
      connect()
      return outside(() => begin(mode, build))
    })
  }
  pool.end = (...args) => {
    ended = true
    connection.endsAt = 0
    return callOut({ kind: 'close' }, () => outside(() => end(...args)))
  }
  return pool
}

Object.assign(postgres, driver)

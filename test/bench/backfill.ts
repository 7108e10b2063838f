import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { sum } from '../../src/sum.ts'
import { fill, floorOf, LISTS, objectsIn } from './accounts.ts'
import { assertExact, countRows } from './databases.ts'
import { millisecondsOf, percentile, seconds } from './timing.ts'

/** Until Stripe's limits have forgotten the backfill, and the spans of its last reads are past. */
const REST_MS = 3000

/** Every request to Stripe in the meantime counts, those of setup and polling too. */
async function againstFloor(rig, account, work) {
  const before = rig.stripe.requests.length
  const ms = await millisecondsOf(work)
  const requests = rig.stripe.requests.slice(before)
  const throttled = requests.filter(({ status }) => status === 429).length
  const floor = floorOf(account)
  const figures = [
    `${objectsIn(account)} objects in ${seconds(ms)}`,
    `${(ms / 1000 / floor.seconds).toFixed(2)}× the floor of ${floor.seconds.toFixed(2)} s`,
    `${requests.length} requests, ${(requests.length / floor.requests).toFixed(2)}× the minimum of ${floor.requests}`,
    `${((100 * throttled) / requests.length).toFixed(1)}% throttled`,
  ]
  return { ms, figures }
}

export async function backfill(rig) {
  const { scale, collect } = rig.options
  const account = fill(rig.stripe.addAccount(), rig.name, scale)
  const inspector = await rig.inspector()
  const copy = () => againstFloor(rig, account, () => rig.sync('main', account))
  const { result, samples } = await rig.profiled(() => inspector.watchHeap(copy, { collect }))
  await assertExact(rig.database, account, LISTS)
  const garbage = collect ? 'without garbage' : 'with garbage'
  const megabytes = (share) => `${Math.round(percentile(samples, share) / 1e6)} MB`
  rig.report(...result.figures, `heap ${garbage}: median ${megabytes(0.5)}, peak ${megabytes(1)} (n=${samples.length})`)
}

/** For each table, the SQL that is true of a row written from now on. */
async function writtenLater(database) {
  const conditions = LISTS.map(async (list) => {
    const query = `select max(_span_to) as span, cast(max(_updated_at) as text) as time from ${list}`
    const [{ span, time }] = await database.query(query)
    return [list, `_span_to > ${span} or _updated_at > '${time}'`]
  })
  return Promise.all(conditions)
}

export async function reconcile(rig) {
  const { database } = rig
  const account = fill(rig.stripe.addAccount(), 'growing', rig.options.scale)
  const backfillMs = await millisecondsOf(() => rig.sync('main', account))
  await sleep(REST_MS)
  const conditions = await writtenLater(database)

  const run = async () => assert.deepEqual((await rig.reconcile('main')).drift, { missing: 0, stale: 0, extra: 0 })
  const { ms, figures } = await rig.profiled(() => againstFloor(rig, account, run))
  const written = sum(await Promise.all(conditions.map((each) => countRows(database, ...each))))
  await assertExact(database, account, LISTS)
  rig.report(
    ...figures,
    `${(ms / backfillMs).toFixed(2)}× the backfill's ${seconds(backfillMs)}`,
    `${written} object rows written`,
  )
}

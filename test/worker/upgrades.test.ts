import { runInDurableObject } from 'cloudflare:test'
import { env } from 'cloudflare:workers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { migrate } from '../../durable-objects/shared/migrate.ts'
import { MIGRATIONS } from '../../migrations/index.ts'
import { HOUR, MINUTE } from '../../src/time.ts'
import { dumpObject, restoreStorage } from '../support/storage-dump.ts'
import { WORKER_ORIGIN } from '../support/world.ts'
import { API_KEY, changeWhilePaused, frozenWorld, STORAGE_VERSION, WEBHOOK_SECRET } from '../upgrade/frozen-world.ts'

const DUMPS = import.meta.glob('../upgrade/version-*/*.sql', { eager: true, import: 'default' })
const VERSIONS = Array.from({ length: STORAGE_VERSION }, (_, index) => index + 1)

async function open(version, situation) {
  const dump = DUMPS[`../upgrade/version-${version}/${situation}.sql`]
  if (!dump) throw new Error(`Version ${version} has no dump "${situation}". Run: npm run freeze-storage`)
  const world = frozenWorld()
  await restoreStorage(world, dump)
  // Past every time in the dump, as after a deploy.
  world.clock.moveTo(world.clock.now + HOUR / 2)
  return world
}

/** The fake's other fields may have changed since the dump was made. */
async function expectCurrent(world) {
  await world.untilStatus('ready')
  await world.settle()
  const namesOf = (objects) => Object.fromEntries(objects.map(({ id, name }) => [id, name]))
  for (const table of ['customers', 'products']) {
    expect(namesOf(await world.db.objects(table))).toEqual(namesOf(world.account.truth(table)))
  }
  expect(await world.pipeline()).toMatchObject({ health: 'ok', problems: [], inbox_depth: 0 })
}

async function expectLive(world) {
  world.account.create('customers', { name: 'After the upgrade' })
  const target = { url: `${WORKER_ORIGIN}/webhooks/main`, secret: WEBHOOK_SECRET }
  expect((await world.stripe.send(world.account.events.at(-1), target)).status).toBe(200)
  await expectCurrent(world)
  expect((await world.api.ok('GET', '/pipelines')).data).toMatchObject([{ id: 'main', status: 'ready' }])
}

describe.each(VERSIONS)('storage of version %i', (version) => {
  test('a backfill goes on from its checkpoint', async () => {
    const world = await open(version, 'mid-backfill')
    expect((await world.pipeline()).status).toBe('backfill')
    await expectCurrent(world)
    // The older part of the list may have been split off, and so have no cursor.
    const newest = world.stripe.requestsTo('/v1/customers').filter(({ params }) => !params.created?.lte)
    expect(newest.map(({ params }) => params.starting_after)).toEqual(['cus_5'])
    expect((await world.api.ok('GET', '/pipelines/main/runs')).data).toMatchObject([{ status: 'completed' }])
    await expectLive(world)
  })

  test('a parked pipeline stays parked through the deploy, and a new key resumes it', async () => {
    const world = await open(version, 'parked')
    world.stripe.keys.get(API_KEY).expired = true
    await world.cron()
    await world.advance(MINUTE)
    expect(await world.pipeline()).toMatchObject({ status: 'error', error: { failure_type: 'auth_error' } })
    await world.api.ok('PATCH', '/pipelines/main', { source: { stripe: { api_key: world.account.key } } })
    await expectLive(world)
    expect((await world.api.ok('GET', '/pipelines/main/incidents?status=all')).data).toMatchObject([
      { kind: 'parked', status: 'resolved' },
    ])
  })

  test('an event that was acknowledged before the deploy is applied after it', async () => {
    const world = await open(version, 'paused')
    changeWhilePaused(world, { emit: false })
    await world.api.ok('PATCH', '/pipelines/main', { desired_status: 'active' })
    await expectCurrent(world)
    expect(world.stripe.requestsTo(/^\/v1\/customers/)).toEqual([])
  })
})

describe('a further migration', () => {
  function addMigration(store, sql) {
    MIGRATIONS[store].push(sql)
    onTestFinished(() => MIGRATIONS[store].pop())
  }

  test('is applied once to each store, and the backfill carries on', async () => {
    const world = await open(STORAGE_VERSION, 'mid-backfill')
    for (const store of Object.keys(MIGRATIONS))
      addMigration(store, 'create table later (n integer);\ninsert into later values (1);')
    await world.deploy()
    await world.cron()
    const hold = world.stripe.hold('/v1/customers')
    await world.until(() => hold.waiting > 0)
    for (const binding of ['PIPELINE', 'RUN', 'GATE', 'DIRECTORY']) {
      const dump = await dumpObject(world.objects(binding)[0].stub())
      expect(dump.match(/insert into "later"/g), binding).toHaveLength(1)
    }
    hold.release()
    await expectCurrent(world)
    await world.deploy()
    await world.cron()
    await expectLive(world)
    expect(await world.d1.query('select n from later')).toEqual([{ n: 1 }])
  })

  test('that fails half way leaves the storage as it was', async () => {
    await open(STORAGE_VERSION, 'paused')
    const stub = env.PIPELINE.getByName('main')
    const before = await dumpObject(stub)
    const broken = [...MIGRATIONS.pipeline, 'delete from inbox; insert into absent values (1);']
    await runInDurableObject(stub, (_, { storage }) => expect(() => migrate(storage, broken)).toThrow(/absent/))
    expect(await dumpObject(stub)).toBe(before)
  })
})

// `npm run freeze-storage` writes what today's code stores to version-N/, for test/worker/upgrades.test.ts to open.
// Run it after adding a migration. The dumps of a version that was released must stay as they are.

import { env } from 'cloudflare:workers'
import { expect, test } from 'vitest'
import { MINUTE } from '../../src/time.ts'
import { dumpStorage } from '../support/storage-dump.ts'
import { WORKER_ORIGIN } from '../support/world.ts'
import { API_KEY, changeWhilePaused, frozenWorld, STORAGE_VERSION, WEBHOOK_SECRET } from './frozen-world.ts'

const PIPELINE = { streams: ['customers', 'products'], stripe: { api_key: API_KEY, webhook_secret: WEBHOOK_SECRET } }

const freeze = async (world, name) =>
  expect(await dumpStorage(world)).toMatchFileSnapshot(`version-${STORAGE_VERSION}/${name}.sql`)

test('mid-backfill', async () => {
  const world = frozenWorld()
  // Short pages keep the dump small.
  world.hosts.set(new URL(env.STRIPE_API_BASE).origin, (request, signal) =>
    world.stripe.fetch(new Request(request.url.replace('limit=100', 'limit=5'), request), signal),
  )
  const hold = world.stripe.hold('/v1/customers', { skip: 1 })
  await world.createPipeline(PIPELINE)
  await world.until(async () => hold.waiting > 0 && (await world.db.count('products')) === 1)
  expect(await world.db.count('customers')).toBe(5)
  await freeze(world, 'mid-backfill')
})

test('parked, and then paused with an event in the inbox', async () => {
  const world = frozenWorld()
  await world.sync(PIPELINE)
  world.stripe.keys.get(API_KEY).expired = true
  await world.untilStatus('error')
  await world.advance(MINUTE)
  await freeze(world, 'parked')

  // A pipeline that Stripe has parked still applies events, and a paused one does not.
  await world.api.ok('PATCH', '/pipelines/main', { desired_status: 'paused' })
  changeWhilePaused(world)
  await world.stripe.send(world.account.events.at(-1), {
    url: `${WORKER_ORIGIN}/webhooks/main`,
    secret: WEBHOOK_SECRET,
  })
  await world.settle()
  expect((await world.pipeline()).inbox_depth).toBe(1)
  await freeze(world, 'paused')
})

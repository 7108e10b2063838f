import { MIGRATIONS } from '../../migrations/index.ts'
import { DAY, SECOND } from '../../src/time.ts'
import { World } from '../support/world.ts'

// Every dump was made against this account, so nothing here may change.
export const API_KEY = 'sk_live_frozen'
export const WEBHOOK_SECRET = 'whsec_frozen'
const CUSTOMERS = 12

/** It goes up by one with each migration, of any store. */
export const STORAGE_VERSION = Object.values(MIGRATIONS).reduce((version, { length }) => version + length - 1, 1)

export function frozenWorld() {
  const world = new World({ account: { id: 'acct_frozen' } })
  const { stripe, account } = world
  stripe.keys.set(API_KEY, { secret: API_KEY, account, denied: new Set() })
  for (let n = 1; n <= CUSTOMERS; n++) {
    const created = stripe.seconds() - (n * DAY) / SECOND
    account.create('customers', { id: `cus_${n}`, name: `Customer ${n}`, created }, { emit: false })
  }
  account.create('products', { id: 'prod_1', name: 'Product 1', created: stripe.seconds() - 100 }, { emit: false })
  return world
}

/** The change whose event waits in a paused pipeline's inbox. */
export const changeWhilePaused = ({ account }, options) =>
  account.update('customers', 'cus_1', { name: 'Changed while paused' }, options)

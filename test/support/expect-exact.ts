import { expect } from 'vitest'
import { compareTable } from './table-comparison.ts'

/** Fails unless the table equals Stripe. */
export async function expectExactTable(database, account, name) {
  const { stored, expected, ...drift } = await compareTable(database, account, name)
  expect(drift, `the ids in ${name}`).toEqual({ missing: [], extra: [] })
  expect(stored.length, `the rows in ${name}`).toBe(expected.length)
  for (const [index, object] of expected.entries()) expect(stored[index], `${name} ${object.id}`).toEqual(object)
}

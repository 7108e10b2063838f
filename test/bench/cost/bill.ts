import { sum } from '../../../src/sum.ts'

const OBJECT_GB = 0.128

/** Dollars for one of each on the paid plan, beyond the included amounts. */
const PRICES = { rows: 1 / 1e6, requests: 0.15 / 1e6, seconds: (12.5 / 1e6) * OBJECT_GB }
const UNITS = { rows: 'rows written', requests: 'object requests', seconds: 'object seconds' }

/** Smaller items are in the totals only. */
const LEAST_SHARE_SHOWN = 0.002

const whole = (number) => Math.round(number).toLocaleString('en-US')
const dollars = (amount) => `$${amount.toFixed(amount < 1 ? 4 : 2)}`

/** One line of totals, then the items, the dearest first. Each part is a measured usage and how often it recurs. */
export function bill(title, ...parts) {
  const amounts = parts.flatMap(({ usage, times }) =>
    Object.entries(usage).flatMap(([kind, byName]) =>
      Object.entries(byName).map(([name, amount]) => ({ kind, name, amount: amount * times })),
    ),
  )
  const items = [...Map.groupBy(amounts, ({ kind, name }) => `${kind} ${name}`).values()].map((same) => {
    const amount = sum(same.map((each) => each.amount))
    return { ...same[0], amount, price: amount * PRICES[same[0].kind] }
  })
  const total = sum(items.map(({ price }) => price))
  const totals = Object.entries(UNITS).map(
    ([kind, unit]) => `${whole(sum(items.filter((item) => item.kind === kind).map(({ amount }) => amount)))} ${unit}`,
  )
  const lines = items
    .filter(({ price }) => price >= total * LEAST_SHARE_SHOWN)
    .sort((a, b) => b.price - a.price)
    .map(({ kind, name, amount, price }) =>
      [dollars(price).padStart(10), whole(amount).padStart(11), UNITS[kind].padEnd(15), name].join('  '),
    )
  return [`cost, ${title}: ${dollars(total)}; ${totals.join(', ')}`, ...lines].join('\n')
}

/** @jsxImportSource hono/jsx */
/** @jsxRuntime automatic */
import type { ActivityView } from '../../model/views.ts'
import { sum } from '../../sum.ts'
import { count, duration, utc } from '../format.ts'
import { Card, Empty } from '../ui/blocks.tsx'
import { Switch } from '../ui/table.tsx'

export const CHART_HOURS = ['1', '6', '24'] as const

const HEIGHT = 100

interface ChartProps {
  name: string
  bars: ActivityView['buckets']
  measure: 'events' | 'max_lag_seconds'
  format: (value: number) => string
  figure: string
}

function Chart({ name, bars, measure, format, figure }: ChartProps) {
  const peak = Math.max(1, ...bars.map((bar) => bar[measure]))
  return (
    <figure class={`chart ${measure}`}>
      <figcaption class="row spread">
        <span class="muted">{name}</span>
        <b>{figure}</b>
      </figcaption>
      <svg
        viewBox={`0 0 ${bars.length} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${name}: ${figure}`}
      >
        {bars.map((bar, index) => {
          const height = bar[measure] && Math.max(2, Math.round((bar[measure] / peak) * HEIGHT))
          return (
            <g>
              <title>{`${format(bar[measure])} at ${utc(bar.at)}`}</title>
              <rect class="slot" x={index} width={1} height={HEIGHT} />
              <rect x={index + 0.15} width={0.7} y={HEIGHT - height} height={height} />
            </g>
          )
        })}
      </svg>
    </figure>
  )
}

export function Activity({ activity, hours }: { activity: ActivityView; hours: string }) {
  const bars = activity.buckets
  const events = sum(bars.map((bar) => bar.events))
  const worstLag = Math.max(...bars.map((bar) => bar.max_lag_seconds))
  return (
    <Card
      id="activity"
      title="Activity"
      aside={<Switch parameter="hours" values={CHART_HOURS} current={hours} suffix="h" />}
    >
      {events === 0 ? (
        <Empty title="No events in this time">Changes made in Stripe show here as they are applied.</Empty>
      ) : (
        <div class="body stack tight">
          <Chart name="Events applied" bars={bars} measure="events" format={count} figure={count(events)} />
          <Chart name="Worst lag" bars={bars} measure="max_lag_seconds" format={duration} figure={duration(worstLag)} />
          <p class="row spread muted small">
            <span>{hours}h ago</span>
            <span>now</span>
          </p>
        </div>
      )}
    </Card>
  )
}

export function Reads({ reads }: { reads: ActivityView['stripe_reads'] }) {
  const { last_30_days: spent, minimum_allowance: allowance } = reads
  return (
    <Card id="reads" title="Stripe reads" aside={<span class="muted small">Last 30 days</span>}>
      <div class="body stack tight">
        <p>
          <b>{count(spent)}</b> <span class="muted">of at least {count(allowance)}</span>
        </p>
        <progress
          class={spent > allowance * 0.8 ? 'warn' : undefined}
          max={allowance}
          value={spent}
          aria-label="Reads against the minimum allowance"
        />
        <p class="muted small">
          Stripe allows 500 reads a transaction, and never fewer than {count(allowance)} a month. This counts all of
          this deployment's pipelines on the account.
        </p>
      </div>
    </Card>
  )
}

import { STRIPE } from '../../../src/limits.ts'
import { iso } from '../../../src/model/fields.ts'
import type { ActivityView } from '../../../src/model/views.ts'
import { HOUR, SECOND, toSeconds } from '../../../src/time.ts'
import { gateOf } from '../../gate/gate-client.ts'
import { callObject } from '../../shared/call-object.ts'
import type { Pipeline } from '../pipeline.ts'

const BUCKETS = 60

export const recentReads = ({ env, state }: Pipeline) => callObject(() => gateOf(env, state.account).recentReads())

export async function activityView(pipeline: Pipeline, hours: number): Promise<ActivityView> {
  const seconds = toSeconds(hours * HOUR) / BUCKETS
  const first = (Math.floor(toSeconds(pipeline.stripeNowMs) / seconds) - BUCKETS + 1) * seconds
  const totals = pipeline.journal.totals(first, seconds)
  return {
    bucket_seconds: seconds,
    buckets: Array.from({ length: BUCKETS }, (_, index) => first + index * seconds).map((start) => ({
      at: iso(start * SECOND),
      events: totals.get(start)?.events ?? 0,
      max_lag_seconds: totals.get(start)?.lag ?? 0,
    })),
    stripe_reads: { last_30_days: await recentReads(pipeline), minimum_allowance: STRIPE.minimumReadsPerMonth },
  }
}

import { toSeconds } from '../../../src/time.ts'
import type { Pipeline } from '../pipeline.ts'
import { recentReads } from './activity.ts'

export interface Measures {
  inboxDepth: number
  queuedReads: number
  stripeReads: number
  errors: { type: string; count: number }[]
  drift: number
  eventsAgeSeconds: number
}

export const measures = async (pipeline: Pipeline): Promise<Measures> => ({
  inboxDepth: pipeline.inbox.depth(),
  queuedReads: pipeline.tasks.count(),
  errors: pipeline.errors.counts.all(),
  drift: pipeline.state.drift?.rows ?? 0,
  eventsAgeSeconds: toSeconds(pipeline.stripeNowMs) - pipeline.state.polling.watermark,
  stripeReads: await recentReads(pipeline),
})

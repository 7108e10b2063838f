import { BUDGET, STRIPE } from '../../../src/limits.ts'
import { attempt, unwrap } from '../../../src/recovery/failure.ts'
import { parsePage, unexpected } from '../../../src/stripe/answer.ts'
import { changesOf, stripeEvent } from '../../../src/stripe/events.ts'
import { GAP_SECONDS, LOOK_BACK_SECONDS, nextPollInMs, passBottom } from '../../../src/sync/polling.ts'
import { HOUR, toSeconds } from '../../../src/time.ts'
import type { Pipeline } from '../pipeline.ts'
import type { Polling } from '../tables/state.ts'
import type { Job } from './job.ts'

/** A webhook this late is taken as missed. */
const MISSED_AFTER_SECONDS = 60

type Pass = NonNullable<Polling['pass']>

/** Stripe has forgotten some of the events of a gap this long, so only reading everything shows what changed. */
function bridgeGap(pipeline: Pipeline): void {
  const now = toSeconds(pipeline.stripeNowMs)
  const { watermark } = pipeline.state.polling
  if (now - watermark < GAP_SECONDS) return
  for (const { name } of pipeline.streams.all()) pipeline.streams.doubt(name, watermark)
  // The events that Stripe still has are worth reading: they alone tell of objects that no list shows.
  const from = now - GAP_SECONDS + LOOK_BACK_SECONDS
  pipeline.updatePolling({ watermark: from, wideFrom: from, pass: null })
}

function noteNews(pipeline: Pipeline, oldestNew: number, now: number): void {
  const { polling, settings } = pipeline.state
  const missed = settings.source.stripe.webhooks !== 'none' && now - oldestNew > MISSED_AFTER_SECONDS
  if (missed && Date.now() - (polling.lastMissedAt ?? 0) > HOUR) pipeline.scheduler.wake('webhook')
  pipeline.updatePolling({ lastNewAt: Date.now(), ...(missed && { lastMissedAt: Date.now() }) })
}

/** Stores one page, and gives the rest of the pass, or null once the watermark has moved. */
async function readPage(pipeline: Pipeline, pass: Pass): Promise<Pass | null> {
  const gte = Math.max(pipeline.state.polling.floor, pass.gte)
  const params = { limit: pass.limit, 'created[gte]': gte, starting_after: pass.cursor }
  const answer = await pipeline.callStripe('events', 'GET', '/v1/events', params)
  const { objects, hasMore } = parsePage(answer)
  const events = objects.map((object) => {
    const { data } = stripeEvent.safeParse(object)
    if (!data) throw unexpected(answer, `${object.id} is not an event`)
    return data
  })

  return pipeline.transact(() => {
    const streams = pipeline.streams.activeNames()
    const fresh = events.filter(
      (event) =>
        !pipeline.journal.has(event.id, event.created) &&
        pipeline.inbox.add(event, changesOf(event, streams, pipeline.state.account.id)),
    )
    if (fresh.length > 0) noteNews(pipeline, Math.min(...fresh.map(({ created }) => created)), answer.span.to)
    const target = pass.target ?? answer.span.from
    const last = events.at(-1)
    const rest = hasMore && last && last.created >= pass.downTo ? { ...pass, target, cursor: last.id } : null
    // Again, now that an answer has set our estimate of Stripe's clock right.
    if (!rest) bridgeGap(pipeline)
    const reached = {
      watermark: Math.max(target, pipeline.state.polling.watermark),
      ...(pass.wide && { wideFrom: target }),
    }
    pipeline.updatePolling({ pass: rest, ...(!rest && reached) })
    return rest
  })
}

function beginPass(pipeline: Pipeline): Pass {
  const bottom = passBottom(pipeline.state.polling, toSeconds(pipeline.stripeNowMs))
  pipeline.updatePolling({ catchUpWanted: false })
  return { ...bottom, target: null, cursor: null, limit: STRIPE.pageSize }
}

export const events: Job = {
  uses: ['stripe'],
  async run(pipeline) {
    const endAt = Date.now() + BUDGET.sliceMs
    pipeline.transact(() => bridgeGap(pipeline))
    const resumed = pipeline.state.polling.pass
    let pass: Pass | null = resumed ?? beginPass(pipeline)
    for (let pages = 0; pass; pages++) {
      if (Date.now() > endAt || pages > BUDGET.callsPerSlice / 4 || pipeline.state.desired !== 'active')
        return Date.now()
      const current: Pass = pass
      const outcome = await attempt(() => readPage(pipeline, current))
      const code = outcome.ok ? null : outcome.failure.code
      if (code === 'too_large' && current.limit > 1) pass = { ...current, limit: Math.ceil(current.limit / 4) }
      else if (code === 'cursor_missing' && current.cursor) pass = { ...current, cursor: null }
      else pass = unwrap(outcome)
      if (pass) pipeline.scheduler.pump('start', 'drain')
    }
    const { polling, settings, webhookSeen } = pipeline.state
    if (resumed || polling.catchUpWanted) return Date.now()
    const webhooks = settings.source.stripe.webhooks === 'none' ? 'none' : webhookSeen ? 'arriving' : 'expected'
    return Date.now() + nextPollInMs({ ...polling, webhooks }, Date.now())
  },
}

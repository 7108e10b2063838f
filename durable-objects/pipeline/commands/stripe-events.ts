import { parseInput, parseJson } from '../../../src/model/parse-input.ts'
import { badSignature, invalid, Refusal } from '../../../src/model/refusal.ts'
import { isRecord } from '../../../src/stripe/catalog/index.ts'
import { changesOf, type StripeEvent, stripeEvent } from '../../../src/stripe/events.ts'
import { removeCredentials } from '../../../src/stripe/redact.ts'
import { isSignedByStripe } from '../../../src/stripe/signature.ts'
import type { Pipeline } from '../pipeline.ts'

export interface SignedEvent {
  body: string
  signature: string
}

/** An event from the future would win over every real change until then. This much is the error of our estimate. */
const FUTURE_SECONDS = 60

/** Ids are keys in the inbox. One that SQLite stores as other text could never be taken out again. */
const STORABLE_ID = /^[^\p{Cc}\p{Cs}]{0,1000}$/u

const pushedEvent = stripeEvent.refine(
  ({ data }) => !isRecord(data?.object) || typeof (data.object.object ?? '') === 'string',
  {
    path: ['data.object.object'],
    error: 'must be the name of a kind of object',
  },
)

function whyNotOurs({ state, mode }: Pipeline, event: StripeEvent): string | null {
  if (event.livemode !== state.account.livemode) return `The event is not a ${mode} event.`
  const sender = event.account ?? (state.settings.source.stripe.stripe_account ? 'the platform' : state.account.id)
  return sender === state.account.id ? null : `The event is of ${sender}, not of this pipeline's account.`
}

/** Returns once the event is stored. The platform holds the answer back until that is on disk. */
export async function receiveEvent(pipeline: Pipeline, { body, signature }: SignedEvent) {
  const own = (await pipeline.vault.config()).source.stripe.webhook_secret ?? []
  const secrets = [...((await pipeline.vault.open('endpointSecrets')) ?? []), ...[own].flat()]
  if (secrets.length === 0)
    throw badSignature('This pipeline has no webhook secret. Set webhook_url or webhook_secret.')
  if (!(await isSignedByStripe(body, signature, secrets, pipeline.stripeNowMs))) {
    throw badSignature("Stripe-Signature is missing, older than five minutes, or not made with this pipeline's secret.")
  }
  const json = parseJson(body) as { object?: unknown } | null
  // It only points at a change. Its snapshot twin, pushed or polled, carries it.
  if (json?.object === 'v2.core.event') return { received: false, reason: 'Thin events are not used.' }
  const event = parseInput(pushedEvent, json)
  const foreign = whyNotOurs(pipeline, event)
  // A Connect endpoint is sent every connected account's events, and Stripe disables one that keeps refusing.
  if (foreign && pipeline.state.settings.source.stripe.stripe_account) return { received: false, reason: foreign }
  if (foreign) throw new Refusal(400, 'other_account', foreign)
  if (event.created > pipeline.stripeSecondAtMost + FUTURE_SECONDS)
    throw new Refusal(400, 'future_event', 'created: is in the future')

  removeCredentials(event.data)
  const changes = changesOf(event, pipeline.streams.activeNames(), pipeline.state.account.id)
  const ids = [event.id, ...changes.flatMap(({ objectId, parent }) => [objectId, parent ?? ''])]
  if (!ids.every((id) => STORABLE_ID.test(id))) throw invalid('An id in the event is too long, or is not text.')
  pipeline.inbox.add(event, changes)
  if (!pipeline.state.webhookSeen) pipeline.update({ webhookSeen: true })
  return { received: true }
}

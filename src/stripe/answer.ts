import { FailureError, systemError, transient } from '../recovery/failure.ts'
import type { Span } from '../sync/span.ts'
import { hasId, isRecord, type StripeObject } from './catalog/index.ts'
import { stripeFailure } from './errors.ts'
import { removeCredentials } from './redact.ts'

export interface Answer {
  response: Response
  text: string
  bytes: number
  span: Span
  /** Stripe's clock less ours. It errs low, by up to a second and the time that the answer took to arrive. */
  clockOffsetMs: number
}

export function unexpected({ response }: Answer, problem: string): FailureError {
  const failure = systemError('stripe', 'unexpected_answer', `Stripe answered ${response.status}, but ${problem}.`)
  return new FailureError({ ...failure, request_id: response.headers.get('request-id') ?? undefined })
}

/** The JSON object of a successful answer, credentials and all. */
export function parse(answer: Answer): Record<string, unknown> {
  if (!answer.response.ok) throw new FailureError(stripeFailure(answer.response, answer.text))
  let body: unknown
  try {
    body = JSON.parse(answer.text)
  } catch {
    // The parser's message would quote the body, which may hold a credential.
    if (!/^\s*(\{|$)/.test(answer.text)) throw unexpected(answer, 'the body is not JSON')
    throw new FailureError(transient('stripe', 'stripe_unreachable', "Stripe's answer was cut off."))
  }
  if (!isRecord(body)) throw unexpected(answer, 'the body is not an object')
  if (Number.isNaN(answer.span.to)) throw unexpected(answer, 'it has no Date header')
  return body
}

function parseRedacted(answer: Answer): Record<string, unknown> {
  const body = parse(answer)
  removeCredentials(body)
  return body
}

export function parseObject(answer: Answer): StripeObject {
  const body = parseRedacted(answer)
  if (!hasId(body)) throw unexpected(answer, 'the object has no id')
  return body
}

export interface Page {
  objects: StripeObject[]
  hasMore: boolean
}

/** A list's members. One with no id has no row to go in. */
export function asPage(list: unknown): Page | null {
  if (!isRecord(list) || !Array.isArray(list.data)) return null
  return { objects: list.data.filter(hasId), hasMore: list.has_more === true }
}

export function parsePage(answer: Answer): Page {
  const page = asPage(parseRedacted(answer))
  if (!page) throw unexpected(answer, 'the body is not a list')
  if (page.hasMore && page.objects.length === 0) throw unexpected(answer, 'an empty page says that it has more')
  return page
}

import { FailureError } from '../recovery/failure.ts'
import { type Answer, parse, parsePage, unexpected } from './answer.ts'
import { API_VERSION, isRecord } from './catalog/index.ts'
import { stripeFailure } from './errors.ts'
import type { Params } from './request.ts'

const PATH = '/v1/webhook_endpoints'
const OWNER_KEY = 'perennial_pipeline'
const EVERY_EVENT = '*'

type Send = (method: string, path: string, params?: Params) => Promise<Answer>

/** The endpoints that carry `owner`'s mark. An account has 16 at most, so one page holds them all. */
export async function listOwnEndpoints(send: Send, owner: string) {
  const { objects } = parsePage(await send('GET', PATH, { limit: 100 }))
  return objects
    .filter(({ metadata }) => isRecord(metadata) && metadata[OWNER_KEY] === owner)
    .map(({ id, url, status, api_version, enabled_events }) => ({
      id,
      url,
      works: status === 'enabled' && api_version === API_VERSION && String(enabled_events) === EVERY_EVENT,
    }))
}

export async function createEndpoint(send: Send, owner: string, url: string, connect: boolean) {
  const answer = await send('POST', PATH, {
    url,
    api_version: API_VERSION,
    enabled_events: [EVERY_EVENT],
    connect: connect || null,
    description: 'Perennial',
    [`metadata[${OWNER_KEY}]`]: owner,
  })
  if (answer.response.status === 400) {
    const failure = stripeFailure(answer.response, answer.text)
    if (failure.failure_type !== 'system_error') throw new FailureError(failure)
    const action =
      'Fix webhook_url, or remove an unused endpoint in Stripe, then send the signal config_updated. Polling keeps the tables current meanwhile.'
    throw new FailureError({ ...failure, failure_type: 'config_error', code: 'endpoint_refused', action })
  }
  const { id, secret } = parse(answer)
  if (typeof id !== 'string' || typeof secret !== 'string') throw unexpected(answer, 'the endpoint has no secret')
  return { id, secret }
}

export async function deleteEndpoint(send: Send, id: string): Promise<void> {
  const answer = await send('DELETE', `${PATH}/${encodeURIComponent(id)}`)
  if (answer.response.status !== 404) parse(answer)
}

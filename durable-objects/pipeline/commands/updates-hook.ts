import { Webhook, WebhookVerificationError } from 'standardwebhooks'
import { updateBody } from '../../../src/model/config.ts'
import { parseInput, parseJson } from '../../../src/model/parse-input.ts'
import { badSignature, conflict } from '../../../src/model/refusal.ts'
import { randomText } from '../../../src/secrets/random.ts'
import { seal } from '../../../src/secrets/seal.ts'
import { toSeconds } from '../../../src/time.ts'
import type { Cause } from '../../directory/directory.ts'
import type { Pipeline } from '../pipeline.ts'
import { update } from './update.ts'

export async function createUpdatesSecret(pipeline: Pipeline, { actor, reason }: Cause) {
  const secret = `whsec_${randomText(32, 'base64')}`
  const updatesSecret = await seal(pipeline.env, secret)
  pipeline.update({ sealed: { ...pipeline.state.sealed, updatesSecret } })
  pipeline.audit.add(actor, 'updates_secret.created', '', reason)
  return { secret }
}

/** A change signed as in the Standard Webhooks spec. It has an operator's rights, so it cannot move data. */
export async function receiveUpdate(pipeline: Pipeline, body: string, headers: Record<string, string>) {
  const secret = await pipeline.vault.open('updatesSecret')
  if (!secret) throw badSignature('This pipeline has no updates secret. POST /pipelines/{id}/updates-secret makes one.')
  try {
    new Webhook(secret).verify(body, headers, { jsonParse: false })
  } catch (error) {
    throw error instanceof WebhookVerificationError ? badSignature(error.message) : error
  }
  const id = headers['webhook-id'] ?? ''
  const last = pipeline.state.lastUpdate
  if (last?.ids.includes(id)) throw conflict('replayed', 'An update with this webhook-id was applied already.')

  const { timestamp: madeAt, ...patch } = parseInput(updateBody, parseJson(body))
  const signedAt = Number.parseInt(headers['webhook-timestamp'] ?? '', 10)
  const timestamp = madeAt ? Math.min(toSeconds(Date.parse(madeAt)), signedAt) : signedAt
  if (last && timestamp < last.timestamp) throw conflict('superseded', 'A later update was applied already.')
  const lastUpdate = { timestamp, ids: [id, ...(last?.ids ?? [])].slice(0, 50) }
  await update(pipeline, patch, { name: 'updates-hook', role: 'operator' }, () => pipeline.update({ lastUpdate }))
  return { applied: true }
}

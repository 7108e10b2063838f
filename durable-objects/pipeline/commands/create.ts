import type { Env } from '../../../src/env.ts'
import type { PipelineConfig } from '../../../src/model/config.ts'
import type { Call } from '../../../src/model/operations.ts'
import { randomText } from '../../../src/secrets/random.ts'
import { seal } from '../../../src/secrets/seal.ts'
import { ACCOUNT_PATH } from '../../../src/stripe/account.ts'
import { API_VERSION } from '../../../src/stripe/catalog/index.ts'
import { send } from '../../../src/stripe/request.ts'
import { DAY, HOUR, SECOND } from '../../../src/time.ts'
import { GateClient } from '../../gate/gate-client.ts'
import { claimOf } from '../jobs/directory.ts'
import { accessOf, type Pipeline } from '../pipeline.ts'
import type { State } from '../tables/state.ts'
import { newStream } from '../tables/streams.ts'
import { checkBindings, checkKey, claimTables } from './admission.ts'
import { settingsOf, streamsOf } from './settings.ts'

const FIRST_POLL_MS = 15 * SECOND

/** Does all that may refuse a new pipeline, before its object stores anything. */
export async function admit(env: Env, id: string, config: PipelineConfig, origin: string): Promise<State> {
  checkBindings(env, config)
  const sealed = { config: await seal(env, config), endpointSecrets: null, updatesSecret: null }
  const access = accessOf(env, config)
  const { account, span, clockOffsetMs } = await checkKey(access, () => send(access, 'GET', ACCOUNT_PATH))
  const settings = settingsOf(config, id, origin, account.livemode)
  // Only the answer told which gate is the account's, so the request is counted after the fact.
  const gate = new GateClient(env, `${id}:key-check`, true)
  await gate.countMade({ account, rate: settings.source.stripe.rate_limit }, 'key-check')
  const now = Date.now()
  const state: State = {
    id,
    incarnation: randomText(6),
    createdAt: now,
    origin,
    account,
    settings,
    desired: 'active',
    desiredAt: now,
    deletion: null,
    sealed,
    lastUpdate: null,
    prepared: false,
    endpoint: null,
    endpointTried: false,
    endpointSettled: settings.source.stripe.webhook_url === null,
    webhookSeen: false,
    polling: {
      floor: span.from,
      watermark: span.from,
      wideFrom: span.from,
      catchUpWanted: false,
      lastNewAt: now,
      lastMissedAt: null,
      pass: null,
    },
    clockOffsetMs,
    epoch: 0,
    workerVersion: env.VERSION.id,
    apiVersion: API_VERSION,
    runCount: 0,
    drift: null,
    told: { status: 'new', summary: null, syncStatus: null },
  }
  await claimTables(env, config, claimOf(state, streamsOf(config)))
  return state
}

export function create(pipeline: Pipeline, state: State, config: PipelineConfig, { actor }: Pick<Call, 'actor'>): void {
  const { scheduler } = pipeline
  pipeline.states.set('pipeline', state)
  for (const name of streamsOf(config)) pipeline.streams.set(name, newStream(name, state.polling.floor - 1))
  scheduler.wake('webhook')
  scheduler.wake('events', state.createdAt + FIRST_POLL_MS)
  scheduler.wake('reconcile', state.createdAt + config.reconcile.interval_hours * HOUR)
  scheduler.wake('housekeeping', state.createdAt + DAY)
  pipeline.audit.add(
    actor.name,
    'pipeline.created',
    `${state.account.id} (${pipeline.mode}) into ${state.settings.destination.location}`,
  )
}

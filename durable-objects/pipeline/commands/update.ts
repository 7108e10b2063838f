import { type PipelineConfig, type PipelinePatch, pipelineConfig } from '../../../src/model/config.ts'
import { ADMIN_ONLY, CREDENTIALS, changedParts, type Part, patched } from '../../../src/model/config-changes.ts'
import { parseInput } from '../../../src/model/parse-input.ts'
import { conflict, invalid, Refusal } from '../../../src/model/refusal.ts'
import type { Actor, Settings } from '../../../src/model/views.ts'
import { attempt, unwrap } from '../../../src/recovery/failure.ts'
import { seal, UNREADABLE } from '../../../src/secrets/seal.ts'
import { ACCOUNT_PATH, modeOf } from '../../../src/stripe/account.ts'
import { HOUR } from '../../../src/time.ts'
import { claimOf } from '../jobs/directory.ts'
import { accessOf, type Pipeline } from '../pipeline.ts'
import { withdrawFromRuns } from '../run-desk.ts'
import { newStream } from '../tables/streams.ts'
import { checkBindings, checkKey, claimTables } from './admission.ts'
import { setDesiredStatus } from './lifecycle.ts'
import { settingsOf, streamsOf } from './settings.ts'
import { signal } from './signals.ts'
import { letGo } from './streams.ts'

async function checkSameAccount(pipeline: Pipeline, config: PipelineConfig): Promise<void> {
  const access = accessOf(pipeline.env, config)
  const { account } = await checkKey(access, () => pipeline.callStripe('key-check', 'GET', ACCOUNT_PATH, {}, access))
  const own = pipeline.state.account
  if (account.id === own.id && account.livemode === own.livemode) return
  const theirs = `${account.id} (${modeOf(account.livemode)})`
  throw conflict(
    'other_account',
    `source.stripe.api_key: the key is for ${theirs}, and this pipeline copies ${own.id} (${pipeline.mode}).`,
  )
}

function applyStreams(pipeline: Pipeline, names: string[], newDestination: boolean): void {
  const { streams } = pipeline
  const before = streams.all()
  const removed = before.map(({ name }) => name).filter((name) => !names.includes(name))
  letGo(pipeline, removed)
  for (const name of removed) streams.delete(name)
  if (newDestination) {
    withdrawFromRuns(pipeline, names)
    pipeline.update({ prepared: false, drift: null })
  }
  for (const name of names) {
    const old = streams.get(name)
    if (!old || newDestination)
      streams.set(name, { ...newStream(name, pipeline.stripeSecondAtMost), skipped: old?.skipped ?? null })
  }
}

function commit(
  pipeline: Pipeline,
  config: PipelineConfig,
  sealed: string,
  settings: Settings,
  keyWasLost: boolean,
): void {
  const before = pipeline.state.settings
  // What the lost key sealed cannot be had back: the endpoint is made again, and the updates secret by its route.
  if (keyWasLost)
    pipeline.update({ endpoint: null, sealed: { config: sealed, endpointSecrets: null, updatesSecret: null } })
  pipeline.update({ settings, sealed: { ...pipeline.state.sealed, config: sealed } })
  applyStreams(pipeline, streamsOf(config), settings.destination.location !== before.destination.location)
  const longerMs = (settings.reconcile.interval_hours - before.reconcile.interval_hours) * HOUR
  pipeline.scheduler.setTimer('reconcile', (pipeline.scheduler.timerOf('reconcile') ?? Date.now()) + longerMs)
}

/** What is known of the config without the key. */
function unsealedParts({ state: { settings }, streams }: Pipeline): Partial<PipelineConfig> {
  return { reconcile: settings.reconcile, retry: settings.retry, streams: streams.all().map(({ name }) => ({ name })) }
}

/** Checks a changed config and claims its tables. Gives what changed, and the function that stores it. */
async function prepareChange(pipeline: Pipeline, patch: Record<string, unknown>, actor: Actor) {
  const { env } = pipeline
  const opened = await attempt(() => pipeline.vault.config())
  const keyWasLost =
    !opened.ok && opened.failure.code === UNREADABLE && patch.source !== undefined && patch.destination !== undefined
  const before = keyWasLost ? null : unwrap(opened)
  const config = parseInput(pipelineConfig, patched(before ?? unsealedParts(pipeline), patch))
  const changed = changedParts(before, config)
  const restricted = changed.filter((part) => ADMIN_ONLY.includes(part))
  if (restricted.length > 0 && actor.role !== 'admin') {
    throw new Refusal(403, 'forbidden', `Only an admin's token may change ${restricted.join(', ')}.`)
  }
  if (changed.includes('destination')) checkBindings(env, config)
  if (changed.includes('api_key') || changed.includes('stripe_account')) await checkSameAccount(pipeline, config)

  const { id, origin, account } = pipeline.state
  const settings = settingsOf(config, id, origin, account.livemode)
  if (changed.includes('destination') || changed.includes('streams')) {
    // If this object dies before the change is stored, publishing again puts the claim back.
    pipeline.updateTold({ summary: null })
    await claimTables(env, config, claimOf({ ...pipeline.state, settings }, streamsOf(config)))
  }
  const sealed = await seal(env, config)
  return { changed, store: () => commit(pipeline, config, sealed, settings, keyWasLost) }
}

/** Giving the same key again says, as the signal does, that it works now. */
const signalFor = (changed: Part[]) =>
  changed.every((part) => CREDENTIALS.includes(part)) ? 'credentials_updated' : 'config_updated'

export async function update(
  pipeline: Pipeline,
  patch: PipelinePatch,
  actor: Actor,
  alsoStore = () => {},
): Promise<void> {
  const { id, desired_status, reason, ...configPatch } = patch
  if (id !== undefined && id !== pipeline.state.id) throw invalid("id: a pipeline's id cannot be changed")
  if (desired_status === 'deleted' && actor.role !== 'admin')
    throw new Refusal(403, 'forbidden', "Only an admin's token may delete a pipeline.")
  if (pipeline.state.desired === 'deleted' && desired_status === 'paused')
    throw conflict('deleting', 'The pipeline is being deleted.')
  pipeline.changing = true
  try {
    const change = Object.keys(configPatch).length > 0 ? await prepareChange(pipeline, configPatch, actor) : null
    pipeline.transact(() => {
      alsoStore()
      if (change) {
        change.store()
        pipeline.audit.add(actor.name, 'pipeline.updated', change.changed.join(', ') || 'no change', reason)
        signal(pipeline, signalFor(change.changed), actor.name, reason)
      }
      if (desired_status) setDesiredStatus(pipeline, desired_status, { actor: actor.name, reason })
    })
  } finally {
    pipeline.changing = false
  }
}

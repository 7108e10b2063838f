import { fingerprint } from '../../../src/secrets/hash.ts'
import type { Claim } from '../../directory/claims.ts'
import { directoryOf } from '../../directory/directory.ts'
import { callObject } from '../../shared/call-object.ts'
import type { Pipeline } from '../pipeline.ts'
import type { State } from '../tables/state.ts'
import { type Overview, overview } from '../views/overview.ts'
import type { Job } from './job.ts'

export const claimOf = (
  { id, incarnation, account, settings }: Pick<State, 'id' | 'incarnation' | 'account' | 'settings'>,
  streams: string[],
): Claim => ({
  id,
  incarnation,
  accountId: account.id,
  livemode: account.livemode,
  location: settings.destination.location,
  streams,
})

const summaryOf = (pipeline: Pipeline, { summary }: Overview) =>
  JSON.stringify({ ...summary, open_incidents: pipeline.incidents.open().length })

export async function publish(pipeline: Pipeline): Promise<void> {
  const summary = summaryOf(pipeline, overview(pipeline))
  const claim = claimOf(
    pipeline.state,
    pipeline.streams.all().map(({ name }) => name),
  )
  await callObject(() => directoryOf(pipeline.env).publish(claim, summary))
  pipeline.updateTold({ summary: fingerprint(summary) })
}

/** Keeps the directory's copy of the summary current, so that listing pipelines wakes none of them. */
export const directory: Job = {
  uses: [],
  always: true,
  dueAt: (pipeline, _, overview) =>
    pipeline.changing || pipeline.state.told.summary === fingerprint(summaryOf(pipeline, overview())) ? null : 0,
  async run(pipeline) {
    await publish(pipeline)
    return null
  },
}

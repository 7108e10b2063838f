import type { PipelineView, Settings } from '../../../src/model/views.ts'
import type { Account } from '../../../src/stripe/account.ts'

/** Times ending in "At" are our clock, in milliseconds. The others are Stripe's, in seconds. */
export interface Polling {
  /** The first backfill covers all before this. */
  floor: number
  /** Every event before this is stored. */
  watermark: number
  /** The watermark when the last wide pass began. */
  wideFrom: number
  catchUpWanted: boolean
  lastNewAt: number
  /** When polling last found an event that no webhook had brought. */
  lastMissedAt: number | null
  /** A pass that takes more than one page. */
  pass: {
    gte: number
    downTo: number
    wide: boolean
    target: number | null
    cursor: string | null
    limit: number
  } | null
}

export interface State {
  id: string
  /** Tells this pipeline from an earlier one with the same id. */
  incarnation: string
  createdAt: number
  /** Where the Worker was reached, for links and for the default webhook URL. */
  origin: string
  account: Account
  settings: Settings
  desired: PipelineView['desired_status']
  desiredAt: number
  deletion: { actor: string; reason?: string; force: boolean } | null

  sealed: { config: string; endpointSecrets: string | null; updatesSecret: string | null }
  /** The latest signed update, and the ids of the last few. */
  lastUpdate: { timestamp: number; ids: string[] } | null

  /** Whether the destination has been made ready once. */
  prepared: boolean
  endpoint: { id: string; url: string } | null
  /** Set before an endpoint is first created, so that one whose answer was lost is looked for. */
  endpointTried: boolean
  /** Whether setup has stopped waiting for the endpoint. */
  endpointSettled: boolean
  webhookSeen: boolean
  polling: Polling
  clockOffsetMs: number

  /** Counts signals. */
  epoch: number
  workerVersion: string
  apiVersion: string
  runCount: number
  drift: { at: number; run: string; rows: number; streams: string[] } | null

  /** What the audit log, the directory and the destination were last told. */
  told: { status: string; summary: string | null; syncStatus: string | null }
}

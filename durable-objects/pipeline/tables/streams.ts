import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import type { Effect } from '../../../src/sync/operation.ts'
import { JsonTable } from '../../shared/json-table.ts'

/** Times ending in "At" are our clock, in milliseconds. The others are Stripe's, in seconds. */
export interface StreamState {
  name: string
  /** Whether its table is ready to be written. */
  prepared: boolean
  everPrepared: boolean
  /** Whether a run has read it to the end. */
  copied: boolean
  /** Whether its table had rows before its backfill, some of which Stripe may no longer have. */
  inherited: boolean
  /** Set when changes since this second may have been missed, so that a reconcile is owed. */
  doubtedSince: number | null
  /** A run that began before this does not settle the doubt. */
  doubtedAt: number
  unavailable: string | null
  skipped: string | null
  rows: number
  rejectedInARow: number
  /** An event of this second or before is not applied: its object is read. */
  trustedAfter: number
  verifiedAt: number | null
  /** For a stream that is listed again: how far it has been, and when it is next wanted. */
  listedThrough: number
  relistNewAt: number | null
  relistOpenAt: number | null
}

export const newStream = (name: string, trustedAfter: number): StreamState => ({
  name,
  prepared: false,
  everPrepared: false,
  copied: false,
  inherited: false,
  doubtedSince: null,
  doubtedAt: 0,
  unavailable: null,
  skipped: null,
  rows: 0,
  rejectedInARow: 0,
  trustedAfter,
  verifiedAt: null,
  listedThrough: trustedAfter,
  relistNewAt: null,
  relistOpenAt: null,
})

export class Streams extends JsonTable<StreamState> {
  constructor(sql: SqlStorage) {
    super(sql, 'streams')
  }

  /** Why a stream is skipped: by its own doing or its parent's. */
  skipReason({ name, skipped }: StreamState): string | null {
    return skipped ?? this.get(streamNamed(name).parent?.stream ?? '')?.skipped ?? null
  }

  /** The streams that are being kept. */
  active(): Readonly<StreamState>[] {
    return this.all().filter((stream) => this.skipReason(stream) === null)
  }

  activeNames(): string[] {
    return this.active().map(({ name }) => name)
  }

  /** Keeps each stream's count of rows, so that showing it takes no scan. */
  countRows(effects: Effect[]): void {
    for (const [name, own] of Map.groupBy(effects, ({ stream }) => stream)) {
      const count = (outcome: Effect['outcome']) => own.filter((effect) => effect.outcome === outcome).length
      this.update(name, { rows: (this.get(name)?.rows ?? 0) + count('inserted') - count('deleted'), rejectedInARow: 0 })
    }
  }

  doubt(name: string, since: number): void {
    this.update(name, { doubtedSince: Math.min(this.get(name)?.doubtedSince ?? since, since), doubtedAt: Date.now() })
  }
}

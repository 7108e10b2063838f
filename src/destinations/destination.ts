import { BUDGET } from '../limits.ts'
import { attempt, type Failure, unwrap } from '../recovery/failure.ts'
import type { Mode } from '../stripe/account.ts'
import type { Stream } from '../stripe/catalog/index.ts'
import type { Operation } from '../sync/operation.ts'
import { type Database, quote, type Row } from './database.ts'
import { misconfigured } from './failures.ts'
import { openRowsFilter, prepareTables } from './schema.ts'
import { type WriteOptions, type Written, write } from './write.ts'

export interface SyncStatus {
  owner: string
  pipeline: string
  mode: Mode
  completeThrough: number
  streams: {
    name: string
    status: string
    completeThrough: number | null
    verifiedAt: number | null
    blockedBy: string | null
  }[]
}

/** One account's rows in one database. Every method may be repeated, and throws a `FailureError`. */
export class Destination {
  #database: Database
  #accountId: string

  constructor(database: Database, accountId: string) {
    this.#database = database
    this.#accountId = accountId
  }

  async #query(sql: string, ...params: string[]): Promise<Row[]> {
    const [rows = []] = await this.#database.transact([{ sql, params }])
    return rows
  }

  /**
   * Brings the tables up to the catalog. Says which streams cannot be written, and which have rows already.
   * `onMissing` is told of a table before it is made, since nothing shows afterwards that it had been dropped.
   */
  async prepare(
    streams: Stream[],
    mode: Mode,
    onMissing = (_stream: string) => {},
  ): Promise<{ failures: Record<string, Failure>; populated: string[] }> {
    const failures = await prepareTables(this.#database, streams, onMissing)
    const made = streams.filter(({ name }) => !failures[name])
    for (const name of await this.holdingOtherMode(made, mode)) {
      failures[name] = misconfigured('other_mode', 'stream', `The table "${name}" holds data that is not ${mode} data.`)
    }
    const usable = streams.filter(({ name }) => !failures[name])
    const probes = usable.map(({ name }) => ({
      sql: `select 1 from ${quote(name)} where _account_id = ?1 limit 1`,
      params: [this.#accountId],
    }))
    const results = probes.length > 0 ? await this.#database.transact(probes) : []
    return { failures, populated: usable.filter((_, index) => results[index]?.length).map(({ name }) => name) }
  }

  /** The streams whose tables have rows of the other mode. A table that was emptied or dropped has none. */
  async holdingOtherMode(streams: Stream[], mode: Mode): Promise<string[]> {
    const claims = await this.#query('select stream, _account_id from _sync_streams where mode <> ?1', mode)
    const names = new Set<string>()
    for (const { stream, _account_id } of claims) {
      if (!streams.some(({ name }) => name === stream)) continue
      const sql = `select 1 from ${quote(String(stream))} where _account_id = ?1 limit 1`
      const outcome = await attempt(() => this.#query(sql, String(_account_id)))
      if (!outcome.ok && outcome.failure.code === 'table_missing') continue
      if (unwrap(outcome).length > 0) names.add(String(stream))
    }
    return [...names]
  }

  /** The newest state of each row wins, whatever the order of calls. A rejected row does not hold back the others. */
  write(operations: Operation[], options: WriteOptions): Promise<Written> {
    return write(this.#database, this.#accountId, operations, options)
  }

  /** Objects as JSON text, by id. A page of very large objects is cut short. */
  async records(stream: Stream, afterId: string, limit: number): Promise<{ json: string[]; hasMore: boolean }> {
    const rows = await this.#query(
      `select case when sum(length(json)) over (order by id) - length(json) < ${BUDGET.pageBytes / 2} then json end as json
      from (select id, cast(_raw_data as text) as json from ${quote(stream.name)}
        where _account_id = ?1 and id > ?2 order by id limit ${limit + 1}) page order by id`,
      this.#accountId,
      afterId,
    )
    const json = rows.slice(0, limit).flatMap((row) => (row.json === null ? [] : [String(row.json)]))
    return { json, hasMore: rows.length > json.length }
  }

  /** Rows by id, with the second from which each is known to have existed. */
  async ids(stream: Stream, afterId: string, limit: number) {
    const rows = await this.#query(
      `select id, ${stream.parent ? quote(stream.parent.column) : 'null'} as parent, _span_from from ${quote(stream.name)}
      where _account_id = ?1 and id > ?2 order by id limit ${limit}`,
      this.#accountId,
      afterId,
    )
    return rows.map((row) => ({
      id: String(row.id),
      parent: row.parent as string | null,
      from: Number(row._span_from),
    }))
  }

  /** Of the rows that are still changing: when the oldest since `cutoff` was created, and the newest few before it. */
  async openRows(
    stream: Stream,
    cutoff: number,
    limit: number,
  ): Promise<{ oldest: number | null; olderIds: string[] }> {
    const created = quote(stream.createdField ?? '')
    const from = `from ${quote(stream.name)} where ${openRowsFilter(stream)} and _account_id = ?1`
    const params = [this.#accountId]
    const [recent = [], older = []] = await this.#database.transact([
      { sql: `select ${created} as created ${from} and ${created} >= ${cutoff} order by ${created} limit 1`, params },
      { sql: `select id ${from} and ${created} < ${cutoff} order by ${created} desc limit ${limit}`, params },
    ])
    return { oldest: recent[0] ? Number(recent[0].created) : null, olderIds: older.map(({ id }) => String(id)) }
  }

  /** Writes only the rows that changed. A stream that the pipeline no longer has keeps the time that it had reached. */
  async writeStatus(status: SyncStatus): Promise<void> {
    const { elements, strings, encode } = this.#database.dialect
    const rows = status.streams.map(({ name, status: state, completeThrough, verifiedAt, blockedBy }) => {
      const follows = completeThrough === status.completeThrough
      return [name, state, follows ? 1 : 0, follows ? null : completeThrough, verifiedAt, blockedBy]
    })
    const columns = ['owner', 'mode', 'status', 'follows_pipeline', 'complete_through', 'verified_at', 'blocked_by']
    await this.#database.transact([
      {
        sql: `update _sync_streams set status = 'stopped', blocked_by = 'No pipeline syncs this stream.', follows_pipeline = 0,
          complete_through = case when follows_pipeline = 1
            then (select p.complete_through from _sync_pipelines p where p.owner = ?1) else complete_through end
          where owner = ?1 and status <> 'stopped' and stream not in (select value from ${strings('?2')})`,
        params: [status.owner, JSON.stringify(status.streams.map(({ name }) => name))],
      },
      {
        sql: `insert into _sync_pipelines as p (owner, pipeline, complete_through) values (?1, ?2, cast(cast(?3 as text) as bigint))
          on conflict (owner) do update set complete_through = excluded.complete_through
          where p.complete_through <> excluded.complete_through`,
        params: [status.owner, status.pipeline, String(status.completeThrough)],
      },
      {
        sql: `insert into _sync_streams as s (stream, _account_id, ${columns.join(', ')})
          select value ->> 0, ?2, ?3, ?4, value ->> 1, cast(value ->> 2 as integer), cast(value ->> 3 as bigint),
            cast(value ->> 4 as bigint), value ->> 5 from ${elements('?1')} where true
          on conflict (stream, _account_id) do update set ${columns.map((name) => `${name} = excluded.${name}`).join(', ')}
          where ${columns.map((name) => `s.${name} is distinct from excluded.${name}`).join(' or ')}`,
        params: [encode(JSON.stringify(rows)), this.#accountId, status.owner, status.mode],
      },
    ])
  }
}

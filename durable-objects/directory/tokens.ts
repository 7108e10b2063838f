import { iso, type List, type Paging, toList } from '../../src/model/fields.ts'
import type { Actor, Role, TokenView } from '../../src/model/views.ts'

type TokenRow = { name: string; role: Role; created_at: number; created_by: string }

const COLUMNS = 'name, role, created_at, created_by'

const toView = (row: TokenRow): TokenView => ({ ...row, created_at: iso(row.created_at) })

/** Named tokens. Only their hashes reach this object. */
export class Tokens {
  #sql: SqlStorage

  constructor(sql: SqlStorage) {
    this.#sql = sql
  }

  #rows(query: string, ...params: unknown[]): TokenView[] {
    return this.#sql
      .exec<TokenRow>(query, ...params)
      .toArray()
      .map(toView)
  }

  /** Null if the name is taken. */
  create({ name, role }: Actor, hash: string, by: string): TokenView | null {
    const query = `insert or ignore into tokens values (?, ?, ?, ?, ?) returning ${COLUMNS}`
    return this.#rows(query, name, hash, role, Date.now(), by)[0] ?? null
  }

  revoke(name: string): TokenView | null {
    return this.#rows(`delete from tokens where name = ? returning ${COLUMNS}`, name)[0] ?? null
  }

  find(hash: string): Actor | null {
    const [token] = this.#rows(`select ${COLUMNS} from tokens where hash = ?`, hash)
    return token ? { name: token.name, role: token.role } : null
  }

  list({ limit, starting_after = '' }: Paging): List<TokenView> {
    const query = `select ${COLUMNS} from tokens where name > ? order by name limit ?`
    return toList(this.#rows(query, starting_after.toLowerCase(), limit + 1), limit)
  }
}

/** A request that is refused, with what the caller needs to mend it. */
export class Refusal extends Error {
  readonly status: number
  readonly code: string

  constructor(status: number, code: string, message: string) {
    super(message)
    this.status = status
    this.code = code
  }
}

export const notFound = (what: string) => new Refusal(404, 'not_found', `There is no ${what}.`)
export const invalid = (message: string) => new Refusal(400, 'invalid_request', message)
export const conflict = (code: string, message: string) => new Refusal(409, code, message)

/** An HTTP answer as a plain value, so that it can cross RPC. */
export interface Reply {
  status: number
  json: string
}

export const refusalReply = ({ status, code, message }: Refusal): Reply => ({
  status,
  json: JSON.stringify({ error: { code, message } }),
})

export const badSignature = (message: string) => new Refusal(400, 'bad_signature', message)

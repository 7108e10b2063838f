import { createHash } from 'node:crypto'

export const sha256 = (text: string) => createHash('sha256').update(text).digest()

/** A short name for a text, to tell whether it has changed. */
export const fingerprint = (text: string) => sha256(text).toString('base64url', 0, 15)

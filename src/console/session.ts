import { EncryptJWT, errors, jwtDecrypt } from 'jose'
import { log } from '../log.ts'
import type { Actor } from '../model/views.ts'
import { messageOf } from '../recovery/failure.ts'
import { encryptionKey } from '../secrets/seal.ts'
import type { ConsoleContext } from './context.ts'
import { privateCookie } from './cookies.ts'

const LIFETIME_SECONDS = 12 * 3600
/** The same key seals stored credentials, so a session says what it is for. */
const AUDIENCE = 'perennial-console'

const cookie = privateCookie('perennial_session', LIFETIME_SECONDS)

interface Session {
  token: string
  /** A token's name and role never change, and a revoked one fails at its next call. */
  actor: Actor
}

export async function startSession(c: ConsoleContext, session: Session) {
  const sealed = await new EncryptJWT({ ...session })
    .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
    .setAudience(AUDIENCE)
    .setExpirationTime(`${LIFETIME_SECONDS}s`)
    .encrypt(encryptionKey(c.env))
  cookie.write(c, sealed)
}

export async function readSession(c: ConsoleContext): Promise<Session | undefined> {
  const sealed = cookie.read(c)
  if (!sealed) return undefined
  try {
    const { payload } = await jwtDecrypt<Session>(sealed, encryptionKey(c.env), {
      audience: AUDIENCE,
      keyManagementAlgorithms: ['dir'],
      contentEncryptionAlgorithms: ['A256GCM'],
    })
    return payload
  } catch (error) {
    // An expired or foreign cookie is routine. For a missing key, signing in again shows the API's instructions.
    if (!(error instanceof errors.JOSEError)) log('error', 'session_unreadable', { message: messageOf(error) })
    return undefined
  }
}

export const endSession = cookie.clear

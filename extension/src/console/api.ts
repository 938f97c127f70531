// Calls to the relay. It decides which requests need proof; this only asks the owner when told to.
import type { ConsoleState, OwnerRequest, Proof, WalletRequest } from "./types";

export class Refusal extends Error {
  constructor(
    message: string,
    readonly code: string,
    readonly passkeyOnly = false,
  ) {
    super(message);
  }
}

/** Runs `attempt` with proofs from the owner until one is accepted. */
export type Prover = <T>(need: Refusal, attempt: (proof: Proof) => Promise<T>) => Promise<T>;

let prover: Prover = (need) => Promise.reject(need);

export function setProver(next: Prover): void {
  prover = next;
}

const headers = {
  "content-type": "application/json",
  "blindfill-workspace": new URLSearchParams(location.search).get("workspace") ?? "",
};

/** The address of another of this workspace's pages. */
export function addressOf(path: string): string {
  return path + location.search;
}

export function loadState(): Promise<ConsoleState> {
  return exchange("state", { headers });
}

export function post<T>(path: string, body: unknown = {}, signal: AbortSignal | null = null): Promise<T> {
  return exchange(path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

/** A request that only looks. */
export function query<T>(request: OwnerRequest, signal: AbortSignal | null = null): Promise<T> {
  return post("ask", { request }, signal);
}

/** A request that the owner has just made, and may be asked to confirm. */
export async function act<T = unknown>(request: OwnerRequest): Promise<T> {
  try {
    return await query<T>(request);
  } catch (cause) {
    if (!(cause instanceof Refusal) || cause.code !== "proof_required") throw cause;
    return prover(cause, (proof) => post<T>("ask", { request, proof }));
  }
}

export function wallet(request: WalletRequest): OwnerRequest {
  return { type: "wallet", request };
}

async function exchange<T>(path: string, options: RequestInit): Promise<T> {
  const away = () => {
    throw new Refusal("The relay is not answering. Check that “blindfill up” is running.", "unavailable");
  };
  const response = await fetch(`/console/${path}`, options).catch(away);
  const body: unknown = await response.json().catch(away);
  if (response.ok) return body as T;
  const { error } = body as { error: { code: string; message: string; passkeyOnly?: boolean } };
  throw new Refusal(error.message, error.code, error.passkeyOnly);
}

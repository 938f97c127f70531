// The browser's side of making and using a passkey.
import { post } from "./api";
import type { Proof } from "./types";

export async function provePasskey(): Promise<Proof> {
  const { ceremony, options } = await post<{ ceremony: string; options: PublicKeyCredentialRequestOptionsJSON }>(
    "challenge",
  );
  const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options);
  return { type: "passkey", ceremony, credential: await asJson(navigator.credentials.get({ publicKey })) };
}

export function createPasskey(options: PublicKeyCredentialCreationOptionsJSON): Promise<unknown> {
  return asJson(navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) }));
}

async function asJson(prompt: Promise<Credential | null>): Promise<unknown> {
  const credential = await prompt.catch((cause: Error) => {
    const isKnown = cause.name === "InvalidStateError";
    throw new Error(
      isKnown
        ? "This device already has a passkey for Blindfill."
        : "The passkey prompt was closed or timed out. Try again.",
    );
  });
  return (credential as PublicKeyCredential).toJSON();
}

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Action } from "./action.js";
import type { Client, Identity, OperationName } from "./client.js";
import type { Pulse } from "./pulse.js";

export interface Session {
  client: Client;
  identity: Identity;
  pulse: Pulse;
  may(operation: OperationName): boolean;
  /** Tells the user what an action did. */
  announce(message: string): void;
  /** Opens the dialog that confirms an action. */
  ask(action: Action): void;
  /** By their ids. They are read when first needed. */
  programNames(): Promise<Map<string, string | undefined>>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("A page was drawn before sign-in.");

  return session;
}
